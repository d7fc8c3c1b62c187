# npuinject-cc and build-kernels. CANN's tools are stood in for by tests/kernels/bisheng.
# shellcheck shell=bash

# stand_in FOLDER
stand_in() {
	command -v c++ >/dev/null || skip "needs a C++ compiler"
	mkdir -p "$1"
	cp "$SOURCE/tests/kernels/bisheng" "$1/bisheng"
	cp "$SOURCE/tests/kernels/bisheng" "$1/ld.lld"
}

no_real_compiler() {
	! command -v bisheng >/dev/null || skip "a real bisheng is on PATH"
}

# write_kernel STATEMENTS
write_kernel() {
	printf '#include <npuinject/kernel.h>\nNPU_KERNEL void k(NPU_GM uint64_t *x) { %s }\n' "$1" >k.c
}

test_the_installed_simulator_kernels_have_their_parameters() {
	npuinject inspect --format json "$PREFIX/lib/npuinject/kernels/sim/l2_sweep.o" >sweep
	expect_json sweep '[.kernels[] | [.name, .parameters]] == [["npuinject_l2_sweep", 2]]'
	npuinject inspect --format json "$PREFIX/lib/npuinject/kernels/sim/empty.o" >empty
	expect_json empty '[.kernels[] | [.name, .parameters]] == [["npuinject_empty", 1]]'
}

test_a_moved_tree_builds_with_the_users_compiler_and_options() {
	cp -a "$PREFIX" "moved tree"
	ln -s "moved tree/bin/npuinject-cc" link
	write_kernel 'npu_store_u64(x, VALUE);'
	CC="${CC:-cc} -Dk=renamed" ./link --arch=sim -DVALUE=1 -Wall k.c -o "k 1.o"
	npuinject inspect --format json "k 1.o" >out
	expect_json out '[.kernels[].name] == ["renamed"]'
}

test_the_device_command_lines_are_the_vendors() {
	stand_in tools
	write_kernel 'npu_store_u64(x, 1);'
	PATH=$PWD/tools:$PATH npuinject-cc --arch dav-m200 k.c -o k.o
	expect_equal "$(sed 's|\./\.npuinject-cc\.[^/]*/||g' commands)" "$PWD/tools/bisheng -c -xcce \
-std=c++17 -O2 --cce-aicore-only --cce-aicore-arch=dav-m200 --cce-auto-sync=on \
-mllvm -cce-aicore-function-stack-size=16000 -mllvm -cce-aicore-record-overflow=false \
-I $PREFIX/bin/../include k.c -o compiled.o
$PWD/tools/ld.lld -m aicorelinux -Ttext=0 compiled.o -static -o linked.o"
	expect_equal "$(cat k.o)" dav-m200
}

test_canns_linker_is_preferred_to_the_systems() {
	no_real_compiler
	stand_in cann/compiler/ccec_compiler/bin
	stand_in system
	rm system/bisheng
	write_kernel 'npu_store_u64(x, 1);'
	ASCEND_HOME_PATH=$PWD/cann PATH=$PWD/system:$PATH npuinject-cc --arch dav-c220-vec k.c -o k.o
	expect_match commands 'ccec_compiler/bin/ld.lld '
}

test_each_core_has_what_it_can_do_and_no_more() {
	stand_in tools
	PATH=$PWD/tools:$PATH
	while read -r arch buffer clock; do
		write_kernel 'npu_dma_in(npu_local(0), x, 32); npu_dma_out(x, npu_local(0), 32);'
		expect_status "$buffer" npuinject-cc --arch "$arch" k.c -o k.o
		write_kernel 'npu_store_u64(x, npu_clock()); npu_flush();'
		expect_status "$clock" npuinject-cc --arch "$arch" k.c -o k.o
	done <<-END
		dav-c220-cube 1 0
		dav-c220-vec 0 0
		dav-m200 0 1
		dav-c310-cube 1 0
		dav-c310-vec 0 0
	END
}

test_a_failed_build_keeps_the_old_object() {
	write_kernel 'not C'
	echo old >k.o
	expect_status 1 npuinject-cc --arch sim k.c -o k.o
	expect_equal "$(cat k.o)" old
	expect_equal "$(find . -name '.npuinject*')" ""
}

test_bad_usage_is_named() {
	write_kernel ''
	while IFS='|' read -r arguments message; do
		read -ra arguments <<<"$arguments"
		expect_status 2 npuinject-cc "${arguments[@]}"
		expect_match err "$message"
	done <<-END
		k.c -o k.o|usage
		k.c -o k.o --arch|--arch needs a value
		--arch dav k.c -o k.o|cannot be 'dav'; it takes sim dav-c220-cube
		--arch sim gone.c -o k.o|cannot read gone.c
		--arch sim k.c k.c -o k.o|one source at a time
		--arch sim k.c -o ./k.c|is the source
		--arch sim k.c -o .|not a regular file
		--arch sim k.c -o gone/k.o|cannot write gone/k.o
		--arch sim --fast k.c -o k.o|unknown option '--fast'
	END
}

test_build_kernels_fills_the_tree() {
	stand_in tools
	cp -a "$PREFIX" tree
	PATH=$PWD/tools:$PATH expect_status 0 tree/bin/npuinject build-kernels
	expect_equal "$(cd tree/lib/npuinject/kernels && LC_ALL=C grep -r '' dav-* | LC_ALL=C sort)" \
		"dav-c220-cube/l2_sweep.o:dav-c220-cube
dav-c220-vec/empty.o:dav-c220-vec
dav-c220-vec/guard.o:dav-c220-vec
dav-c220-vec/probe.o:dav-c220-vec
dav-c220-vec/scan.o:dav-c220-vec
dav-c220-vec/stamp.o:dav-c220-vec
dav-c310-cube/l2_sweep.o:dav-c310-cube
dav-c310-vec/empty.o:dav-c310-vec
dav-c310-vec/guard.o:dav-c310-vec
dav-c310-vec/probe.o:dav-c310-vec
dav-c310-vec/scan.o:dav-c310-vec
dav-c310-vec/stamp.o:dav-c310-vec
dav-m200/empty.o:dav-m200
dav-m200/guard.o:dav-m200
dav-m200/l2_sweep.o:dav-m200
dav-m200/probe.o:dav-m200
dav-m200/scan.o:dav-m200"
}

test_an_older_compiler_builds_what_it_knows() {
	stand_in tools
	UNKNOWN_ARCH=dav-c310 PATH=$PWD/tools:$PATH expect_status 0 npuinject build-kernels -o mine
	expect_match err 'warning: dav-c310-cube/l2_sweep.o was not built'
	expect_equal "$(echo mine/*)" "mine/dav-c220-cube mine/dav-c220-vec mine/dav-m200 mine/sim"
}

test_build_kernels_says_what_it_lacks() {
	no_real_compiler
	expect_status 2 npuinject build-kernels -o mine
	expect_equal "$(grep -c 'cannot find bisheng' err)" 1
	expect_match err 'no device kernel was built'
	expect_status 2 npuinject build-kernels -o err/mine
	expect_match err 'cannot write to err/mine: Not a directory'
}
