# What the scenarios of collectives, failures and hangs share.
# shellcheck shell=bash source=shim.bash disable=SC2034 # The scenarios use these.
. "$SOURCE/tests/scenarios/shim.bash"

export JOB=$PROGRAMS/failure_job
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
