# Captures, updates and replays, and the kernels inside graphs, against the simulator's account.
# shellcheck shell=bash source=graphs.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/graphs.bash"

# By name and blocks, how often the report says that a kernel ran in graphs, and how often it did.
expect_executions_equal_device() {
	expect_log '([.[] | select(.type == "kernel" and .model and .kernel != "npuinject_stamp") |
			[.kernel, .blocks]] | group_by(.) | map(.[0] + [length])) as $ran |
		$ran != [] and
		($report[0].graph_kernels | group_by([.name, .blocks]) |
			map([.[0].name, .[0].blocks, (map(.executions) | add)])) == $ran and
		($report[0].kernels | map(select(.executions)) | group_by([.name, .blocks]) |
			map([.[0].name, .[0].blocks, (map(.executions) | add)])) == $ran'
}

# Each timed row's least and greatest time is within 2% plus the floor of the device's own.
expect_stamps_match_device() {
	expect_log '. as $log | $report[0] | (.graphs | map(.floor_us) | max) as $floor |
		[.graph_kernels[] | select(.samples > 0) | . as $row |
			[$log[] | select(.model and .kernel == $row.name and .blocks == $row.blocks) |
				(.end_ns - .start_ns) / 1000] as $true |
			([.min_us, ($true | min)], [.max_us, ($true | max)]) |
			.[0] >= .[1] and .[0] <= 1.02 * .[1] + $floor] |
		$floor > 0 and $floor < 5 and length > 0 and all'
}

test_a_capture_is_recorded_with_its_kernels_and_replays() {
	run record "$APP" graph 10
	expect_equal "$(cat out)" 10
	expect_json report.json '.launches == 3 and (.graphs | length) == 1 and
		(.graphs[0] | .kernels == 3 and .streams == 1 and .replays == 10 and .median_us == null)'
	expect_executions_equal_device
	expect_match err '^ *1 +3 +1 +10$'
	expect_match err 'npuinject time --graph-kernels'
	expect_equal "$(records 'select(.type == "graph_part" and .kernel) | [.graph, .kernel, .blocks]' | xargs)" \
		"[1,spin,1] [1,spin,2] [1,add,1]"
	expect_equal "$(records 'select(.type == "graph_replay") | .replay' | xargs)" "$(seq 10 | xargs)"
}

test_in_every_mode_the_graph_holds_only_the_programs_tasks() {
	for story in "graph 3" side_streams updates late_signal; do
		# shellcheck disable=SC2086 # A story has words.
		bare "$APP" $story >alone
		graph_tasks >wanted
		for mode in record time bench "check --checks=memory,sync,nonfinite,uninit,determinism"; do
			# shellcheck disable=SC2086
			run $mode "$APP" $story
			expect_equal "$(cat out)" "$(cat alone)"
			expect_equal "$(graph_tasks)" "$(cat wanted)"
			expect_json report.json '.findings == []'
		done
	done
}

test_captures_succeed_while_another_thread_launches_and_replays() {
	for mode in time "bench --max-samples=2" check "time --graph-kernels"; do
		# shellcheck disable=SC2086 # A mode has options.
		run $mode "$APP" beside
		expect_equal "$(cat out)" right
		expect_json report.json '[.graphs[].kernels] == [1, 2, 2, 2, 2, 2]'
		expect_executions_equal_device
	done
	expect_json report.json 'all(.graph_kernels[]; .samples == .executions)'
}

test_replays_are_timed_whole() {
	for mode in time bench; do
		NPUSIM_LAUNCH_US=300 run $mode "$APP" graph 10
		expect_equal "$(cat out)" 10
		expect_log '[map(select(.model and .type == "kernel")) | group_by(.replay)[] |
				((map(.end_ns) | max) - (map(.start_ns) | min)) / 1000] as $true |
			$report[0] | .floor_us as $floor | .graphs[0] | .samples == 10 and
			.min_us >= ($true | min) and .max_us <= ($true | max) + 3 * $floor'
	done
	expect_match err 'Cold: 10 of 10 samples'
	expect_equal "$(records 'select(.type == "graph_replay") | .device_us > 70' | sort -u)" true
}

test_the_default_stream_is_not_held_for_a_replay() {
	run time "$APP" graph 3 default
	expect_equal "$(records 'select(.type == "graph_replay") | .unheld' | xargs)" "true true true"
}

test_a_graph_is_selected_by_its_kernels_or_its_name() {
	run time -k add --skip 2 --count 3 "$APP" graph 10
	expect_json report.json '.graphs[0] | .samples == 3 and .skipped == {not_selected: 7}'
	for options in "-k other" "--exclude graph?1"; do
		# shellcheck disable=SC2086
		expect_status 3 npuinject time --sim --overwrite -o run $options "$APP" graph 2
		expect_match err '^Not timed: 2 replays of graphs \(not_selected\)'
	done
}

test_side_streams_belong_to_the_graph_until_its_capture_ends() {
	run time --graph-kernels "$APP" side_streams
	expect_json report.json '(.graphs[0] | .kernels == 3 and .streams == 3 and .samples == 5) and
		[.graph_kernels[].samples] == [5, 5, 5] and
		[.kernels[] | select(.blocks > 3) | .samples] == [1, 1]'
	expect_executions_equal_device
	expect_stamps_match_device
}

test_updates_are_recorded_and_executions_follow_them() {
	run record "$APP" updates
	expect_equal "$(cat out)" 423
	expect_json report.json '.graphs[0] | .kernels == 4 and .task_groups == 2 and .updates == 2'
	expect_executions_equal_device
	expect_equal "$(records 'select(.type == "task_update" or .replaces) | [.kernel, .replaces // .part]' | xargs)" \
		"[add_42,3] [null,3] [null,3]"
}

test_a_built_model_is_a_graph_too() {
	run time "$APP" built
	expect_equal "$(cat out)" 3
	expect_json report.json '.graphs[0] | .origin == "built" and .kernels == 1 and .replays == 3 and
		.samples == 2 and .skipped == {blocking: 1}'
	expect_executions_equal_device
}

test_a_thousand_replays_back_to_back_each_keep_their_own_times() {
	run time --graph-kernels "$APP" growing 1000
	records 'select(.type == "stamp" and .kernel == "spin_for") | [.replay, .device_us]' >stamps
	expect_log '$report[0].graphs[0].floor_us as $floor |
		[.[] | select(.kernel == "spin_for") | [.replay, (.end_ns - .start_ns) / 1000]] |
		length == 1000 and .[999][1] > 1000 and ($stamps | length) == 1000 and $floor < 5 and
		all([., $stamps] | transpose[]; .[0][0] == .[1][0] and
			.[1][1] >= .[0][1] and .[1][1] <= 1.02 * .[0][1] + $floor)' --slurpfile stamps stamps
	expect_row spin_for '.samples == 1000 and .executions == 1000'
}

test_stamps_hold_through_many_rings_and_leave_other_tasks_out() {
	for soc in Ascend910B1 Ascend950DT_9591; do
		run time --sim=$soc --graph-kernels "$APP" long_graph 200 4
		expect_json report.json '([.graph_kernels[].samples] | add) == 800'
		expect_stamps_match_device
	done
}

test_only_selected_kernels_get_stamps() {
	run bench --graph-kernels -k add "$APP" graph 2
	expect_json report.json '[.graph_kernels[] | [.name, .samples, .skipped]] ==
		[["add", 2, {}], ["spin", 0, {not_selected: 2}], ["spin", 0, {not_selected: 2}]]'
	# Three for the floor, of which the last opens the kernel's time, and one to close it.
	expect_equal "$(device_kernels 'select(.replay == 1) | .kernel | .[-5:]' | xargs)" \
		"spin spin stamp stamp stamp add stamp"
}

test_overruns_are_counted_and_never_given_another_replays_time() {
	run time --graph-kernels --graph-slots 2 "$APP" growing 1000
	expect_json report.json 'all(.graph_kernels[];
		.samples > 0 and .skipped.overrun > 0 and .samples + .skipped.overrun == 1000)'
	expect_match err '^Not timed: .* executions in graphs \(overrun\)'
	expect_equal "$(records 'select(.type == "stamp" and .kernel == "spin_for" and .device_us) |
		.device_us - .replay | . > 0 and . < 5' | sort -u)" true
}

test_a_note_for_the_last_task_reaches_the_programs_kernel() {
	run time --graph-kernels "$APP" described
	expect_equal "$(device_kernels 'select(.op_info) | [.kernel, .blocks, .op_info]' | xargs)" \
		"[spin,1,01] [spin,2,02] [spin,3,03]"
	expect_json report.json '[.graph_kernels[].samples] == [1, 1, 1]'
}

test_stamps_leave_task_groups_whole() {
	run time --graph-kernels "$APP" updates
	expect_equal "$(cat out)" 423
	expect_json report.json '[.graph_kernels[] | [.name, .blocks, .samples, .skipped]] | sort == [
		["add", 1, 5, {}], ["add_42", 1, 4, {}], ["spin", 1, 9, {}],
		["spin", 2, 0, {task_group: 9}], ["spin", 3, 0, {task_group: 9}]]'
}

test_slots_live_as_long_as_their_graph() {
	run time --graph-kernels "$APP" lives
	expect_equal "$(xargs <out)" "107025 0"
	expect_json report.json '[.graph_kernels[] | [.blocks, .samples]] == [range(1; 6) | [., .]]'
	expect_match err '^1 capture failed'
	expect_stamps_match_device
	run time --graph-kernels "$APP" graph 5 undestroyed
	expect_json report.json '[.graph_kernels[].samples] == [5, 5, 5]'
}

test_a_context_takes_our_memory_along_though_its_device_stays_open() {
	run time --graph-kernels --cache clear "$APP" contexts
	expect_equal "$(cat out)" 0
	expect_json report.json '[.graph_kernels[] | [.blocks, .samples]] == [range(1; 5) | [., .]]'
}

test_stamps_are_refused_with_a_reason() {
	run time --sim=Ascend310P1 --graph-kernels "$APP" graph 3
	expect_match err 'graph-kernels is refused: the cores of Ascend310P1 have no counter'
	expect_json report.json '.graphs[0].samples == 3 and all(.graph_kernels[]; .skipped == {no_counter: 3})'
	expect_no_match device.log npuinject_stamp

	# The program allocates once, and the second allocation is the ring.
	NPUSIM_FAIL=rtMalloc:2:207001 run time --graph-kernels "$APP" graph 3
	expect_equal "$(cat out)" 3
	expect_match err 'no room for the stamps of graph 1'
	expect_json report.json 'all(.graph_kernels[]; .skipped == {no_stamp: 3})'
}

test_a_kernel_in_a_graph_is_compared_like_any_other() {
	run time --graph-kernels "$APP" growing 20
	mv report.json base.json
	run time --graph-kernels "$APP" growing 200
	expect_status 1 npuinject compare base.json run --format json
	expect_json out '[.kernels[] | [.name, .change_percent > 400, .change_percent == 0]] | sort ==
		[["add", false, true], ["spin_for", true, false]]'
}

test_check_reads_the_guards_after_a_replay() {
	expect_status 1 npuinject check --sim -o run "$APP" overflowing
	npuinject report run --format json >report.json
	expect_json report.json '[.findings[] | [.kind, .kernel, .buffer_bytes, .offset]] ==
		[["overflow", "graph 1", 256, 320]]'
}

test_a_graph_captured_while_paused_is_timed_in_a_later_window() {
	local job total
	coproc npuinject time --sim -o run --paused --graph-kernels "$APP" served 2>job.err
	job=$COPROC_PID
	replay() {
		echo "$1" >&"${COPROC[1]}"
		read -r total <&"${COPROC[0]}"
	}
	replay 1100
	expect_status 0 npuinject ctl run start time
	replay 7
	expect_status 0 npuinject ctl run stop
	replay 5
	expect_equal "$total" 1112000
	eval "exec ${COPROC[1]}>&-"
	wait "$job"
	npuinject report run --format json >report.json
	expect_json report.json '.launches == 0 and (.graphs[0] | .kernels == 2 and .replays == 7 and .samples == 7) and
		[.graph_kernels[] | [.name, .executions, .samples, .skipped]] == [["spin_for", 7, 7, {}], ["add", 7, 7, {}]]'
	expect_row spin_for '.min_us > 1101 and .max_us < 1111'
}

test_a_json_report_keeps_its_graphs() {
	local tables='[.graphs, .graph_kernels, .doorbells, .cooperating, .ffts, .samples]'
	for program in "$APP rdma_graph" "$APP updates" "$BUILD/examples/cooperating/cooperating"; do
		# shellcheck disable=SC2086 # A program has words.
		run time --graph-kernels $program
		npuinject report report.json --format json >again.json
		expect_equal "$(jq -c "$tables" again.json)" "$(jq -c "$tables" report.json)"
	done
}

test_the_pipeline_example_is_right_with_stamps_on_both_its_streams() {
	run time --graph-kernels "$BUILD/examples/pipeline/pipeline" graph
	expect_equal "$(cat out)" "pipeline: 12 batches are right; they add up to 68899518"
	expect_json report.json '[.graph_kernels[] | [.tasks, .samples]] == [range(3) | [12, 60]]'
	expect_executions_equal_device
	expect_stamps_match_device
}

# The second stream's graph comes when the trace has no room left to define it.
test_a_graph_that_is_not_in_the_trace_gets_no_stamps() {
	TEST_KERNELS=$PROGRAMS/failure/kernels.o expect_status 3 npuinject time --sim -o run \
		--graph-kernels --max-size 256K \
		"$PROGRAMS/failure_job" capture numbered=4000 end_capture capture end_capture \
		capture end_capture stream=1 capture add=1 end_capture replay sync
	expect_equal "$(cat out)" "sync 0"
	expect_equal "$(device_kernels 'select(.model) | .kernel')" '"add"'
}

test_replays_and_launches_are_counted_apart() {
	TEST_KERNELS=$PROGRAMS/failure/kernels.o run time --skip-first 2 --first 1 --kill \
		"$PROGRAMS/failure_job" capture spin=1 end_capture replay replay replay replay add=3 say
	expect_equal "$(cat out)" ""
	expect_equal "$(launches 'select(.kernel == "add") | .device_us != null' | xargs)" "false true"
	expect_equal "$(records 'select(.type == "graph_replay") | .device_us != null' | xargs)" \
		"false false true false"
}
