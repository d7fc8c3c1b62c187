# npuinject doctor, on a simulator that is sound and on ones with one property broken.
# shellcheck shell=bash

unset ASCEND_HOME_PATH MSOPPROF_EXE_PATH

# A small chip, since probes read all of L2 several times.
SMALL=Ascend950PR_950z

# examine STATUS [OPTION...]: leaves the JSON in out.
examine() {
	expect_status "$1" npuinject doctor --sim=$SMALL --format json "${@:2}"
}

# expect_verdict VERDICT NAME...: exactly these probes gave it.
expect_verdict() {
	expect_equal "$(jq -r --arg it "$1" '[.probes[] | select(.verdict == $it).name] | join(" ")' out)" "${*:2}"
	expect_json out 'all(.probes[]; (.detail | length > 0) and (.verdict != "fail" or .remedy != null))'
}

# expect_detail NAME REGEX
expect_detail() {
	jq -r ".probes[] | select(.name == \"$1\") | .detail, .remedy, .output[]" out >detail
	expect_match detail "$2"
}

install_cann_tools() {
	command -v c++ >/dev/null || skip "needs a C++ compiler"
	mkdir -p cann/bin cann/tools/msopprof/lib64
	cp "$SOURCE/tests/kernels/bisheng" cann/bin/bisheng
	cp "$SOURCE/tests/kernels/bisheng" cann/bin/ld.lld
	cp "$BUILD/tests/programs/vendor_kernels.o" cann/tools/msopprof/lib64/dfx_kernel_dav-c310-cube.o
	export ASCEND_HOME_PATH=$PWD/cann
}

test_a_sound_device_passes_every_probe() {
	install_cann_tools
	examine 0
	expect_verdict pass runtime chip compiler kernels hold floor clear-{own,vendor,runtime} guards \
		stamps mailbox-{host,device}
	expect_json out ".simulated and .found.soc == \"$SMALL\" and .found.layout == \"merged\""
	expect_detail mailbox-host '^all 160 calls from 8 cores'
	expect_detail guards 'by our kernel'
}

test_the_text_has_a_line_for_each_probe_and_its_remedy() {
	! command -v bisheng >/dev/null || skip "a real bisheng is on PATH"
	NPUSIM_LAYOUT='split' expect_status 0 npuinject doctor --sim
	expect_match out '^runtime +pass +the simulator, split layout$'
	expect_match out '^chip +pass +device 0 is an Ascend910B1, with 24 cube cores and 192 MiB of L2$'
	expect_match out '^compiler +not available +found no bisheng'
	expect_match out "^ +CANN's toolkit has it"
	expect_equal "$(grep -c ' pass ' out)" 11
	expect_match out 'This was the simulator'
}

test_what_a_chip_lacks_is_no_fault() {
	expect_status 0 npuinject doctor --sim=Ascend310P3 --format json --probe 'kernels,stamps,mail*'
	expect_verdict 'not available' stamps mailbox-host
	expect_status 0 npuinject doctor --sim=Ascend310B1 --format json --probe 'kernels,guards'
	expect_detail kernels 'no kernels for an Ascend310B1'
	expect_detail guards 'by copies'
}

test_without_cann_it_points_to_the_simulator() {
	! ldconfig -p 2>/dev/null | grep -q libascendcl || skip "CANN is installed"
	LD_LIBRARY_PATH='' expect_status 1 npuinject doctor
	expect_match out '^runtime +fail +found no CANN'
	expect_match out 'add --sim'
	LD_LIBRARY_PATH='' expect_status 1 npuinject doctor --format json
	expect_json out '(.simulated | not) and all(.probes[1:][]; .detail == "it needs the runtime")'
}

test_the_version_is_the_installs() {
	mkdir -p cann/share/info/runtime
	cp -r "$PREFIX/lib/npuinject/sim" cann/lib64
	echo Version=9.1.0 >cann/share/info/runtime/version.info
	LD_LIBRARY_PATH=$PWD/cann/lib64 expect_status 0 npuinject doctor --format json --probe chip
	expect_json out '.simulated and .found.cann_version == "9.1.0"'
}

test_a_device_that_cannot_be_opened() {
	examine 1 --device 9
	expect_verdict fail chip
	expect_detail chip 'cannot open device 9'
}

test_a_compiler_that_does_not_know_the_chip() {
	install_cann_tools
	UNKNOWN_ARCH=dav-c310 examine 1 --probe compiler
	expect_detail compiler 'unknown architecture dav-c310-vec'
}

test_kernels_that_are_missing_or_bad() {
	cp -r "$PREFIX/lib/npuinject/kernels" mine
	rm mine/sim/{l2_sweep,stamp}.o
	examine 0 --kernel-dir mine --probe 'kernels,clear-own,clear-runtime,stamps'
	expect_verdict 'not available' kernels clear-own stamps
	expect_detail kernels 'not built: l2_sweep.o stamp.o'
	echo damaged >mine/sim/empty.o
	examine 1 --kernel-dir mine --probe kernels
	expect_detail kernels 'empty.o does not load'
}

test_a_clear_that_leaves_l2_warm() {
	install_cann_tools
	NPUSIM_BREAK=l2 examine 1 --probe 'clear*,floor'
	expect_verdict fail clear-{own,vendor,runtime}
}

test_a_hold_that_does_not_hold() {
	NPUSIM_BREAK=notify examine 1 --probe 'hold,floor'
	expect_verdict fail hold
	expect_detail hold --no-hold
}

test_a_floor_that_wanders() {
	NPUSIM_NOISE=100 examine 1 --probe 'hold,floor'
	expect_verdict fail floor
	NPUSIM_NOISE=10 examine 0 --probe floor
}

test_stores_that_never_arrive() {
	NPUSIM_BREAK=write-back examine 1 --probe 'floor,guards,stamps'
	expect_verdict fail guards stamps
}

test_a_guard_kernel_that_sees_nothing() {
	skip_when_emulated "it compiles a kernel"
	cp -r "$PREFIX/lib/npuinject/kernels" mine
	sed '/^\t\tsearch(/d' mine/src/guard.c >blind.c
	npuinject-cc --arch sim blind.c -o mine/sim/guard.o
	examine 1 --kernel-dir mine --probe guards
	expect_detail guards 'a store into a guard is not seen'
}

test_a_clock_at_another_rate() {
	NPUSIM_BREAK=clock examine 1 --probe 'floor,stamps'
	expect_verdict fail stamps
}

test_a_mapping_that_is_not_coherent() {
	NPUSIM_BREAK=mapping examine 1 --probe 'mailbox*'
	expect_verdict fail mailbox-host
	expect_detail mailbox-host 'Use --mailbox device'
}

test_a_cache_that_never_forgets() {
	NPUSIM_BREAK=invalidate examine 1 --probe mailbox-device
	expect_verdict fail mailbox-device
}

test_a_call_that_fails_is_named() {
	NPUSIM_FAIL=aclrtEventElapsedTime examine 1 --probe 'floor,guards'
	expect_verdict fail floor
	expect_detail floor 'cann_elapsed_ms failed with error 507000'
}

test_a_probe_that_hangs_or_crashes_fails_alone() {
	skip_under thread "it crashes a probe on purpose"
	skip_when_emulated "it compiles a kernel"
	cp -a "$PREFIX" tree
	printf '#include <npuinject/kernel.h>\nNPU_KERNEL void npuinject_empty(void) { for (;;) npusim_pause(); }\n' >k.c
	npuinject-cc --arch sim k.c -o tree/lib/npuinject/kernels/sim/empty.o
	# shellcheck disable=SC2016 # For the script.
	printf '#!/bin/sh\nkill -SEGV $PPID\n' >tree/bin/npuinject-cc
	ulimit -c 0
	expect_status 1 tree/bin/npuinject doctor --sim=$SMALL --format json --time-limit 4 \
		--probe compiler,floor,guards
	expect_verdict fail compiler floor
	expect_detail compiler 'killed: Segmentation fault'
	expect_detail floor 'did not end within 4 s'
}

test_bad_usage_is_named() {
	expect_status 2 npuinject doctor --sim --probe nothing
	expect_match err "'nothing' matches none of runtime chip"
	expect_status 2 npuinject doctor --sim=Ascend1
}
