# What the parts of scripts/measure share.
# shellcheck shell=bash

ROUNDS=${ROUNDS:-9}
BENCH=$BUILD/tests/bench
# shellcheck disable=SC2034 # For the parts.
APP=$BUILD/tests/programs/acl_app
at_exit=()

clean_up() {
	local step
	for step in "${at_exit[@]}"; do
		$step
	done
	rm -rf "$scratch"
}

enter_scratch_folder() {
	scratch=$(mktemp -d)
	trap clean_up EXIT
	cd "$scratch" || exit
}

heading() {
	printf '\n%s\n' "$1"
}

# calculate FORMAT EXPRESSION
calculate() {
	awk "BEGIN { printf \"$1\", $2 }"
}

# row LABEL VALUE [REMARK]
row() {
	printf '  %-48s %12s   %s\n' "$1" "$2" "${3:-}"
}

# ratio PART WHOLE WHAT [LIMIT]: for a remark, such as "1.30 x the clock cost (at most 2: met)".
ratio() {
	calculate "%.2f x $3" "($1) / ($2)"
	[ -z "${4:-}" ] || calculate " (at most $4: %s)" "(($1) / ($2) <= $4 ? \"met\" : \"MISSED\")"
}

# interleave NAME=COMMAND...: runs each in turn, ROUNDS times over, so that all meet the same noise.
# A command prints two numbers; their medians go to first[NAME] and second[NAME].
declare -A first second
interleave() {
	local round entry
	rm -f ./*.readings
	for ((round = 0; round < ROUNDS; round++)); do
		for entry in "$@"; do
			${entry#*=} >>"${entry%%=*}.readings"
		done
	done
	for entry in "$@"; do
		# shellcheck disable=SC2034 # For the parts.
		first[${entry%%=*}]=$(median 1 "${entry%%=*}.readings") second[${entry%%=*}]=$(median 2 "${entry%%=*}.readings")
	done
}

# median COLUMN FILE
median() {
	sort -g -k "$1" "$2" | awk -v column="$1" '{ all[NR] = $column } END { print all[int((NR + 1) / 2)] }'
}

# least FILE
least() {
	sort -g "$1" | awk 'NR == 1 { print $1 }'
}

# recorded PROGRAM...: leaves the run in ./run.
recorded() {
	rm -rf run
	LD_PRELOAD=$PREFIX/lib/libnpuinject.so NPUINJECT_OUTPUT=run NPUINJECT_SUPERVISED=1 "$@"
}

on_simulator() {
	LD_LIBRARY_PATH=$PREFIX/lib/npuinject/sim TEST_KERNELS=$BUILD/tests/programs/kernels.o "$@"
}

under_uftrace() {
	rm -rf uftrace.data
	uftrace record --force --no-event "$@"
}

calls() {
	"$BENCH/calls" "$@"
}
