# A JSON report that is reported again shows all that it holds.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"
# shellcheck source=traces.bash
. "$SOURCE/tests/scenarios/traces.bash"

# expect_same_again KEYS LINES: in JSON, and for the lines of the text that match.
expect_same_again() {
	npuinject report run -o run.json
	expect_json run.json "[$1] | all(length > 0)"
	npuinject report run.json -o again.json
	expect_equal "$(jq keys again.json)" "$(jq keys run.json)"
	expect_equal "$(jq "$1" again.json)" "$(jq "$1" run.json)"
	npuinject report run | grep -E "$2" >wanted
	expect_equal "$(npuinject report run.json | grep -E "$2")" "$(cat wanted)"
}

timed_process() {
	trace 0 <<-END
		machine here host=10000
		fact mode time
		launch first host=99 at=100 ns=100000
		launch late host=509 at=510 ns=90000
		call aclrtSynchronizeStream host=600 ticks=1500000
		call aclrtMemcpy host=3000 bytes=12 ticks=40000 stream=0
	END
}

test_busy_shares_gaps_and_waits() {
	timed_process
	timed_process
	expect_same_again '.busy, .gaps, .waiting' '^(Busy|Longest gap|Host):'
}

test_repeated_reports_are_summed() {
	timed_process
	mkdir runs
	npuinject report run --format json | jq '(.busy[], .gaps[]).stream = -1' |
		tee runs/1.json >runs/2.json
	npuinject report runs -o sum.json
	expect_json sum.json '[.busy[] | [.stream, .busy_us, .host_us]] == [[-1, 380, 620]] and
		[.gaps[].gap_us] == [310, 310] and .waiting.copied_bytes == 24'
}

test_what_check_did_and_left_out() {
	expect_status 0 npuinject check --sim -o run --checks memory,nonfinite --skip 1 --count 1 \
		"$BUILD/gallery/growing_batch" fixed
	expect_same_again '.checks, .checked, .unchecked, [.kernels[].order]' '^(Not c|C)hecked'
	expect_json again.json '.unchecked | has("not_selected") and has("untyped")'
}

test_what_kernels_printed() {
	TEST_KERNELS=$PROGRAMS/rpc/kernels.o run record "$PROGRAMS/rpc/host" hello:1:0:7 timeline:2 sync
	expect_same_again '.messages, .last_prints, .spans, [.kernels[].order]' 'block [0-9]\]|^compute'
}
