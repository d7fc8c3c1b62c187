# The simulator as it is installed: its libraries, its variables, and the hosts that load it.
# shellcheck shell=bash

libraries=$PREFIX/lib/npuinject
kernels=$BUILD/tests/sim/kernels.bin

# build SOURCE [FLAG...]: makes ./program with the flags of the tree that $tree names.
build() {
	local flags
	skip_when_emulated "it builds a program"
	skip_under thread "it builds a program that lacks the runtime"
	read -ra flags < <(PKG_CONFIG_PATH=${tree:-$PREFIX}/lib/pkgconfig \
		pkg-config --cflags --libs npuinject-sim)
	${compiler:-$CC} -Wall -Wextra -Werror "$@" -o program "${flags[@]}"
}

exports() {
	readelf -W --dyn-syms "$1" | awk '$5 == "GLOBAL" && $7 != "UND" { print $8 }' | sort
}

rows() {
	sed -nE 's/^(ENTRY\([^,]*, |PROCEDURE\()('"$1"'[A-Za-z0-9_]*),.*/\2/p' \
		"$SOURCE/src/cann/entry_points.def" "$SOURCE/src/sim/unwrapped.def"
}

test_each_library_exports_its_rows_and_nothing_else() {
	skip_under address "it adds symbols of its own"
	local acl impl rt layout
	acl=$(rows acl | sort)
	impl=$(rows acl | sed 's/$/Impl/' | sort)
	rt=$(rows rt && printf '%s\n' npusim_marker npusim_admit)
	for layout in sim sim-split; do
		expect_equal "$(exports "$libraries/$layout/libacl_rt.so")" "$acl"
		expect_equal "$(exports "$libraries/$layout/libascendcl.so")" "$acl"
	done
	expect_equal "$(exports "$libraries/sim/libruntime.so")" "$(sort <<<"$rt"$'\n'"$impl")"
	expect_equal "$(exports "$libraries/sim-split/libruntime.so")" "$(sort <<<"$rt")"
	expect_equal "$(exports "$libraries/sim-split/libacl_rt_impl.so")" "$impl"
}

test_c_and_cxx_build_against_a_moved_tree() {
	local tree=$PWD/moved
	mkdir moved
	cp -r "$PREFIX/lib" moved
	build "$SOURCE/tests/sim/program.c"
	expect_equal "$(./program "$kernels")" "Ascend910B1 42"
	ldd program >out
	expect_match out "/moved/.*/libruntime.so"

	command -v c++ >/dev/null || skip "needs a C++ compiler"
	compiler=c++ build -x c++ "$SOURCE/tests/sim/program.c"
	expect_equal "$(./program "$kernels")" "Ascend910B1 42"
}

test_a_preload_sees_inner_calls_in_the_split_layout_only() {
	build "$SOURCE/tests/sim/program.c"
	echo 'int rtSetDevice(int id) { return 1234 + id; }' | $CC -shared -fPIC -x c - -o spy.so
	LD_PRELOAD=./spy.so expect_status 0 ./program "$kernels"
	LD_LIBRARY_PATH=$libraries/sim-split expect_status 0 ./program "$kernels"
	LD_LIBRARY_PATH=$libraries/sim-split LD_PRELOAD=./spy.so expect_status 1 ./program "$kernels"
	expect_match err "error 1234"
}

test_runs_repeat() {
	build "$SOURCE/tests/sim/program.c"
	timeline() {
		NPUSIM_NOISE=10 NPUSIM_SEED=$1 NPUSIM_LOG=$2.%p ./program "$kernels" 5000 >/dev/null
		jq -c 'del(.tid)' "$2".[0-9]* >"$2"
	}
	timeline 1 first
	timeline 1 again
	timeline 2 other
	expect_equal "$(wc -l <first)" 5000
	cmp first again
	! cmp -s first other || fail "the seed changes nothing"
}

test_a_bad_variable_is_named() {
	local setting
	build "$SOURCE/tests/sim/program.c"
	for setting in SOC=Ascend1 DEVICES=65 MEMORY=-1 LAUNCH_US=1.5 NOISE=x SEED=1e9 FAIL=aclrtFre \
		FAIL=aclrtFree:0 FAIL=aclrtFree:1:x LOG=missing/log; do
		expect_status 1 env "NPUSIM_$setting" ./program "$kernels"
		expect_match err "^npuinject: simulator: NPUSIM_${setting%=*}.*${setting#*=}"
		expect_equal "$(wc -l <err)" 2
	done
	NPUSIM_DEVICES=0 expect_status 1 ./program "$kernels"
	expect_match err "error 107001"
}

test_a_kernel_cannot_call_the_c_library() {
	build "$SOURCE/tests/sim/program.c"
	echo 'int puts(const char *); void store(void) { puts(""); }' |
		$CC -shared -fPIC -nostdlib -x c - -o bad.o
	expect_status 1 ./program bad.o
	expect_match err "uses puts"
}

test_a_file_size_limit_is_an_error_not_a_signal() {
	build "$SOURCE/tests/sim/program.c"
	ulimit -f 8
	expect_status 1 ./program "$kernels"
	expect_match err "ulimit -f"
}

test_says_once_what_it_does_not_model_and_ends_like_the_real_runtime() {
	cat >late.c <<-'END'
		#include <dlfcn.h>
		#include <stdio.h>
		#include <stdlib.h>
		static int (*synchronize)(void);
		static void report(void) { printf("%d ", synchronize()); }
		static int call(void *library, const char *name)
		{
			return ((int (*)(long))dlsym(library, name))(0);
		}
		int main(int argc, char **argv)
		{
			void *library;
			atexit(report);
			library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
			synchronize = (int (*)(void))dlsym(library, "aclrtSynchronizeDevice");
			atexit(report);
			call(library, "aclrtSetGroup");
			printf("%d ", call(library, "aclrtSetGroup"));
			return call(library, "aclrtSetDevice");
		}
	END
	build late.c -ldl -Wl,--as-needed
	expect_status 0 ./program "$libraries/sim/libascendcl.so"
	expect_equal "$(cat out)" "207000 0 507000 "
	expect_equal "$(cat err)" "npuinject: simulator: aclrtSetGroup is not modelled"
}

test_runs_under_address_sanitizer() {
	echo 'int main(void) { return 0; }' | $CC -fsanitize=address -x c - -o probe 2>/dev/null ||
		skip "needs ASan"
	build "$SOURCE/tests/sim/program.c" -fsanitize=address
	expect_equal "$(./program "$kernels" 100)" "Ascend910B1 42"
}

test_runs_under_jemalloc() {
	build "$SOURCE/tests/sim/program.c"
	[ -z "$(LD_PRELOAD=libjemalloc.so.2 env true 2>&1)" ] || skip "needs jemalloc"
	expect_equal "$(LD_PRELOAD=libjemalloc.so.2 ./program "$kernels" 100)" "Ascend910B1 42"
}

test_runs_in_python() {
	command -v python3 >/dev/null || skip "needs Python"
	build "$SOURCE/tests/sim/program.c" -shared -fPIC
	expect_status 0 python3 -c 'import ctypes, os, sys
argv = (ctypes.c_char_p * 2)(b"", os.fsencode(sys.argv[1]))
sys.exit(ctypes.CDLL("./program").main(2, argv))' "$kernels"
	expect_equal "$(cat out)" "Ascend910B1 42"
}

test_the_chip_table_agrees_with_the_reference() {
	local reference=$SOURCE/../shared/reference/soc.tsv
	[ -f "$reference" ] || skip "no reference table"
	expect_equal "$(awk -F '[(", )]+' '/^SOC/ { print $2, $3, $4, $5 * 1048576, $6, $7 }' \
		"$SOURCE/src/cann/socs.def" | sort)" "$(tail -n +2 "$reference" | tr '\t' ' ' | sort)"
}

test_pkg_config_finds_our_own_header_in_a_moved_tree() {
	cp -a "$PREFIX" moved
	printf '#include <npuinject/npuinject.h>\nint main(void) { return 0; }\n' >app.c
	tree=$PWD/moved build app.c -MD -MF headers
	expect_match headers '/moved/.*/npuinject/npuinject.h'
}
