# What a call costs while the process is paused.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

paused() {
	NPUINJECT_PAUSED=1 recorded "$@"
}

counting_steps() {
	NPUINJECT_STEP_KERNEL=kernel_0 paused "$@"
}

# over_bare NAME
over_bare() {
	calculate %+.1f "${first[$1]} - ${first[bare]}"
}

for kind in "A plain call:-p" "A launch:"; do
	program="$BENCH/calls ${kind#*:} 5000000"
	interleave "bare=$program" "idle=paused $program" "steps=counting_steps $program"
	heading "${kind%:*} in a paused process: CPU time of the calling thread"
	row "no shim" "${first[bare]} ns"
	row "--paused" "$(over_bare idle) ns" \
		"$(calculate "at most 3 ns: %s" "($(over_bare idle) <= 3 ? \"met\" : \"MISSED\")")"
	row "the same, in its quickest round" "$(calculate %+.1f "$(least idle.readings) - $(least bare.readings)") ns"
	row "--paused --step-kernel" "$(over_bare steps) ns"
done
