# What the scenarios of collectives, failures and hangs share.
# shellcheck shell=bash source=shim.bash disable=SC2034 # The scenarios use these.
. "$SOURCE/tests/scenarios/shim.bash"

export JOB=$PROGRAMS/failure_job TEST_KERNELS=$PROGRAMS/failure/kernels.o
unset RANK WORLD_SIZE

# write_launcher STEPS...: ./ranks starts a job for each STEPS. Rank N logs to device-N.log.
write_launcher() {
	local rank=0 steps
	{
		echo "#!/bin/bash"
		echo "rm -f root"
		for steps; do
			echo "NPUSIM_LOG=device-$rank.log \$JOB rank=$rank $steps >out-$rank & pids+=(\$!)"
			rank=$((rank + 1))
		done
		# shellcheck disable=SC2016 # For the launcher to expand.
		echo 'echo "${pids[@]}" >pids; for pid in "${pids[@]}"; do wait "$pid" || exit; done'
	} >ranks
	chmod +x ranks
}

# start_job STEP...: in the background, as process $!, with the bare preload.
start_job() {
	LD_LIBRARY_PATH=$SIM LD_PRELOAD=$SHIM NPUINJECT_OUTPUT=run "$JOB" "$@" >out 2>err &
	trap 'kill -9 $! 2>/dev/null || true' EXIT
}

kill_job() {
	kill -9 $!
	wait $! || true
	trap - EXIT
}

# await COMMAND...: until it succeeds.
await() {
	local tries=0
	until "$@"; do
		[ $((tries += 1)) -lt 1200 ] || fail "gave up waiting for: $*"$'\n'"$(cat err)"
		sleep 0.05
	done
}

# are_blocked COUNT: so many processes are inside a wait. Under other names their files are taken
# for those of processes that have gone.
are_blocked() {
	local file number=0
	rm -rf copy && mkdir copy && cp run/manifest copy || return
	for file in run/*.trace; do
		cp "$file" "copy/copy-$((number += 1)).trace" || return
	done
	[ "$(npuinject report copy | grep -c 'hang: the record ends inside')" = "$1" ]
}

# finding KIND: leaves the report's one finding of that kind in finding.json, and its lines in details.
finding() {
	npuinject report run --format json >report.json
	expect_json report.json "[.findings[] | select(.kind == \"$1\")] | length == 1"
	jq ".findings[] | select(.kind == \"$1\")" report.json >finding.json
	jq -r '.details[]' finding.json >details
}
