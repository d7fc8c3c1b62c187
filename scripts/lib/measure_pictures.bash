# The timeline's speed and memory, and the page's size, on written traces of timed launches.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

# timed_run FOLDER LAUNCHES KERNELS
timed_run() {
	printf 'fact mode time\nmachine here\nlaunch k ns=5000 at=1 every=10 times=%s kernels=%s\n' "$2" "$3" |
		"$BUILD/tests/traces/write_trace" "$1"
}

timed_run small 100000 100
timed_run large 10000000 100
ROUNDS=1 interleave "small=$BENCH/stopwatch 1 npuinject export small --format perfetto" \
	"large=$BENCH/stopwatch 1 npuinject export large --format perfetto" \
	"lines=$BENCH/stopwatch 1 npuinject export large --format jsonl"
heading "A timeline of 10^7 timed launches, which are four events each"
row "wall time" "${first[large]} ms" "$(ratio "${first[large]}" "${first[lines]}" "that of --format jsonl")"
row "peak memory" "${second[large]} KiB" "$(ratio "${second[large]}" "${second[small]}" "that for 10^5" 1.1)"
rm -rf small large

heading "The page for 10^6 timed launches"
for kernels in 100 100000; do
	timed_run run 1000000 $kernels
	bytes=$(npuinject report run --format html | wc -c)
	row "of $kernels kernels" "$bytes B" "$(ratio "$bytes" 5e6 "5 MB" 1)"
	rm -rf run
done
