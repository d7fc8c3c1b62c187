# For scenarios on traces whose every value the test has chosen.
# shellcheck shell=bash

unset COLUMNS

# trace [REPETITION] <SCRIPT: adds a process to the folder `run`.
trace() {
	"$BUILD/tests/traces/write_trace" run "$@"
}

# expect_report FILTER [OPTIONS]
expect_report() {
	npuinject report run --format json "${@:2}" >run.json
	expect_json run.json "$1"
}

expect_export() {
	npuinject export run --format jsonl >run.jsonl
	expect_json run.jsonl "$1" --slurp
}

text() {
	npuinject report run "$@" >text
}
