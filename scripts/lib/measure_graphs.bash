# Whether the cost of recording a replay depends on the graph's size.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

interleave "small=recorded $BENCH/calls -g -k 10 2000000" \
	"large=recorded $BENCH/calls -g -k 10000 2000000" "clock=calls -g -c 2000000"
heading "A recorded replay of a graph: CPU time"
row "10 kernels" "${first[small]} ns" \
	"$(ratio "${first[small]}" "${first[clock]}" "a call with two counter reads")"
row "10,000 kernels" "${first[large]} ns" "$(ratio "${first[large]}" "${first[small]}" "the first" 1.1)"
