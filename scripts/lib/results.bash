# Runs the tests of a configured build, and counts. Needs build.bash.
# shellcheck shell=bash

# summarize MAKE_STATUS RESULT_FILE...: prints the totals of automake's .trs files as one line.
# A test with no result counts as a failure, and so does a make that failed for no other reason.
summarize() {
	local make_status=$1 passed=0 failed=0 skipped=0 file result
	for file in "${@:2}"; do
		if ! grep -qs '^:test-result:' "$file"; then
			echo "FAIL: ${file%.trs} could not be built or run"
			failed=$((failed + 1))
			continue
		fi
		while read -r _ result _; do
			case $result in
			PASS) passed=$((passed + 1)) ;;
			SKIP | XFAIL) skipped=$((skipped + 1)) ;;
			*) failed=$((failed + 1)) ;;
			esac
		done < <(grep '^:test-result:' "$file")
	done
	if [ "$failed" -eq 0 ] && { [ "$make_status" -ne 0 ] || [ "$passed" -eq 0 ]; }; then
		failed=1
	fi

	printf '%d passed, %d failed' "$passed" "$failed"
	[ "$skipped" -eq 0 ] || printf ', %d skipped' "$skipped"
	echo
	[ "$failed" -eq 0 ]
}

# run_tests MAKE_GOAL...: makes the goals, runs every test that can be run, shows those that
# failed and ends with the totals.
run_tests() (
	local logs log status=0
	cd "$BUILD" || exit
	read -ra logs < <(build print-TEST_LOGS)
	rm -f "${logs[@]}" "${logs[@]/%.log/.trs}"

	build -k "$@" 2>&1 || status=$?
	# Not `make check`, which runs no test at all when one program does not build.
	build -k "${logs[@]}" 2>&1 || status=$?

	for log in "${logs[@]}"; do
		if grep -qsE '^(FAIL|ERROR):' "$log"; then
			echo "== $BUILD/$log"
			grep -Ev '^(ok |PASS:|SKIP:)' "$log"
		fi
	done
	summarize "$status" "${logs[@]/%.log/.trs}"
)
