# Many ranks: one run from many commands, and the rank that holds the others up.
# shellcheck shell=bash disable=SC2016 # The $names are for the inner shells.
# shellcheck disable=SC2119 # No repetition is given to trace.
# shellcheck source=job.bash
. "$SOURCE/tests/scenarios/job.bash"
# shellcheck source=traces.bash
. "$SOURCE/tests/scenarios/traces.bash"

unset NPUSIM_LOG "${!SLURM_@}" "${!OMPI_@}" "${!PMI@}"

# mpi RANKS COMMAND...: on this host alone.
mpi() {
	skip_when_emulated "mpirun is a program of the host"
	mpirun --version 2>/dev/null | grep -q 'Open MPI' || skip "Open MPI is not installed"
	[ "$(id -u)" -ne 0 ] || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
	mpirun --oversubscribe --host localhost --mca plm isolated --mca oob_tcp_if_include lo \
		--mca btl self -n "$@"
}

# as_workers VARIABLE COMMAND...: three at once, with their ranks in the variable.
as_workers() {
	local rank pids=() status=0
	for rank in 0 1 2; do
		env "$1=$rank" "${@:2}" &
		pids+=($!)
	done
	for rank in 0 1 2; do
		wait "${pids[rank]}" || status=$?
	done
	return $status
}

# rank_trace HOST RANK SLOW_US [SKEW_US [HOST_DELAY_US]]: five steps of 10 ms, each of two kernels,
# a collective and a synchronize. All leave the collective 5 ms into the step.
rank_trace() {
	local step at
	{
		echo "machine $1 pid=7 rank=$2"
		echo "fact mode time"
		for step in 0 1 2 3 4; do
			at=$((step * 10000 + ${4:-0} + ${5:-0}))
			echo "launch big host=$((at + 9)) at=$((at + 10)) ns=1000000"
			echo "launch small host=$((at + 19)) at=$((at + 1010)) ns=${3}000"
			echo "call HcclAllReduce host=$((at + 30)) arg=$((step + 1))"
			echo "call aclrtSynchronizeStream host=$((at + 40)) ticks=$((4960 - ${5:-0}))000"
		done
	} | trace
}

test_open_mpi_with_a_planted_straggler() {
	local steps='join=4'
	for _ in 1 2 3 4 5; do
		steps+=' add=2 spin=$((OMPI_COMM_WORLD_RANK == 2 ? 900000 : 100)) reduce=1 sync'
	done
	mpi 1 true
	expect_status 0 mpi 4 npuinject time --sim -o run \
		sh -c 'exec "$JOB" rank=$OMPI_COMM_WORLD_RANK '"$steps"
	expect_equal "$(grep -c '^npuinject time on .* in 4 processes' err)" 1
	expect_report '.runs == 1 and .complete and (.ranks | map(.rank) == [0, 1, 2, 3] and
		all(.collectives == 5) and min_by(.wait_us).rank == 2) and
		.straggler.rank == 2 and .straggler.kernel == "spin"' --by rank
	text --by rank
	expect_match text '^Straggler: rank 2 on '
	expect_match text '^Cause: spin takes 4\.500 s there, and 5[0-9.]+ us'

	mpi 2 npuinject record --sim -o run true 2>err && fail "a second job joined the first"
	expect_match err 'holds an earlier run'
	expect_status 0 mpi 2 npuinject record --sim -o run --overwrite "$APP" spin 1 1000
	expect_report '.mode == "record" and (.processes | map(.rank) | sort) == [0, 1]'
	expect_status 0 mpi 2 env LD_LIBRARY_PATH="$SIM" LD_PRELOAD="$SHIM" NPUINJECT_OUTPUT=bare \
		"$APP" spin 1 1000
	npuinject report bare --format json >bare.json
	expect_json bare.json '.complete and (.processes | length) == 2'
}

# Its variables are the same in every job.
test_torchrun_jobs_are_not_mixed() {
	export WORLD_SIZE=3 MASTER_ADDR=127.0.0.1 MASTER_PORT=29500 TORCHELASTIC_RUN_ID=none
	expect_status 0 as_workers RANK npuinject record --sim -o run "$APP" spin 1 1000
	expect_report '.launches == 3 and .complete and (.processes | map(.rank) | sort) == [0, 1, 2]'
	expect_status 2 as_workers RANK npuinject record --sim -o run "$APP" spin 1 1000
	expect_equal "$(grep -c 'holds an earlier run' err)" 3
	expect_status 0 as_workers RANK npuinject record --sim -o run --overwrite "$APP" spin 2 1000
	expect_report '.launches == 6 and (.processes | length) == 3'
	mkdir unnamed && cd unnamed || return
	for _ in 1 2; do
		as_workers RANK npuinject record --sim "$APP" spin 1 1000 2>/dev/null
	done
	npuinject report . --format json >../both.json
	expect_json ../both.json '.runs == 2 and .launches == 6'
}

test_folders_of_several_hosts_are_one_run() {
	export SLURM_JOB_ID=41 SLURM_STEP_ID=0 SLURM_NTASKS=3
	as_workers SLURM_PROCID sh -c 'exec npuinject time --sim -o "run/node$SLURM_PROCID" "$0" spin 1 1000' \
		"$APP" 2>err
	expect_report '.runs == 1 and .complete and (.ranks | map(.rank)) == [0, 1, 2]' --by rank
	mv run nodes && mkdir run && for node in nodes/*; do cp -a "$node/." run; done
	expect_report '.runs == 1 and .complete and .launches == 3'
}

test_a_job_can_be_named() {
	for node in 0 1; do
		RANK=$node npuinject record --sim --job nightly -o run "$APP" spin 1 1000 2>err
	done
	expect_report '.launches == 2 and .complete'
	RANK=2 expect_status 2 npuinject record --sim --job other -o run true
	RANK=3 expect_status 127 npuinject record --sim --job nightly -o run ./absent
	expect_report '.launches == 2'
}

# Rank 0 has the most device time, in a kernel that no collective waits for.
test_the_straggler_is_the_last_in_and_not_the_busiest() {
	rank_trace a 0 100
	trace <<<$'machine a rank=0\nlaunch afterwards host=60000 ns=90000000'
	rank_trace a 1 2100
	rank_trace b 2 100
	expect_report '(.ranks | max_by(.total_us).rank == 0 and
		map([.last, (.wait_us, .late_us | round)]) == [[0, 10000, 0], [5, 0, 10000], [0, 10000, 0]]) and
		(.straggler | [.rank, .kernel, .kernel_us, .usual_us]) == [1, "small", 10500, 500]' --by rank
}

test_a_late_host_is_not_blamed_on_a_kernel() {
	rank_trace a 0 100
	rank_trace a 1 101 0 3000
	expect_report '.straggler | .rank == 1 and .kernel == null' --by rank
	text --by rank
	expect_match text '^Cause: none of its timed kernels'
}

test_a_wrong_clock_does_not_make_a_straggler() {
	rank_trace a 0 2100
	rank_trace a 1 100
	rank_trace b 2 100 700000
	expect_report '.straggler.rank == 0 and (.ranks | map(.wait_us | round)) == [0, 10000, 10000]' --by rank
	text --by rank
	expect_match text 'corrected by up to 700\.0 ms'
}

test_equal_ranks_have_no_straggler() {
	rank_trace a 0 100
	rank_trace a 1 110
	expect_report '.straggler == null and (.ranks | length) == 2' --by rank
}

test_workers_without_a_rank_go_by_host_and_device() {
	trace <<<$'machine node10 pid=7\nlaunch k ns=1000'
	trace <<<$'machine node2 pid=7\nlaunch k ns=9000 device=1'
	trace <<<$'machine node2 pid=8\nlaunch k ns=1000'
	trace <<<$'machine node2 pid=9\ncall aclrtMalloc stream=0'
	expect_report '(.ranks | map([.rank, .host, .device])) == [[0, "node2", 0], [1, "node2", 1], [2, "node10", 0]]
		and .straggler.rank == 1 and .straggler.kernel == "k"' --by rank
	text --by rank
	expect_match text 'by device time alone'
}

test_few_files_are_open_at_once() {
	skip_under valgrind "it keeps more descriptors for itself than the limit leaves"
	for rank in $(seq 0 39); do
		trace <<<"machine a rank=$rank"$'\nlaunch k ns=1000'
	done
	(ulimit -n 16 && expect_report '.ranks | length == 40' --by rank)
}
