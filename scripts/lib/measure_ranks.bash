# `report --by rank` on written traces, with few files allowed open.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

# Each of 100 steps is 20 launches, a collective and a synchronize.
rank_steps=$(for ((step = 1; step <= 100; step++)); do
	echo "launch k ns=5000 host=${step}000 at=${step}000 every=10 times=20 kernels=20"
	echo "call HcclAllReduce host=${step}300 arg=$step"
	echo "call aclrtSynchronizeStream host=${step}310 ticks=100000"
done)
for ((rank = 0; rank < 1024; rank++)); do
	printf 'fact mode time\nmachine node%s rank=%s\n%s\n' $((rank / 8)) $rank "$rank_steps" |
		"$BUILD/tests/traces/write_trace" all
	[ $rank -ne 127 ] || cp -r all eighth
done

report_on_ranks() (
	ulimit -n 16
	"$BENCH/stopwatch" 1 npuinject report "$1" --by rank
)

ROUNDS=3 interleave "eighth=report_on_ranks eighth" "all=report_on_ranks all"
heading "report --by rank, with 2,000 launches and 100 collectives a rank, and 16 open files allowed"
row "128 ranks" "${first[eighth]} ms"
row "1,024 ranks" "${first[all]} ms" "$(ratio "${first[all]} / 8" "${first[eighth]}" "that, for each rank" 1.25)"
row "its peak memory" "${second[all]} KiB"
rm -rf all eighth
