# A program behaves the same with the shim as without.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

MODES=("NPUINJECT_MODE=record" "NPUINJECT_STACKS=1" "NPUINJECT_MODE=check" "NPUINJECT_MODE=time"
	"NPUINJECT_MODE=bench NPUINJECT_MAX_SAMPLES=4 NPUINJECT_WARM_UP=1 NPUINJECT_COUNT=8"
	"NPUINJECT_MODE=time NPUINJECT_CACHE=clear")

# expect_unchanged STORY...: the same output and status in each mode.
expect_unchanged() {
	local mode
	bare "$APP" "$@" >without
	[ -s without ]
	for mode in "${MODES[@]}"; do
		# shellcheck disable=SC2086 # Several words.
		expect_status 0 preloaded NPUINJECT_OVERWRITE=1 $mode "$APP" "$@"
		expect_equal "$(cat out)" "$(cat without)"
	done
}

test_results_are_the_same() {
	expect_unchanged crowd
}

test_refused_calls_get_the_runtimes_code_errno_and_last_error() {
	expect_unchanged refused
	expect_match without "107000, errno 33, last error 107000"
	expect_equal "$(launches 'select(.result != 0) | [.skipped, .device_us]' | sort -u)" '["launch_failed",null]'
}

test_a_faulting_kernel_is_reported_to_the_program_once() {
	expect_unchanged wild_kernel
	expect_match without ": 5070[0-9]+, errno"
}

test_a_half_built_args_handle_survives_our_launches() {
	expect_unchanged half_built
	expect_equal "$(cat without)" 11
}

test_last_task_and_launch_notes_belong_to_the_programs_kernel() {
	run time --cache clear "$APP" last_task
	expect_equal "$(cat out)" "$(device_kernels 'select(.kernel == "spin") | [.stream, .task, .task]')"
	expect_equal "$(device_kernels 'select(.kernel == "spin") | .exception_info.index' | xargs)" "1 2 3"
}

# Each of these is a call that only we make, or make after the program's own.
OUR_CALLS=(aclrtCreateStream:2 aclrtMalloc:2 aclrtBinaryLoadFromData:2 aclrtBinaryLoadFromData:3
	aclrtBinaryGetFunction:2+ aclrtCreateEventWithFlag:1+ aclrtCreateEventWithFlag:5+
	aclrtCreateNotify:1+ aclrtWaitAndResetNotify:1+ aclrtRecordNotify:2 aclrtRecordEvent:1+
	aclrtRecordEvent:10 aclrtRecordEvent:11 aclrtRecordEvent:12 aclrtLaunchKernelWithHostArgs:1
	aclrtLaunchKernelWithHostArgs:2 aclrtQueryEventStatus:1+ aclrtEventElapsedTime:1+
	aclrtEventGetTimestamp:1+ aclrtDestroyEvent:1+ aclrtDestroyNotify:1+ aclrtFree:1)

test_a_failing_call_of_ours_changes_nothing_for_the_program() {
	bare "$APP" last_error >without
	expect_match without "0, errno 33, last error 107001"
	for failure in "${OUR_CALLS[@]}"; do
		echo "$failure"
		expect_status 0 preloaded NPUINJECT_OVERWRITE=1 NPUINJECT_MODE=time NPUINJECT_CACHE=clear \
			NPUSIM_FAIL="$failure" "$APP" last_error
		expect_equal "$(cat out)" "$(cat without)"
		expect_equal "$(launches 'select((.device_us != null) == (.skipped != null) or .skipped == "unfinished")')" ""
	done
}

test_a_sample_whose_record_failed_is_dropped() {
	# After three floor samples, these are the start and the stop of the second launch.
	for nth in 9 10; do
		NPUSIM_FAIL=aclrtRecordEvent:$nth run time "$APP" spin 3 1000
		expect_equal "$(launches '.skipped // "timed"' | xargs)" "timed runtime_error timed"
	done
}

test_without_a_side_stream_samples_are_marked() {
	NPUSIM_FAIL=aclrtCreateStream:2 run time "$APP" spin 3 1000
	expect_row spin '.samples == 3 and .unheld_samples == 3'
	expect_match err "cannot create a side stream"
}

test_a_closed_standard_error_does_not_kill_the_program() {
	mkfifo pipe
	exec 3<>pipe
	exec 4>pipe 3<&-
	preloaded "$APP" launches 1 1 2>&4
}
