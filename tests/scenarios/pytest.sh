# The plugin, in the system's pytest, on the tests of tests/programs/python.
# shellcheck shell=bash source=shim.bash
. "$SOURCE/tests/scenarios/shim.bash"

PYTEST=(/usr/bin/python3 -B -m pytest -q)

# The second candidate is the fastest for a short input, and the third for a long one.
prepare() {
	skip_when_emulated "Python is the host's"
	/usr/bin/python3 -c 'import pytest' 2>/dev/null || skip "python3-pytest is not installed"
	cp "$SOURCE"/tests/programs/python/{binding,test_tuned}.py .
	mkdir candidates
	build_candidate 1 1 0
	build_candidate 2 4 2000
	build_candidate 3 16 20000
	build_candidate 4 2 30000
}

# build_candidate NUMBER STEP OVERHEAD_NS
build_candidate() {
	npuinject-cc --arch sim -DSTEP="$2" -DOVERHEAD_NS="$3" \
		"$SOURCE/tests/programs/python/candidate.c" -o "candidates/$1.o"
}

test_it_is_harmless_without_the_shim() {
	prepare
	expect_status 0 bare PYTHONPATH="$PREFIX/lib/npuinject/python" "${PYTEST[@]}" -p npuinject_pytest
	expect_match out '^3 passed, 1 xfailed in'
	expect_equal "$(cat err)" ""
}

test_the_command_keeps_the_programs_own_python_path_first() {
	PYTHONPATH=mine:yours expect_status 0 npuinject record --sim -o run printenv PYTHONPATH
	expect_equal "$(cat out)" "mine:yours:$(realpath "$PREFIX/lib/npuinject/python")"
}
