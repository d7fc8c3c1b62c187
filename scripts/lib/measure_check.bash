# What `check` adds to a launch, with few and with many allocations, on the simulator.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

# crowd ALLOCATIONS LAUNCHES [VARIABLE=VALUE...]: each launch names two of the allocations.
crowd() {
	rm -rf run
	on_simulator env TEST_KERNELS="$BUILD/tests/programs/guarded_kernels.o" NPUINJECT_OUTPUT=run \
		NPUINJECT_SUPERVISED=1 NPUINJECT_MODE=check "${@:3}" "$BUILD/tests/programs/guarded_app" crowd "$1" "$2"
}

# The counter sits behind the shim. Two runs differ by launches alone, which leaves out the set-up.
calls_per_launch() {
	local launches
	for launches in 16 176; do
		crowd "$1" $launches CALL_COUNTS=counts.$launches \
			LD_PRELOAD="$PREFIX/lib/libnpuinject.so:$BENCH/call_counter.so" >/dev/null
		crowd "$1" $launches CALL_COUNTS=own.$launches LD_PRELOAD="$BENCH/call_counter.so" >/dev/null
	done
	read -r added blocking < <(awk '{ n = $2 * (FILENAME ~ /counts.176|own.16$/ ? 1 : -1) / 160; all += n }
		$1 ~ /Synchronize|Malloc|Free|Mem(cpy|set)$/ { blocking += n }
		END { printf "%.1f %.1f\n", all, (blocking < 0.05 && blocking > -0.05 ? 0 : blocking) }' counts.{16,176} own.{16,176})
}

heading "check --checks memory on a simulated Ascend910B1, for a launch that names two buffers"
for allocations in 10 10000; do
	calls_per_launch $allocations
	row "runtime calls added, $allocations allocations" "$added" \
		"$blocking of them blocking; mssanitizer's source: $((2 * allocations))"
done
shim=LD_PRELOAD=$PREFIX/lib/libnpuinject.so
interleave "alone=crowd 10 1600" "few=crowd 10 1600 $shim" "many=crowd 10000 1600 $shim"
row "host time, without the shim" "${first[alone]} ns"
row "host time, 10 allocations" "${first[few]} ns" "$(ratio "${first[few]}" "${first[alone]}" "without")"
row "host time, 10000 allocations" "${first[many]} ns" \
	"$(ratio "${first[many]}" "${first[few]}" "with 10" 4); the logarithm grows 4 x"
