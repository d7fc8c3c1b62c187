# What the options for a job that may fail add to a launch.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

launches="$BENCH/calls 2000000"
interleave "plain=recorded $launches" \
	"ring=recorded env NPUINJECT_RING=16M $launches" \
	"dump=recorded env NPUINJECT_DUMP_ON_ERROR=1 $launches" \
	"watch=recorded env NPUINJECT_HANG_TIMEOUT=60 $launches"
heading "A recorded launch under the options for failures: CPU time"
row "no option" "${first[plain]} ns"
for line in "ring:--ring 16M, turning four times" "dump:--dump-on-error" "watch:--hang-timeout"; do
	row "${line#*:}" "${first[${line%%:*}]} ns" "$(ratio "${first[${line%%:*}]}" "${first[plain]}" that)"
done
