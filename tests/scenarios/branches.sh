# Conditional graphs, jumps, streams that stop, and device memory that the host reaches.
# shellcheck shell=bash source=graphs.bash
. "$SOURCE/tests/scenarios/graphs.bash"

# expect_in_each_mode OUTPUT STORY...: leaves the report of `time --graph-kernels`.
expect_in_each_mode() {
	local mode
	expect_equal "$(bare "$APP" "${@:2}")" "$1"
	for mode in "check --checks all" bench "time --graph-kernels"; do
		# shellcheck disable=SC2086 # Several words.
		run $mode "$APP" "${@:2}"
		expect_equal "$(cat out)" "$1"
	done
}

test_a_loops_body_has_no_count_and_what_follows_it_is_timed() {
	expect_in_each_mode 206 loop
	expect_json report.json '[.graph_kernels[] | [.name, .executions, .samples]] | unique ==
		[["add", null, 0], ["add_42", 2, 2]]'
}

test_a_model_that_jumps_has_replays_and_no_executions() {
	expect_in_each_mode 6 jumps
	expect_json report.json '.graphs[0].replays == 2 and [.graph_kernels[].executions] == [null]'
	expect_row add '.executions | not'
	expect_equal "$(records 'select(.type == "graph_part") | .kind' | xargs)" "stream kernel jump"
	expect_equal "$(grep -c -e --graph-kernels err)" 0
}

test_our_wait_does_not_make_a_stopped_context_refuse_work_early() {
	local mode
	for mode in bench "check --checks all"; do
		# shellcheck disable=SC2086 # Several words.
		npuinject $mode --sim -o run --overwrite "$APP" stopping >out 2>err || true
		expect_equal "$(xargs <out)" \
			"fill 0 launch 0 last error 0 synchronize 507035 launch 507035 total 0"
	done
}

test_a_stopped_stream_is_not_waited_for() {
	expect_equal "$(bare "$APP" stopped)" 101
	run time "$APP" stopped
	expect_equal "$(cat out)" 101
	expect_row add '.launches == 2 and .samples == 1'
}

test_memory_that_the_host_reaches_is_not_replayed() {
	run bench "$APP" open_to_host managed
	expect_equal "$(cat out)" 42
	expect_row add '.stop == "host_memory"'
	run bench "$APP" open_to_host mapping
	expect_equal "$(cat out)" 42
	expect_row add '.stop == "shared_memory"'
}
