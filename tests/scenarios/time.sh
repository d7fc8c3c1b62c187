# What `time` measures, against the simulator's own account.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

# A chip of each series that has kernels, with the bytes of its L2.
declare -A L2_OF=([Ascend910B1]=$((192 << 20)) [Ascend910B4]=$((96 << 20))
	[Ascend910_9362]=$((168 << 20)) [Ascend310P1]=$((16 << 20)) [Ascend950DT_9591]=$((128 << 20)))

NEAR_20='(.median_us - $floor - 20 | fabs) <= 0.02 * 20'

test_a_slow_host_does_not_show_in_the_time() {
	NPUSIM_LAUNCH_US=200 run time "$APP" spin 30 20000
	expect_row spin ".samples == 30 and .unheld_samples == 0 and \$floor > 0 and $NEAR_20"
}

test_without_the_hold_the_time_is_the_hosts() {
	NPUSIM_LAUNCH_US=200 run time --no-hold "$APP" spin 30 20000
	expect_row spin '.samples == 30 and .unheld_samples == 30 and .median_us > 200'
}

test_our_kernels_really_run_around_the_programs() {
	local before="notify_wait event_record npuinject_l2_sweep event_record"
	run time --cache clear "$APP" spin 1 1000
	expect_record_equals_device
	expect_equal "$(jq -r 'select(.stream == $stream) | .kernel // .type' --argjson stream \
		"$(launches .stream)" device.log | tail -n 12 | xargs)" \
		"$before npuinject_empty event_record $before spin event_record"
	expect_json report.json '.launches == 1 and (.kernels | length) == 1'
}

test_time_equals_the_device_log_across_threads_streams_and_devices() {
	run time --wait "$APP" crowd
	expect_record_equals_device
	expect_json report.json '.launches == 400 and ([.kernels[].samples] | add) == 400'
}

medians() {
	run time --cache "$1" "$APP" in_order "$2" "$3"
	jq -c '[.kernels | sort_by(.name)[] | .median_us * 10 | round]' report.json
}

test_order_matters_warm_and_not_cold() {
	expect_equal "$(medians clear read_a read_b)" "$(medians clear read_b read_a)"
	expect_json report.json '[.kernels[].cold_samples] == [5, 5]'
	medians keep read_a read_b >a_first
	medians keep read_b read_a >b_first
	expect_json a_first '.[0] > 1.5 * $other[0][0] and 1.5 * .[1] < $other[0][1]' --slurpfile other b_first
}

# expect_cold METHOD: the device saw every read of the program miss.
expect_cold() {
	expect_json report.json ".clear_method == \"$1\""
	expect_row read_a '.samples == 5 and .cold_samples == 5'
	expect_equal "$(device_kernels 'select(.kernel == "read_a") | .l2_hit_bytes' | sort -u)" 0
}

test_the_sweep_covers_the_l2_of_each_series() {
	for soc in "${!L2_OF[@]}"; do
		run time "--sim=$soc" --cache clear "$APP" reread
		expect_cold own
		device_kernels 'select(.kernel == "npuinject_l2_sweep") | .l2_hit_bytes + .l2_miss_bytes' | sort -u >swept
		expect_json swept ". >= ${L2_OF[$soc]} and . < ${L2_OF[$soc]} * 1.01"
		expect_json report.json ".clear_bytes == $(cat swept) and .floor_method == \"own\""
	done
	run time "$APP" reread
	expect_equal "$(device_kernels 'select(.kernel == "read_a") | .l2_miss_bytes' | tail -n 1)" 0
}

install_vendor_kernels() {
	mkdir -p "cann/tools/$1/lib64" no_kernels
	for name in dfx_kernel_dav-c220-cube empty_kernel_dav-c220-vec; do
		cp "$PROGRAMS/vendor_kernels.o" "cann/tools/$1/lib64/$name.o"
	done
	export ASCEND_HOME_PATH=$PWD/cann
}

test_the_ways_to_clear_are_tried_in_order() {
	install_vendor_kernels msopprof
	run time --cache clear "$APP" reread
	expect_cold own

	run time --cache clear --kernel-dir no_kernels "$APP" reread
	expect_cold vendor
	expect_json report.json '.floor_method == "vendor" and .floor_us > 0'
	expect_record_equals_device

	rm -r cann
	run time --cache clear --kernel-dir no_kernels "$APP" reread
	expect_cold runtime
	expect_json report.json '.floor_us == null'
}

test_a_series_without_kernels_is_cleared_by_copies() {
	for soc in Ascend910A Ascend310B1; do
		run time "--sim=$soc" --cache clear "$APP" reread
		expect_cold runtime
	done
}

test_an_object_that_cannot_run_here_does_not_count_as_a_clear() {
	install_vendor_kernels msopt
	"$PROGRAMS/make_object" cann/tools/msopt/lib64/dfx_kernel_dav-c220-cube.o ClearL2Cache
	run time --cache clear --kernel-dir no_kernels "$APP" reread
	expect_cold runtime
	expect_match err "is not a kernel object for the simulator"
}

expect_nothing_cold() {
	expect_status 3 npuinject time --sim -o run --overwrite --cache clear "$@" "$APP" reread
	expect_match err "cannot clear L2"
	npuinject report run --format json >report.json
	expect_json report.json '.clear_method == null'
	expect_row read_a '.samples == 5 and .cold_samples == 0'
}

test_where_no_clear_can_run_nothing_is_cold() {
	mkdir no_kernels
	expect_nothing_cold --sim=Ascend035
	expect_nothing_cold --clear-method own --kernel-dir no_kernels
	NPUSIM_MEMORY=$((64 << 20)) expect_nothing_cold
}

test_1500_launches_behind_the_programs_own_wait_finish() {
	for options in "" "--cache clear" "--cache clear --clear-method runtime" "--sim=Ascend310P3"; do
		# shellcheck disable=SC2086 # Several words.
		run time $options "$APP" gated 1500
		expect_equal "$(cat out)" 1500
		expect_row add '.samples > 50 and .samples + .skipped.backlog == 1500'
	done
}

test_wait_gives_up_on_a_stream_that_the_program_holds() {
	run time --wait --wait-limit 1 "$APP" gated 1500
	expect_equal "$(cat out)" 1500
	expect_match err "no room to time add after 1 s.*--wait"
}

test_wait_times_every_launch_with_a_bounded_pool() {
	# Past the pool's size the simulator refuses events, and that would be said.
	NPUSIM_FAIL=aclrtCreateEventWithFlag:513+,aclrtCreateNotify:257+ run time --wait "$APP" launches 3000 1
	expect_row spin '.samples == 3000 and .unheld_samples == 0'
	expect_no_match err "cannot create"
}

test_selection_counts_per_kernel_and_records_the_rest() {
	run time -k 'Op_*' -k fused_3 --exclude '*_1001' --skip 2 --count 3 "$APP" crowd
	expect_json report.json '[.kernels | group_by(.name)[] | [.[0].name, ([.[].samples] | add)]] ==
		[["Op_1a2b_1001", 0], ["Op_1a2b_7", 3], ["add", 0], ["fused_3", 3], ["spin", 0]] and .launches == 400'

	run time --skip 2 --count 2 "$APP" spin 5 1000
	expect_equal "$(launches '.skipped // "timed"' | xargs)" "not_selected not_selected timed timed not_selected"

	run time -k scale "$APP" routes handle
	expect_equal "$(launches 'select(.device_us) | .kernel')" '"ops::scale(float*, unsigned long)"'
	expect_status 3 npuinject time --sim -k nothing "$APP" spin 1 1000
}

test_samples_beside_another_streams_work_are_not_cold() {
	run time --cache clear "$APP" two_streams together
	expect_row spin '.overlapped_samples == 2 and .cold_samples == 0'
	run time --cache clear --skip 1 "$APP" two_streams together
	expect_row spin '.overlapped_samples == 1 and .cold_samples == 0'

	for selection in --skip=0 --skip=1 --count=1; do
		run time --cache clear "$selection" "$APP" two_streams ordered
		expect_row spin '.samples > 0 and .cold_samples == .samples'
	done
}

test_samples_are_collected_before_resets_and_in_every_life() {
	# Two buffers of ours would not fit, so each life must give its own back.
	NPUSIM_MEMORY=$((300 << 20)) run time --cache clear "$APP" lives
	expect_row spin '.samples == 9'
}

test_a_workers_reset_does_not_strand_our_buffer_in_a_context_that_lives_on() {
	for kind in default created; do
		NPUSIM_MEMORY=$((300 << 20)) run time --cache clear "$APP" visitors $kind
		expect_row spin '.samples == 3 and .cold_samples == 3'
	done
}

test_samples_still_queued_at_exit_are_collected() {
	run time "$APP" unfinished
	expect_row spin '.samples == 10'
}

test_exit_waits_while_the_runtime_is_still_whole() {
	expect_status 0 preloaded NPUINJECT_MODE=time "$APP" fails_during_exit
	expect_match err 'device-error: a task timed out'
	expect_no_match err 'simulator: '
}

test_exit_gives_up_on_a_stuck_stream_and_names_the_kernel() {
	expect_status 3 npuinject time --sim -o run --wait-limit 1 "$APP" unfinished stuck
	expect_match err "gave up waiting for spin after 1 s.*--exclude"
	expect_equal "$(launches .skipped | uniq -c | xargs)" "10 unfinished"
}

test_a_model_stream_gets_nothing_of_ours() {
	run time "$APP" persistent
	expect_equal "$(launches '.skipped // "timed"' | xargs)" "model_stream timed"
}

test_set_up_is_put_off_while_a_device_synchronize_would_block_it() {
	skip_under valgrind "a kernel must end within 1 s"
	for mode in time bench; do
		expect_status 0 timeout 20 npuinject $mode --sim -o $mode --wait-limit 1 "$APP" during_sync
	done
	expect_equal "$(npuinject export time | jq -r 'select(.kernel == "spin") | .skipped // "timed"' | xargs)" "device_sync timed"
}

test_a_forced_destroy_loses_only_what_had_not_finished() {
	run time "$APP" forced
	expect_equal "$(launches 'select(.blocks == 2) | .skipped // "timed"' | uniq -c | xargs)" "20 timed"
}
