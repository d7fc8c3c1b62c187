# `report` beside `uftrace report`, on the same calls.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

recorded "$BENCH/calls" 10000000 >/dev/null
under_uftrace "$BENCH/calls" 10000000 >/dev/null
ROUNDS=3 interleave "ours=$BENCH/stopwatch 1 npuinject report run" \
	"uftrace=$BENCH/stopwatch 1 uftrace report --no-pager"
heading "A report on 10^7 launches: wall time"
row "uftrace report" "${first[uftrace]} ms"
row "npuinject report" "${first[ours]} ms" "$(ratio "${first[ours]}" "${first[uftrace]}" that 0.2)"
row "its peak memory" "${second[ours]} KiB" "$(ratio "${second[ours]} * 1024" 200e6 "200 MB" 1)"
rm -rf run uftrace.data
