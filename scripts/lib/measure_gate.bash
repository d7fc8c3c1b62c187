# How often `compare` is wrong, beside two plain rules; and how long it takes.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

# The constants in src/analysis/change.c were tuned on the seeds below 1,000.
first_seed=1000000
seeds=1000
real_runs=$SOURCE/../shared/data/msprof

alarms_row() {
	printf '  %-44s %8s %13s %9s %13s   %s\n' "$@"
}

# made_up_alarms UNREST [GOAL...]: a goal, such as "<= 10", is for the first count of its row.
made_up_alarms() {
	local label counts goal=2
	"$BENCH/calibrate" $first_seed $seeds "$1" >alarms
	for label in {"3 runs","1 run"}" a side, "{"unchanged: false alarms","10% slower: caught"}; do
		read -ra counts
		alarms_row "$label" "${counts[@]}" \
			"$([ -z "${!goal:-}" ] || calculate "(${!goal}: %s)" "(${counts[0]} ${!goal} ? \"met\" : \"MISSED\")")"
		goal=$((goal + 1))
	done <alarms
}

# real_alarms LABEL BASE NEW [BASE NEW]...
real_alarms() {
	local label=$1 counts
	read -ra counts < <(while shift && [ $# -gt 0 ]; do
		"$BENCH/calibrate" "$real_runs/op_summary_$1.csv" "$real_runs/op_summary_$2.csv"
		shift
	done | awk '{ for (i = 1; i <= 4; i++) sum[i] += $i } END { print sum[1], sum[2], sum[3], sum[4] }')
	alarms_row "$label" "${counts[@]}" ""
}

heading "Of $seeds comparisons of 50 made-up kernels"
alarms_row "" compare inconclusive "over 5%" Mann-Whitney ""
made_up_alarms 1 "<= $((seeds / 100))" ">= $((seeds * 95 / 100))"
heading "The same, on a machine whose runs differ three times as much"
made_up_alarms 3
if [ -d "$real_runs" ]; then
	heading "Real runs under msprof, one a side"
	real_alarms "3 repeats, both ways: false alarms of 6" \
		{910b_bmm,910b_div,910b4_concat_after}_aa{1,2} \
		{910b_bmm,910b_div,910b4_concat_after}_aa{2,1}
	real_alarms "an optimisation undone: caught of 3" 910b_matmul_{after,before} \
		910b4_concat_{after_aa1,before,after_aa2,before}
fi

for side in base new; do
	printf '%s\n' "fact mode time" "launch k ns=20000 kernels=50 times=1000000" |
		"$BUILD/tests/traces/write_trace" $side
done
interleave "base=$BENCH/stopwatch 1 npuinject report base" \
	"new=$BENCH/stopwatch 1 npuinject report new" \
	"compare=$BENCH/stopwatch 1 npuinject compare base new"
heading "Two runs of 10^6 samples: wall time"
row "npuinject report, on both" "$(calculate %.0f "${first[base]} + ${first[new]}") ms"
row "npuinject compare" "$(calculate %.0f "${first[compare]}") ms" \
	"$(ratio "${first[compare]}" "${first[base]} + ${first[new]}" that)"
rm -rf base new alarms
