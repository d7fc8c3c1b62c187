# Programs that launch through aclnn: their rows show operators and shapes.
# shellcheck shell=bash source=shim.bash
. "$SOURCE/tests/scenarios/shim.bash"

LINKED=$PROGRAMS/operator_host
LOOKING=$PROGRAMS/looking_host

# expect_shapes PROGRAM...: it runs the flow twenty_shapes, and each row has its own, in both layouts.
expect_shapes() {
	local layout
	for layout in merged split; do
		NPUSIM_LAYOUT=$layout run record "$@"
		expect_equal "$(cat out)" 201600
		expect_record_equals_device
		expect_json report.json '.kernels | length == 22'
	done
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
	skip_when_emulated "Python is the host's"
	expect_shapes python3 -B "$SOURCE/tests/programs/python/twenty_shapes.py"
}
