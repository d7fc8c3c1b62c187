# FFTS+ tasks and their RDMA doorbells, against the simulator's account.
# shellcheck shell=bash source=graphs.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/graphs.bash"

expect_doorbells_equal_device() {
	local rung
	rung=$(jq -r 'select(.type == "ffts_plus").doorbells[] | "\(.address) \(.index)"' device.log | xargs -r printf '["%016x",%d]\n')
	[ -n "$rung" ] || fail "the device rang no doorbell"
	expect_equal "$(records 'select(.type == "doorbell") | [.address, .index]')" "$rung"
}

test_contexts_are_decoded_by_type() {
	run record "$APP" doorbells 0 1
	expect_equal "$(records 'select(.type == "ffts") | [.contexts, .context_types]' | uniq -c | xargs)" \
		"2 [5,{notify_wait:1,sdma:1,rdma_write:2,other:1}]"
	expect_equal "$(records 'select(.type == "doorbell") | [.context, .address, .index, .step]' | head -2 | xargs)" \
		"[3,0001234500001000,5,2] [4,0000000000002000,65530,3]"
	expect_doorbells_equal_device
	expect_match err '^FFTS\+: 2 tasks; their contexts: 2 notify_wait, 2 sdma, 4 rdma_write, 2 other'
}

test_each_replay_shows_the_index_that_it_rings() {
	for mode in record "time --graph-kernels" bench; do
		# shellcheck disable=SC2086 # A mode has options.
		run $mode "$APP" rdma_graph
		expect_doorbells_equal_device
		expect_json report.json '(.graphs[0] | .advancing_tasks == 1 and .first_in_flight == null) and
			[.doorbells[] | [.index, .step, .last_index]] == [[5, 2, 17], [65530, 3, 12]]'
		expect_log '[.[] | select(.type == "rdma_pi_modify")] | length == 7'
		expect_match err 'the runtime added 1 task \(RDMA_PI_VALUE_MODIFY\)'
	done
}

test_after_a_failure_the_graphs_in_flight_show_their_indexes() {
	local ending
	for ending in 0:fault 137:kill; do
		expect_status "${ending%:*}" npuinject record --sim -o run --overwrite "$APP" rdma_graph "${ending#*:}"
		expect_match err '^In flight when .*: graph 1, replays 5 to 7'
		npuinject report run --format json >report.json
		expect_json report.json '[.doorbells[] | [.first_index_in_flight, .last_index_in_flight]] ==
			[[13, 17], [6, 12]]'
	done
}

test_replays_that_an_event_has_covered_are_not_in_flight() {
	expect_status 137 npuinject record --sim -o run "$APP" rdma_graph kill_after_event
	npuinject report run --format json >report.json
	expect_json report.json '.graphs[0] | .first_in_flight == 7 and .last_in_flight == 7'
}

# The job goes on and ends well, so only the finding says when to look.
test_after_a_hang_the_graphs_that_stood_show_their_indexes() {
	timeout 60 bash -c 'until grep -qs "hang: device" err; do sleep 0.1; done' |
		run record --hang-timeout 2 "$APP" rdma_graph hang
	expect_doorbells_equal_device
	expect_json report.json '.complete and
		[.doorbells[] | [.first_index_in_flight, .last_index_in_flight]] == [[13, 17], [6, 12]]'
}

test_such_a_task_is_never_replayed() {
	expect_status 3 npuinject bench --sim -o run "$APP" doorbells 0 1 2
	expect_match err '^Not timed: 3 launches \(raw_task\)'
	expect_doorbells_equal_device
	run check --checks all "$APP" doorbells 0 1 2
	expect_doorbells_equal_device
}

test_ringing_twice_with_one_value_is_a_warning() {
	run check "$APP" doorbells 0 1 2 1
	expect_json report.json '[.findings[] | [.kind, .severity, .count]] ==
		[range(2) | ["repeated-doorbell", "warning", 1]]'
	expect_match err 'context 3 rings the doorbell at 0x1234500001000 with index 7 again'

	# The first index comes round to 5 again, which is no repeat; nor is what a graph does.
	run check "$APP" doorbells 0 8192 16384 24576 32768
	expect_json report.json '.findings == []'
	run check "$APP" rdma_graph
	expect_json report.json '.findings == []'
}

test_a_repeat_inside_a_collective_is_a_warning_too() {
	run check "$PROGRAMS/hccl_calls" stale
	expect_json report.json '[.findings[] | [.kind, .count]] == [["repeated-doorbell", 1]]'
	expect_equal "$(records 'select(.type == "collective") | .sequence' | xargs)" "1 2"
}

test_device_contexts_are_not_read_and_bad_lengths_reach_the_runtime() {
	bare "$APP" odd_tasks >alone
	expect_equal "$(xargs <alone)" "0 107000 107000 107000"
	for mode in record check; do
		run $mode "$APP" odd_tasks
		expect_equal "$(cat out)" "$(cat alone)"
		expect_json report.json '.ffts == {tasks: 1, unread: 1, contexts: {}}'
		expect_match err 'contexts of 1 task are in device memory, and were not read'
	done
}
