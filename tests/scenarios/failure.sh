# A task that fails on the device, against the simulator's own account.
# shellcheck shell=bash source=job.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/job.bash"

# The simulator's line for the task that failed first.
failed() {
	jq -rs "map(select(.result != 0))[0] | $1" device.log
}

test_the_finding_says_what_failed_in_every_mode() {
	local mode
	for mode in record time bench; do
		run "$mode" "$JOB" add=2 stream=1 add=1 read=0 sync read_freed=16 add=1 sync
		finding device-error
		expect_json finding.json ".severity == \"error\" and .kernel == \"$(failed .kernel)\" and
			.stream == $(failed .stream) and .argument == 2 and .buffer_bytes == 4096"
		expect_match finding.json "$(failed '"AI core exception \\(\(.result)\\) in task \(.task) of"')"
		expect_match err '^npuinject: error: device-error: AI core exception'
	done
}

test_arguments_and_last_launches_are_shown_in_both_layouts() {
	local total freed
	for layout in merged split; do
		NPUSIM_LAYOUT=$layout run record "$JOB" add=7 stream=1 read=0 sync read_freed=16 add=1 sync
		read -r _ total _ freed < <(grep total out)
		finding device-error
		expect_json finding.json '.launch == 2'
		expect_equal "$(cat details)" "Its 16 bytes of arguments, in words of 8:
  1: $total, at offset 0 of a buffer of 64 bytes
  2: $(printf %#x $((freed + 16))), at offset 16 of a buffer of 4096 bytes that was FREED before the launch
Last launches on device 0 stream $(failed .stream):
  add_from, launch 1
  add_from, launch 2  <- failed
  add, launch 8
Last launches on device 0 stream $(device_kernels .stream | head -1):
$(printf '  add, launch %s\n' 3 4 5 6 7)"
		expect_equal "$(records 'select(.api // "" | test("Memcpy|Ctx")) | .api')" ""
	done
}

test_a_launch_among_others_of_its_kernel_is_named_only_when_it_is_known() {
	run record "$JOB" read=0 read_freed=0 read=8 sync
	finding device-error
	expect_json finding.json '.kernel == "add_from" and .launch == null and .stack == []'
	expect_no_match details '<- failed'

	run record --stacks "$JOB" read=0 read_freed=0 read=8 sync
	finding device-error
	expect_json finding.json '.launch == 2 and ([.stack, .allocation_stack, .free_stack] |
		all(any(test("add_from_freed"))))'
	expect_match details "launch 2, task $(failed .task)  <- failed"
}

test_the_program_notices_nothing() {
	local steps=(callback read_null=2 sync last_error sync last_error add=1 sync)
	bare "$JOB" "${steps[@]}" >without
	expect_equal "$(grep -c 'callback 507015' without)" 2
	run record "$JOB" "${steps[@]}"
	expect_equal "$(cat out)" "$(cat without)"
	finding device-error
	expect_json finding.json '.count == 2'
}

test_it_is_written_at_once() {
	start_job read_null=1 sync stand
	await grep -q standing out
	kill_job
	expect_match err 'device-error: AI core exception'
	finding device-error
}

test_a_context_that_stops_on_failure_still_gives_its_arguments() {
	run record "$JOB" stop_on_failure read_null=1 sync
	finding device-error
	expect_match details '^  1: .*, at offset 64 of a buffer of 3145728 bytes$'
}

test_a_task_that_is_no_kernel_can_fail_too() {
	run record "$JOB" add=1 await_notify=1 sync
	finding device-error
	expect_json finding.json ".kernel == null and .stream == $(failed .stream)"
	expect_match finding.json "$(failed '"timed out \\(\(.result)\\) in task \(.task) of"')"
}

test_the_time_of_a_faulted_kernel_does_not_count() {
	run time "$JOB" read=0 read_null=1 read=0 read_null=100 read=0 sync
	expect_equal "$(launches '.skipped == "faulted"')" \
		"$(device_kernels 'select(.kernel == "add_from") | .result != 0')"
	expect_json report.json '.samples == 3'
}

test_a_kernel_that_fails_in_a_graph_is_named_and_its_replay_has_no_time() {
	run time "$JOB" add=1 capture read_null=1 end_capture replay sync
	finding device-error
	expect_json finding.json '.kernel == "add_from" and .launch == null'
	expect_match finding.json "$(failed '"in task \(.task) of stream \(.stream), a graph"')"
	expect_match details '^  1: .*, at offset 64 of a buffer of 3145728 bytes$'
	expect_match details '^  graph 1, replay 1$'
	expect_json report.json '.graphs[0] | .replays == 1 and .median_us == null'
}

test_arguments_are_read_during_a_capture_which_goes_on_unchanged() {
	run record "$JOB" read_null=1 stream=1 capture stream=0 sync try_copy \
		stream=1 add=1 end_capture replay sync
	expect_equal "$(cat out)" $'sync 507015\ncopy 107030\nsync 0'
	finding device-error
	expect_match details '^  1: .*, at offset 64 of a buffer of 3145728 bytes$'
}

test_a_dump_has_the_arguments_and_their_buffers() {
	run record --dump-on-error "$JOB" fill=65 read_null=1 sync
	expect_equal "$(od -An -v -tx1 run/*.error1.arguments.npudump | tr -d ' \n')" "$(failed .args)"
	cmp run/*.error1.argument1.npudump <(head -c $((3145728 - 64)) /dev/zero | tr '\0' A)
	finding device-error
	expect_match details 'error1.argument1.npudump: 3145664 bytes$'

	run record "$JOB" read_null=1 sync
	expect_equal "$(find run -name '*.npudump')" ""
}

test_a_dump_keeps_to_its_limit() {
	run record --dump-on-error=64K "$JOB" add=5 read_far sync
	expect_equal "$(cat run/*.npudump | wc -c)" 65536
	# The large buffer has not crowded out the small one.
	expect_equal "$(od -An -N8 -tu8 run/*.argument3.npudump | xargs)" 5
	expect_equal "$(wc -c <run/*.argument3.npudump)" 64
}
