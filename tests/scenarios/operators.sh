# Programs that launch through aclnn: their rows show operators and shapes.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The variables are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

LINKED=$PROGRAMS/operator_host
LOOKING=$PROGRAMS/looking_host

# The operator, shapes and launches of each row that the flow twenty_shapes should give.
wanted_rows() {
	local rows shape
	{
		for rows in {1..10} 12 14 15 16 18 20 21 24 28 30; do
			shape=$rows,$((5040 / rows))
			echo "Add $shape;$shape;$shape 2"
		done
		echo "MemSet 1 1"
		echo "ReduceSum 5040;1 1"
	} | sort
}

# expect_shapes PROGRAM...: it runs that flow, and gives those rows in both layouts.
expect_shapes() {
	local layout
	for layout in merged split; do
		NPUSIM_LAYOUT=$layout run record "$@"
		expect_equal "$(cat out)" 201600
		expect_record_equals_device
		expect_equal "$(jq -r '.kernels[] | "\(.op) \(.shapes) \(.launches)"' report.json | sort)" \
			"$(wanted_rows)"
		expect_json report.json 'all(.kernels[].types; test("^int32(;int32)*$"))'
	done
}

test_kernels_are_selected_by_the_operator_that_reports_show() {
	run bench --exclude Add --max-samples 1 "$BUILD/examples/operators/operators"
	expect_json report.json '[.kernels[] | [.op == "Add", .samples == 0]] | unique == [[false, false], [true, true]]'
}

test_linked() {
	expect_shapes "$LINKED" twenty_shapes
}

test_by_a_handle_on_libopapi_from_a_queue_thread() {
	expect_shapes "$LOOKING" handle libopapi.so thread twenty_shapes
}

test_by_default_scope_first() {
	expect_shapes "$LOOKING" handle libopapi.so default twenty_shapes
}

test_in_a_local_plugin() {
	expect_shapes "$LOOKING" plugin "$PROGRAMS/operator_plugin.so" twenty_shapes
}

test_python_ctypes() {
	skip_under thread "Python lacks its runtime"
	skip_when_emulated "Python is the host's"
	expect_shapes python3 -B "$SOURCE/tests/programs/python/twenty_shapes.py"
}

test_a_person_can_tell_the_rows_apart() {
	run time "$LINKED" twenty_shapes
	# Apart from the address of the tiling data, the device saw one argument block.
	expect_equal "$(device_kernels 'select(.kernel | startswith("Add")) | .args[:64] + .args[80:]' |
		sort -u | wc -l)" 1
	npuinject report run >text
	for report in err text; do
		expect_equal "$(awk '$3 == "int32" { print $1, $2, $5 }' $report | sort)" "$(wanted_rows)"
		expect_no_match $report high_performance
	done
}

test_by_op_totals_what_the_device_ran() {
	run time "$LINKED" twenty_shapes
	npuinject report run --by op --format json >ops.json
	expect_equal "$(jq -r '.ops[] | .op, .rows, .launches' ops.json | xargs)" \
		"Add 20 40 MemSet 1 1 ReduceSum 1 1"
	# A sample also spans the record of its stop event, which takes 200 ns.
	expect_json ops.json 'all(.ops[]; .op as $op | .total_us * 1000 | round ==
		([$log[] | select(.kernel // "" | startswith($op + "_")) | .end_ns - .start_ns + 200] | add))' \
		--slurpfile log device.log
	expect_status 0 npuinject report run --by op
	expect_match out '^Add +20 +40 '
}

# Add works in place, and ReduceSum adds into what MemSet left.
test_bench_replays_each_kernel_of_the_example_and_keeps_its_results() {
	"$BUILD/examples/operators/operators" >without
	run bench "$BUILD/examples/operators/operators"
	cmp without out
	expect_json report.json '.kernels | length == 16 and all(.launches == 5 and .samples > 5)'
	expect_equal "$(jq -r '.kernels[] | select(.op == "ReduceSum") | .shapes' report.json | sort -n | xargs)" \
		"1,4096;1 8,2048;8 64,1024;64 100,77;100"
}
