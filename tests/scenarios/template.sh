# examples/template, copied away from the tree and used as its README says.
# shellcheck shell=bash

copy_template() {
	cp -r "$SOURCE/examples/template" "my kernel"
	cd "my kernel" || exit
	export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig MAKEFLAGS=''
	unset ARCH RUNS
}

# edit FILE SED_SCRIPT: its time is set, since the file system's clock may be coarser than a build.
edit() {
	cp "$SOURCE/examples/template/$1" .
	sed -i "$2" "$1"
	! cmp -s "$1" "$SOURCE/examples/template/$1" || fail "$2 changed nothing"
	touch -d '1 hour ago' build/sim/*
}

test_the_gate_passes_until_the_kernel_is_slower() {
	skip_when_emulated "it builds a program"
	skip_under thread "it builds a program that lacks the runtime"
	copy_template
	expect_status 0 make baseline
	expect_json baseline-sim.json '.mode == "bench" and [.kernels[].name] == ["relu"]'
	expect_status 0 make compare

	edit kernel.c '/npu_work_ns/s/4/3/'
	expect_status 2 make compare
	expect_match out 'relu .* slower'
	expect_match err 'compare\] Error 1$'

	expect_status 0 make baseline
	expect_status 0 make compare
}

test_fewer_blocks_are_a_slowdown_of_the_same_kernel() {
	skip_when_emulated "it builds a program"
	skip_under thread "it builds a program that lacks the runtime"
	copy_template
	expect_status 0 make baseline
	edit main.c 's/BLOCKS = 8/BLOCKS = 4/'
	expect_status 2 make compare
	expect_match out 'relu .* slower'
}

test_a_wrong_kernel_neither_passes_nor_replaces_the_baseline() {
	skip_when_emulated "it builds a program"
	skip_under thread "it builds a program that lacks the runtime"
	copy_template
	expect_status 2 make compare
	expect_match err 'there is no baseline-sim.json; run .make baseline. first'
	expect_status 0 make baseline
	cp baseline-sim.json kept.json

	edit kernel.c '/tile\[i\] =/s/> 0/> 1/'
	for target in run compare baseline; do
		expect_status 2 make $target
		expect_match err 'element 101 is wrong: 1 gave 0'
	done
	cmp baseline-sim.json kept.json
}

test_its_kernel_has_the_right_types_for_a_device() {
	copy_template
	mkdir tools
	cp "$SOURCE/tests/kernels/bisheng" tools/bisheng
	cp "$SOURCE/tests/kernels/bisheng" tools/ld.lld
	PATH=$PWD/tools:$PATH expect_status 0 make ARCH=dav-c220-vec build/dav-c220-vec/kernel.o
	expect_equal "$(cat build/dav-c220-vec/kernel.o)" dav-c220-vec
}
