# What `bench` asks of the device, counted on the simulator, beside what msprof op's source does.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

# Two rows, each changing one buffer of 4 KiB. The logger sits behind the shim, and sees its calls too.
bench_beside() {
	rm -f device.log
	LD_PRELOAD=$PREFIX/lib/libnpuinject.so:$BENCH/call_logger.so CALL_LOG=$PWD/calls.log \
		NPUSIM_LOG=$PWD/device.log on_simulator \
		npuinject bench -o run --overwrite "$APP" accumulates "$1" >/dev/null 2>&1
	samples=$(npuinject report run --format json | jq '[.kernels[].samples] | add')
	restored=$(jq -s '[.[] | select(.type == "copy") | .bytes] | add' device.log)
	replays=$(npuinject report run --format json | jq '[.kernels[] | .samples + .warm_ups] | add')
}

bench_beside 0
heading "bench of two kernels on a simulated Ascend910B1"
row "L2-sized buffers allocated" "$(awk '$1 == "allocate" && $2 >= 192 * 2^20' calls.log | wc -l)" \
	"msprof op: 4 for each kernel"
synchronizes=$(grep -c synchronize calls.log)
row "host synchronizes of ours, for $samples samples" "$synchronizes" \
	"$(ratio "$synchronizes * 16" "$samples" "one per 16 samples" 1); msprof op: 4 or more a pass"
row "restored per sample, 4,096 B changed" "$((restored / replays)) B" "$(ratio "$restored / $replays" 4096 "what changed" 1)"
bench_beside $((512 << 20))
row "the same, with 512 MiB more allocated" "$((restored / replays)) B" \
	"$(ratio "$restored / $replays" 4096 "what changed" 1); msprof op: all of it"
