# What the scenarios of the shim share.
# shellcheck shell=bash disable=SC2034 # The scenarios use these.

PROGRAMS=$BUILD/tests/programs
APP=$PROGRAMS/acl_app
SHIM=$PREFIX/lib/libnpuinject.so
SIM=$PREFIX/lib/npuinject/sim
export TEST_KERNELS=$PROGRAMS/kernels.o NPUSIM_LOG=$PWD/device.log

# run MODE [OPTION...] PROGRAM...: must succeed. Leaves the run in ./run and its report in report.json.
run() {
	expect_status 0 npuinject "$1" --sim -o run --overwrite "${@:2}"
	npuinject report run --format json >report.json
}

# bare [VARIABLE=VALUE...] PROGRAM...: on the simulator, without the command.
bare() {
	env LD_LIBRARY_PATH="$SIM" "$@"
}

# preloaded [VARIABLE=VALUE...] PROGRAM...
preloaded() {
	bare LD_PRELOAD="$SHIM" NPUINJECT_OUTPUT=run "$@"
}

# records FILTER: applies the jq filter to each record of the run.
records() {
	npuinject export run --format jsonl | jq -c "$1"
}

# launches FILTER: the same for the program's own launches.
launches() {
	records "select(.type == \"launch\" and (.injected | not)) | $1"
}

# device_kernels FILTER: the same for the kernels that the simulator ran.
device_kernels() {
	jq -c "select(.type == \"kernel\") | $1" device.log
}

# Launch for launch, ours included, and in each thread's order.
expect_record_equals_device() {
	local fields='[.tid, .device, .stream, .kernel, .tiling_key // 0, .blocks]'
	local recorded ran
	recorded=$(records "select(.type == \"launch\" and .result == 0) | $fields" | sort -s -t, -k1,3)
	ran=$(device_kernels "$fields" | sort -s -t, -k1,3)
	[ -n "$ran" ] || fail "the device ran no kernel"
	expect_equal "$recorded" "$ran"
}

# expect_row NAME FILTER: the filter holds for the one row of that kernel; $floor is the floor.
expect_row() {
	expect_json report.json ".floor_us as \$floor | [.kernels[] | select(.name == \"$1\")] |
		length == 1 and (.[0] | $2)"
}
