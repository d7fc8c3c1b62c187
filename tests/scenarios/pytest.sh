# The plugin, in the system's pytest, on the tests of tests/programs/python.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The variables are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

PYTEST=(/usr/bin/python3 -B -m pytest -q)
SHORT='test_tuned.py::test_count[short]'
LONG='test_tuned.py::test_count[<long> & slow]'

# The second candidate is the fastest for a short input, and the third for a long one.
prepare() {
	skip_when_emulated "Python is the host's"
	skip_under thread "Python lacks its runtime"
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

# junit_names FILE: as an XML parser reads them.
junit_names() {
	/usr/bin/python3 - "$1" <<-'END'
		import sys
		from xml.etree import ElementTree
		for name in sorted(case.get("name") for case in ElementTree.parse(sys.argv[1]).iter("testcase")):
		    print(name)
	END
}

# expect_case NAME WORK_US CHOSEN_US: the work of its seven launches, and of the best candidate.
# Each sample also includes the launch's own cost, of under 3 us.
expect_case() {
	expect_json cases.json '.cases | map(select(.case == $case)) | length == 1 and
		(.[0] | .launches == 7 and (.total_us - $work | . > 0 and . < 7 * 3))' \
		--arg case "$1" --argjson work "$2"
	expect_json report.json '.kernels | map(select(.case == $case)) |
		(map(.binary) | unique | length == 4) and all(.name == "count_up") and
		(map([.chosen, .launches]) | sort == [[false, 1], [false, 1], [false, 1], [true, 4]]) and
		(.[] | select(.chosen) | .median_us - $work | . > 0 and . < 3)' \
		--arg case "$1" --argjson work "$3"
}

test_each_test_has_a_total_and_its_chosen_candidate() {
	prepare
	run time "${PYTEST[@]}" -p npuinject_pytest
	expect_match out '^3 passed, 1 xfailed in'
	npuinject report run --by case --format json >cases.json
	expect_case "$SHORT" 74.4 3.6
	expect_case "$LONG" 931.2 45.6
	# The one launch outside any case is the fixture's.
	expect_json cases.json '.cases | map(select(.launches != 7) | [.case, .launches]) | sort ==
		[[null, 1], ["test_tuned.py::test_that_fails", 1]]'

	binary=$(jq -r --arg case "$SHORT" '.kernels[] | select(.chosen and .case == $case) | .binary' report.json)
	expect_status 0 npuinject report run --by case
	expect_match out "^test_tuned.py::test_count\[short\] .* count_up binary=${binary:0:8}\$"

	npuinject report run --format junit >junit.xml
	expect_equal "$(junit_names junit.xml)" \
		"$(printf '%s\n' "(no case)" "$LONG" "$SHORT" test_tuned.py::test_that_fails)"
}

test_the_gate_judges_each_test_by_its_chosen_candidate() {
	prepare
	run bench "${PYTEST[@]}" -p npuinject_pytest
	# pytest swallowed it, so the summary says it.
	expect_equal "$(grep -c "its timings include ours" err)" 1
	mv report.json baseline.json
	# The third is slower, and only the long test uses it. Nothing uses the fourth.
	build_candidate 3 16 30000
	build_candidate 4 2 90000
	run bench "${PYTEST[@]}" -p npuinject_pytest --capture=sys
	expect_equal "$(grep -c "its timings include ours" err)" 1

	expect_status 1 npuinject compare baseline.json run --format json
	expect_json out '.kernels | map(select(.verdict != "same") | [.case, .verdict, .new_us - .base_us]) ==
		[[$long, "slower", 10]]' --arg long "$LONG"
	expect_status 1 npuinject compare baseline.json run --format junit
	expect_equal "$(junit_names out | grep ::)" "$(printf '%s\n' "$LONG" "$SHORT" test_tuned.py::test_that_fails)"
}

test_a_case_ends_with_its_test_even_one_that_fails() {
	prepare
	cat >>test_tuned.py <<-'END'
		@pytest.fixture(autouse=True)
		def tidy_up(candidates):
		    yield
		    time_of(candidates[0], 0)
	END
	run record "${PYTEST[@]}" -p npuinject_pytest -k test_that_fails
	expect_json report.json '.kernels | map([.case, .launches]) | sort ==
		[[null, 2], ["test_tuned.py::test_that_fails", 1]]'
}

test_it_is_off_unless_asked_for() {
	prepare
	run record "${PYTEST[@]}"
	expect_json report.json '.launches == 16 and all(.kernels[]; .case == null)'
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
