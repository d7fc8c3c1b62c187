# Disk, memory, and the cost to a process that never calls the runtime.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

heading "record, as a run grows"
read -r _ short < <(recorded "$BENCH/calls" 1000000)
read -r _ long < <(recorded "$BENCH/calls" 100000000)
row "peak memory, 10^6 launches" "$short KiB"
row "peak memory, 10^8 launches" "$long KiB" "$(ratio "$long" "$short" that)"
bytes=$(calculate %.1f "$(stat -c %s run/*.trace) / 1e8")
row "on disk per launch" "$bytes B" "$(ratio "$bytes" 48 "48 B" 1)"

timed_launches() {
	NPUINJECT_MODE=time NPUINJECT_WAIT=1 on_simulator recorded "$BENCH/stopwatch" 1 "$APP" launches "$1" 1
}

heading "time --wait on the simulator, as a run grows"
read -r _ short < <(timed_launches 200000)
read -r _ long < <(timed_launches 2000000)
row "peak memory, 200,000 samples" "$short KiB"
row "peak memory, 2,000,000 samples" "$long KiB" "$(ratio "$long" "$short" that)"

start_true() {
	"$BENCH/stopwatch" 300 env "LD_PRELOAD=${1:-}" true
}

interleave bare=start_true "ours=start_true $PREFIX/lib/libnpuinject.so"
heading "Starting a process that never calls the runtime: wall time"
row "no shim" "${first[bare]} ms"
later=$(calculate %.3f "${first[ours]} - ${first[bare]}")
row "preloaded" "+$later ms" "$(ratio "$later" 1 "1 ms" 1)"
