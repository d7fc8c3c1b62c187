# What following tensors costs a program that makes many, and one that makes none.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

heading "Tensors made and destroyed, on the simulator"
read -r _ few < <(on_simulator recorded "$BENCH/stopwatch" 1 "$APP" churn 200000)
read -r _ many < <(on_simulator recorded "$BENCH/stopwatch" 1 "$APP" churn 1000000)
row "peak memory, 200,000 tensors" "$few KiB"
row "peak memory, 1,000,000 tensors" "$many KiB" "$(ratio "$many" "$few" that)"

# The whole cost of the feature to a launch is one test of a counter; this is what it guards.
interleave "never=recorded $BENCH/calls 2000000" "gone=recorded $BENCH/calls -T 0 2000000" \
	"alive=recorded $BENCH/calls -T 3 2000000" "clock=calls -c 2000000"
heading "A recorded launch: CPU time"
row "no tensor is ever made" "${first[never]} ns" "$(ratio "${first[never]}" "${first[clock]}" "a call with two counter reads")"
row "after the last tensor is destroyed" "${first[gone]} ns" "$(ratio "${first[gone]}" "${first[never]}" "the first")"
row "with three tensors in its arguments" "${first[alive]} ns" "$(ratio "${first[alive]}" "${first[never]}" "the first")"
