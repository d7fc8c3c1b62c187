# What `record` adds to a call, beside the clock, uftrace and LTTng-UST.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

CALLS=2000000

stop_lttng() {
	[ -z "${lttng_daemon:-}" ] || { kill "$lttng_daemon" && wait "$lttng_daemon"; } || true
}

start_lttng() {
	export LTTNG_HOME=$PWD
	lttng list >/dev/null 2>&1 && return
	lttng-sessiond --no-kernel --quiet &
	lttng_daemon=$!
	at_exit+=(stop_lttng)
	for _ in {1..100}; do
		lttng list >/dev/null 2>&1 && return
		sleep 0.1
	done
}

# Blocks instead of dropping events, since dropping would be cheaper.
under_lttng() {
	local session=npuinject-measure-$$
	rm -rf lttng.data
	{
		lttng --no-sessiond create "$session" --output lttng.data
		lttng enable-channel -s "$session" -u --subbuf-size 4M --num-subbuf 8 --blocking-timeout inf calls
		lttng enable-event -s "$session" -u -c calls 'peer:*'
		lttng start "$session"
	} >/dev/null
	LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD=$BENCH/lttng_peer.so "$@"
	lttng destroy "$session" >/dev/null
	[ "$(du -sb lttng.data | cut -f 1)" -gt $((8 * CALLS)) ] || {
		echo "LTTng recorded too little" >&2
		return 1
	}
}

added() {
	calculate %.1f "${first[$1]} - ${first[bare]}"
}

# On a shared host, the quickest round is the one that the neighbours disturbed least.
least_added() {
	calculate %.1f "$(least "$1.readings") - $(least bare.readings)"
}

# beside_peers TITLE LIMIT [OPTION]
beside_peers() {
	local program="$BENCH/calls ${3:-} $CALLS"
	interleave "bare=$program" "clock=calls -c ${3:-} $CALLS" "ours=recorded $program" \
		"uftrace=under_uftrace $program" "lttng=under_lttng $program"
	heading "$1: CPU time of the calling thread"
	row "no shim" "${first[bare]} ns"
	row "two counter reads (the clock cost)" "+$(added clock) ns"
	row "npuinject record" "+$(added ours) ns" "$(ratio "$(added ours)" "$(added clock)" "the clock cost" "$2")"
	row "the same, in its quickest round" "+$(least_added ours) ns" \
		"$(ratio "$(least_added ours)" "$(least_added clock)" "the clock cost")"
	row "uftrace record" "+$(added uftrace) ns" "ours is $(ratio "$(added ours)" "$(added uftrace)" that 0.5)"
	row "an LTTng-UST tracepoint" "+$(added lttng) ns" "ours is $(ratio "$(added ours)" "$(added lttng)" that 0.5)"
}

start_lttng
beside_peers "A plain call" 2 -p
beside_peers "A launch with 64 bytes of arguments" 2.5

declare -A variants=([threads]="-t 8" [kernels]="-k 100000" [shuffled]="-k 100000 -s" [varied]=-v)
entries=("base=recorded $BENCH/calls $CALLS")
for name in "${!variants[@]}"; do
	entries+=("$name=recorded $BENCH/calls ${variants[$name]} $CALLS")
done
interleave "${entries[@]}"
heading "A recorded launch as the load changes: CPU time"
row "1 thread, 10 kernels, the same arguments" "${first[base]} ns"
for line in "threads:8 threads" "varied:different arguments every time" "kernels:100,000 kernels" \
	"shuffled:100,000 kernels, not in the order of loading"; do
	row "${line#*:}" "${first[${line%%:*}]} ns" "$(ratio "${first[${line%%:*}]}" "${first[base]}" that)"
done
