# How findings are said, stored, counted and suppressed, with the gallery's bugs to make them.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

OVERFLOW=(--strict "$BUILD/gallery/off_by_one")
LEAK=(--checks leak "$BUILD/gallery/workspace_per_step")

# checked STATUS [OPTION...] PROGRAM: as run, for a check that may find errors.
checked() {
	expect_status "$1" npuinject check --sim -o run --overwrite "${@:2}"
	npuinject report run --format json >report.json
}

test_a_finding_is_said_at_once_and_again_with_its_stacks() {
	checked 1 "${OVERFLOW[@]}"
	expect_match err '^npuinject: error: overflow: '
	expect_match err '^npuinject:   Kernel ramp, launch 1, argument 1$'
	expect_match err '^ERROR: overflow: '
	expect_match err '^  Buffer 0x[0-9a-f]+ of 4000 bytes, at offsets 4000 to 4003$'
	expect_match err '^    #[0-9] main off_by_one\.c:14$'
	expect_match err '^Found: 1 error and 0 warnings\.$'
}

test_a_stack_has_inlined_callers_and_ends_at_main() {
	checked 1 "${OVERFLOW[@]}"
	expect_json report.json '.findings[0].allocation_stack |
		any(startswith("device_zeros gallery.h:")) and last == "main off_by_one.c:13"'
}

test_a_stored_report_gives_the_same_findings() {
	echo 'leak:main' >rules
	checked 1 --runs 2 --checks memory,leak --suppressions rules --strict \
		sh -c '"$0" && "$1"' "${OVERFLOW[1]}" "${LEAK[2]}"
	expect_json report.json '[.findings[], .suppressed[] | [.kind, .count, .processes]] ==
		[["overflow", 2, 2], ["leak", 20, 2]]'
	expect_equal "$(npuinject report report.json --format json | jq '.findings, .suppressed')" \
		"$(jq '.findings, .suppressed' report.json)"
	expect_equal "$(records 'select(.type == "finding") | del(.type)')" \
		"$(jq -c '.findings[], .suppressed[]' report.json)"
}

# junit: the suite's counts, and what each finding's test case holds.
junit() {
	npuinject report run --format junit | python3 -c '
import sys, xml.etree.ElementTree as tree
suite = tree.parse(sys.stdin).find("testsuite")
assert int(suite.get("tests")) == len(suite.findall("testcase"))
print(suite.get("failures"), suite.get("skipped"),
      *(case[0].tag for case in suite if case.get("classname") == "npuinject.finding"))'
}

test_junit_fails_for_an_error_only() {
	checked 1 "${OVERFLOW[@]}"
	expect_equal "$(junit)" "1 0 failure"
	checked 0 "${OVERFLOW[1]}"
	expect_equal "$(junit)" "0 0 system-out"
	checked 0 --suppressions <(echo 'overflow:*') "${OVERFLOW[@]}"
	expect_equal "$(junit)" "0 1 skipped"
}

test_a_rule_matches_a_kernel_a_function_a_file_or_a_library() {
	local rule
	for rule in 'overflow:ra*' '*:ramp' overflow:device_zeros overflow:off_by_one.c \
		overflow:off_by_one,off_by_one.guest; do # The second is its name under qemu.
		checked 0 --suppressions <(echo "$rule") "${OVERFLOW[@]}"
		expect_json report.json '.findings == [] and .suppressed[0].suppressed_by == $rule' --arg rule "$rule"
		expect_match err '^Suppressed: 1 finding\.$'
	done
	checked 1 --suppressions <(printf 'underflow:ramp\noverflow:ram\n') "${OVERFLOW[@]}"
	expect_match err '^Nothing was suppressed by underflow:ramp$'
	expect_match err '^Nothing was suppressed by overflow:ram$'
}

test_rules_may_be_saved_as_editors_do() {
	local file
	printf '\xef\xbb\xbf# known\r\n\r\n  Overflow : ramp\xc2\xa0 # old\r\n' >windows
	printf 'leak:a\roverflow:ramp' >no_last_line
	printf 'overflow\xef\xbc\x9aramp\n' >wide_colon
	iconv -f UTF-8 -t UTF-16 no_last_line >utf16
	for file in windows no_last_line wide_colon utf16; do
		checked 0 --suppressions "$file" "${OVERFLOW[@]}"
		expect_json report.json '.suppressed[0].suppressed_by == "overflow:ramp"'
		expect_no_match err 'error: overflow'
	done
}

test_a_bad_rule_stops_the_command_before_the_program() {
	local line
	for line in overflw:ramp overflow overflow: :ramp; do
		printf '# fine\nleak:a\n%s\n' "$line" >rules
		expect_status 2 npuinject check --sim --suppressions rules touch started
		expect_match err "^npuinject: rules:3: '$line' is no rule: .* overflow, underflow, "
	done
	expect_status 2 npuinject check --sim --suppressions missing touch started
	expect_match err 'cannot read missing: No such file'
	seq -f 'leak:function_%g' 9000 >rules
	expect_status 2 npuinject check --sim --suppressions rules touch started
	expect_match err 'over 64 KiB'
	[ ! -e started ] || fail "the program ran"
}

test_the_bare_preload_reads_the_rules_once_for_its_children() {
	local settings=(NPUINJECT_MODE=check NPUINJECT_STRICT=1 NPUINJECT_OVERWRITE=1)
	skip_when_emulated "the shell cannot load the library"
	expect_status 0 preloaded "${settings[@]}" "${OVERFLOW[1]}"
	expect_match err ', with 1 finding; see the run'
	echo overflow:ramp >rules
	expect_status 0 preloaded "${settings[@]}" NPUINJECT_SUPPRESSIONS=rules sh -c 'cd / && "$0"' "${OVERFLOW[1]}"
	expect_no_match err 'overflow|finding'
	npuinject report run --format json >report.json
	expect_json report.json '.findings == [] and (.suppressed | length) == 1'
	echo nonsense >rules
	expect_status 0 preloaded "${settings[@]}" NPUINJECT_SUPPRESSIONS=rules "${OVERFLOW[1]}"
	expect_match err "not recording: rules:1: 'nonsense' is no rule"
}
