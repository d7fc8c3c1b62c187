# Operators, shapes, cases, ranges, autotuners and bench, as report and export show them.
# shellcheck shell=bash disable=SC2016 # jq has variables of its own.

# shellcheck source=traces.bash
. "$SOURCE/tests/scenarios/traces.bash"

hash=3f9c0a1b2c3d4e5f60718293a4b5c6d7

# expect_chosen JSON: the [binary, chosen] of each row that has a rival, in the report's order.
expect_chosen() {
	expect_report "[.kernels[] | select(.chosen != null) | [(.binary[-1:] | tonumber), .chosen]] == $1"
}

test_twenty_shapes_give_twenty_rows() {
	for rows in {1..20}; do
		echo "tensors 1:$rows,2048 1:$rows,2048"
		echo "launch Add_${hash}_high_performance_210000000 key=210000000 arg=$rows ns=${rows}000"
	done | trace
	expect_report '[.kernels[].shapes] == [range(1; 21) | "\(.),2048;\(.),2048"] and
		all(.kernels[]; .op == "Add" and .types == "float16;float16" and .variant == null)'
	COLUMNS=70 text
	expect_equal "$(grep -Eo '^Add +[0-9]+,2048;[0-9]+,2048 ' text | sort -u | wc -l)" 20
	expect_export 'map(select(.type == "launch"))[7] | .shapes == "8,2048;8,2048" and
		.types == "float16;float16" and .case == null and .range == null'
}

test_what_is_not_known_of_tensors_stays_empty() {
	trace <<-EOF
		launch a_none
		tensors 0:4 ? 27: 999:0,3
		launch b_mixed
		tensors 0:4
		launch c_typed
		launch d_step args=65 times=65
		launch e_step args=65 times=65
		launch f_endless args=300 times=300
		tensors 1:4
		launch c_typed
		launch e_step
	EOF
	expect_report '[.kernels[] | [.shapes, .types, .varied]] == [[null, null, false],
		["4;;();0,3", "float32;;bfloat16;type999", false], ["4", "float16", false],
		["4", "float32", false], ["4", "float32", true], [null, null, true], [null, null, true]]'
	COLUMNS=40 text -k c_typed
	expect_match text '^c_typed +4 +float16 '
	trace <<<$'tensors ?\nlaunch a_none'
	text
	expect_match text '^a_none +\? '
}

test_many_shapes_are_not_taken_for_a_step() {
	for length in {1..100}; do
		printf 'tensors 0:%d\nlaunch k\n' "$length"
	done | trace
	expect_report '(.kernels | length) == 100'
}

test_prebuilt_kernels_are_shown_as_operators() {
	trace <<-EOF
		launch Add_${hash}_high_performance_1 key=1 ns=1000
		launch Add_${hash}_high_performance_2 key=2 ns=2000
		launch Cast_${hash}_high_performance_1 ns=4000
		launch Cast_${hash}_high_precision_1 binary=2 ns=4000
		launch MatMulV2_ND_ND_FP16_FP16_false_false_all_98513 ns=500
		launch Mul_${hash}_7
		launch Mul_${hash/3/4}_7 binary=2
		launch Sub_${hash/3f9c0a1b2/3f9c0a1b9}_7
		launch Sub_${hash}_7
		launch te_layer_norm_$hash${hash}_1__kernel0
		launch add_custom_1
		launch x_${hash}0_1
	EOF
	expect_report '[.kernels[] | [.op, .variant]] == [["Add", "key=1"], ["Add", "key=2"],
		["Cast", "high_performance"], ["Cast", "high_precision"], ["MatMulV2", null],
		["Mul", "build=3f9c0a1b"], ["Mul", "build=4f9c0a1b"], ["Sub", null], ["Sub", null],
		["add_custom_1", null], ["layer_norm", null], ["x_'$hash'0_1", null]]'
	expect_report '[.ops[] | [.op, .rows, .launches, .total_us]] ==
		[["Add", 2, 2, 3], ["Cast", 2, 2, 8], ["Mul", 2, 2, null]]' --by op -k Add,Cast,Mul
	text
	expect_match text '^Cast +high_precision '
	expect_match text "^Sub_${hash}_7 "
}

test_a_row_is_per_case() {
	for repetition in 0 1; do
		trace $repetition <<-EOF
			tensors 0:4
			launch k ns=1000
			case test_b
			launch k ns=2000 times=2
			case test_a
			launch k times=3
			launch other ns=5000
			case test_b
			launch k times=4
		EOF
	done
	expect_report '[.kernels[] | [.name, .case, .shapes, .launches]] == [["k", null, "4", 2],
		["k", "test_a", "4", 6], ["k", "test_b", "4", 12], ["other", "test_a", "4", 2]]'
	expect_report '[.cases[] | [.case, .launches, .total_us, .chosen]] ==
		[["test_a", 8, 10, []], ["test_b", 12, 24, []], [null, 2, 2, []]]' --by case
	expect_export '[.[] | select(.type == "launch").case][:4] == [null, "test_b", "test_b", "test_a"]'
	text --format junit
	expect_equal "$(grep -o '<testcase .*' text)" \
		'<testcase classname="npuinject.case" name="(no case)" time="0.000002000">
<testcase classname="npuinject.case" name="test_a" time="0.000010000">
<testcase classname="npuinject.case" name="test_b" time="0.000024000">'
}

test_the_candidate_launched_last_is_chosen() {
	trace <<-EOF
		case first
		launch alone
		launch tuned binary=1 times=3
		launch tuned binary=2 blocks=4 times=3
		launch tuned binary=3 times=3
		launch tuned binary=2 blocks=4
		case second
		launch tuned binary=1
		launch tuned binary=2
		launch tuned binary=1
		case third
		launch tuned binary=3
	EOF
	expect_chosen '[[2, true], [1, false], [3, false], [1, true], [2, false]]'
	expect_report '[.cases[].chosen] ==
		[["tuned binary=00000000 blocks=4"], ["tuned binary=00000000"], []]' --by case
	for format in text csv markdown; do
		text --by case --format $format
		expect_match text 'first.*tuned binary=00000000 blocks=4'
	done
	text --format junit
	expect_match text 'blocks=4: 4 launches, chosen$'
}

test_the_last_process_has_the_last_word() {
	trace 0 <<<$'launch k binary=1\nlaunch k binary=2 times=2'
	expect_chosen '[[1, false], [2, true]]'
	trace 1 <<<$'launch k binary=2\nlaunch k binary=1'
	expect_chosen '[[1, true], [2, false]]'
}

test_each_problem_has_its_own_contest() {
	local shape binary
	for shape in 1 2; do
		for binary in 1 2 $shape; do
			printf 'tensors\nlaunch a_by_arguments arg=%d binary=%d\n' "$shape" "$binary"
			printf 'launch b_by_turns arg=%d binary=%d\n' "$shape$binary" "$binary"
			printf 'tensors 0:%d\nlaunch c_by_shapes arg=%d binary=%d\n' "$shape" "$binary" "$binary"
		done
	done | trace
	expect_chosen '([range(3) | [1, true], [2, false], [1, false], [2, true]])'
}

test_a_winner_whose_arguments_then_vary() {
	trace <<<$'launch k binary=1\nlaunch k binary=2\nlaunch k binary=3\nlaunch k binary=2 args=300 times=300'
	expect_chosen '[[1, false], [3, false], [2, true]]'
}

test_namesakes_in_steady_use_are_no_rivals() {
	for _ in {1..4}; do
		printf 'launch norm arg=4096 binary=1\nlaunch norm arg=128 binary=2\n'
	done | trace
	expect_chosen '[]'
}

test_ranges_by_path() {
	for repetition in 0 1; do
		trace $repetition <<-EOF
			launch k ns=1000
			push step
			push forward nn
			push layer
			launch k ns=2000 times=2
			pop
			pop
			launch k ns=8000
			pop
			push layer
			launch k
		EOF
	done
	expect_report '[.ranges[] | [.range, .domain, .depth, .launches, .total_us, .self_us]] == [
		["layer", null, 1, 2, 4, 4], ["step", null, 1, 6, 24, 16],
		["step/nn:forward", "nn", 2, 4, 8, 0], ["step/nn:forward/layer", null, 3, 4, 8, 8],
		[null, null, 0, 2, 2, 2]]' --by range
	expect_export 'map(select(.type == "launch"))[1].range == "step/nn:forward/layer" and
		(map(select(.type == "annotation") | [.action, .name, .domain])[1:4] == [
		["range_start", "forward", "nn"], ["range_start", "layer", null], ["range_end", "layer", null]])'
}

test_ranges_that_never_end_stop_nesting() {
	for _ in {1..100}; do
		printf 'push r\nlaunch k\n'
	done | trace
	expect_report '(.ranges | length) == 64 and .ranges[0].launches == 100 and
		.ranges[-1].launches == 37' --by range
}

test_replays_are_samples_and_never_launches() {
	trace <<-EOF
		fact mode bench
		fact cache clear
		fact card b
		fact card a
		fact card b
		fact cann_version 8.3.RC1
		replay floor role=2 ns=2000 flags=9
		push step
		replay often ns=10000 flags=9 times=4
		replay often ns=50000 flags=9
		replay often outcome=12
		bench often flags=8 snapshot=2 stop=1
		launch often outcome=14
		pop
		launch often outcome=15 times=99
		replay seldom ns=20000 flags=9 times=500
		bench seldom flags=8
		launch seldom outcome=14
	EOF
	expect_report '[.launches, .calls, .samples, .floor_us, .cards, .cann_version] ==
		[101, 103, 505, 2, ["a", "b"], "8.3.RC1"]'
	expect_report '.kernels[0] | [.launches, .samples, .cold_samples, .total_us, .cache] ==
		[100, 5, 5, 1000, "clear"] and .skipped == {replayed: 1, already_benched: 99} and
		[.warm_ups, .stop, .snapshot, .restored_bytes] == [8, "sample_budget", "arguments", 4096]'
	expect_report '[.ranges[] | [.range, .total_us]] == [["step", 10], [null, 1010]]' --by range
	expect_report '[.streams[].total_us] == [1020]' --by stream
	expect_export 'group_by(.type) | map({(.[0].type): length}) | add ==
		{annotation: 2, bench: 2, launch: 101, process: 1, replay: 507}'
	text
	expect_equal "$(grep -Eo '^(often|seldom)' text | xargs)" 'often seldom'
	expect_match text '^often .* 8 +sample_budget +arguments +4 KiB$'
	expect_match text '^Snapshot: for 1 row, only the memory that the arguments reach'
	expect_no_match text 'Not timed'
}

test_both_halves_count_their_launches_once() {
	trace <<-EOF
		fact mode bench
		fact cache both
		replay k ns=10000 times=3
		bench k
		replay k ns=30000 flags=9 times=2
		bench k flags=8 stop=2
		launch k outcome=14
		launch k outcome=15
		bench once stop=4 snapshot=0
		bench once stop=4 snapshot=0 flags=8
		launch once ns=40000 flags=9
	EOF
	expect_report '.launches == 3 and [.kernels[] | [.name, .cache, .launches, .samples, .total_us, .stop]] ==
		[["k", "keep", 2, 3, 20, "precise"], ["k", "clear", 2, 2, 60, "time_budget"],
		 ["once", "clear", 1, 1, 40, "not_drained"]] and .kernels[2].restored_bytes == null'
	expect_report '[.cases[] | [.launches, .total_us]] == [[3, 100]]' --by case
	text
	expect_match text '^k .* clear .* 60.0% '
	expect_match text 'Cold: 3 of 3 samples'
	expect_match text 'timed once in place: the program.s other work did not drain'
}

test_status_counts_only_samples_that_wanted_a_clear() {
	local script=$'fact mode bench\nfact cache both\nlaunch k outcome=14\nreplay k ns=1000\nreplay k ns=1000'
	local writer=(sh -c '"$0" "$NPUINJECT_OUTPUT"' "$BUILD/tests/traces/write_trace")
	expect_status 0 npuinject bench --cache both "${writer[@]}" <<<"$script flags=9"
	expect_status 3 npuinject bench --cache both "${writer[@]}" <<<"$script flags=8"
	expect_match err 'could not clear'
}

test_options_are_settled_for_the_mode() {
	local show=(sh -c 'echo "queue=$TASK_QUEUE_ENABLE"')
	unset TASK_QUEUE_ENABLE
	expect_status 2 npuinject time --cache both "${show[@]}"
	expect_match err "'both' needs bench"
	expect_status 3 npuinject time --warm-up 3 "${show[@]}"
	expect_match err 'warm-up has no effect in time'
	expect_match out 'queue=$'
	for mode in bench 'time --range r'; do
		# shellcheck disable=SC2086 # The mode has words.
		expect_status 3 npuinject $mode "${show[@]}"
		expect_match out 'queue=0'
		expect_match err 'set TASK_QUEUE_ENABLE=0'
	done
	TASK_QUEUE_ENABLE=2 expect_status 3 npuinject bench "${show[@]}"
	expect_match out 'queue=2'
	expect_no_match err TASK_QUEUE_ENABLE
}

test_markup_in_names_stays_text() {
	trace <<<$'fact simulated 1\nfact soc <b>*x*\ncase <a>&"|`x`\\|%0a%01%ff%ef%bf%bf\nlaunch ]]>@k'
	text --format markdown
	grep -F '| `]]>@k` | `` <a>&"\|`x`\x5c\|\n\x01\xff' text
	grep -F -- '- npuinject ran on a simulated \<b\>\*x\*: 1 launch' text
	text --format junit
	grep -F 'name="&lt;a&gt;&amp;&quot;|`x`\|\n\x01\xff\uffff"' text
	grep -F '<system-out>]]&gt;@k: 1 launch' text
	expect_match text '<testsuite name="npuinject \(simulated\)" tests="1"'
}

test_junit_without_cases_has_an_entry_per_kernel() {
	trace <<-EOF
		fact mode bench
		replay good ns=2000
		launch good outcome=14 times=2
		bench bad stop=3
		launch bad outcome=14
		launch left_out outcome=2
	EOF
	text --format junit
	expect_match text 'tests="3" failures="1" errors="0" skipped="1" time="0.000004000"'
	expect_match text '<testcase classname="npuinject.kernel" name="good" time="0.000004000">'
	expect_status 2 npuinject report run --format junit --top 1
}
