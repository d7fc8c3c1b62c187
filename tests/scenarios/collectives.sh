# HCCL's calls: what is recorded of them, and what the modes leave alone.
# shellcheck shell=bash source=job.bash
. "$SOURCE/tests/scenarios/job.bash"

collectives() {
	records "select(.type == \"collective\") | $1"
}

test_an_all_reduce_sums_across_processes_in_both_layouts() {
	local steps="join=3 check_reduce barrier sync leave"
	write_launcher "$steps" "$steps" "$steps"
	bare ./ranks
	for layout in merged split; do
		NPUSIM_LAYOUT=$layout run record ./ranks
		expect_json report.json '[.processes[].rank] | sort == [0, 1, 2]'
		expect_equal "$(collectives '[.communicator, .ranks]' | sort -u | wc -l)" 1
		expect_equal "$(collectives 'select(.rank == 2) | [.api, .sequence, .bytes, .ranks]')" \
			'["HcclCommInitRootInfo",null,null,3]
["HcclAllReduce",1,3145724,3]
["HcclBarrier",2,null,3]
["HcclCommDestroy",null,null,3]'
		expect_equal "$(launches .kernel | sort)" \
			"$(cat device-?.log | jq -c 'select(.type == "kernel") | .kernel' | sort)"
	done
}

test_a_refused_collective_takes_no_number() {
	run record "$JOB" join=1 reduce=1 refused_reduce reduce=1 sync
	expect_equal "$(collectives 'select(.api == "HcclAllReduce") | [.sequence, .result]')" \
		$'[1,0]\n[null,2]\n[2,0]'
}

test_launches_inside_a_collective_are_only_recorded() {
	run time "$JOB" join=1 add=2 reduce=3 add=1 sync
	expect_row add '.samples == 3'
	expect_row AllReduce '.launches == 3 and .samples == 0 and .skipped == {collective: 3}'
	# Nothing of ours lies among the twelve tasks of the three collectives.
	jq -j --argjson stream "$(launches .stream | head -1)" \
		'select(.stream == $stream) | .type + " "' device.log >tasks
	expect_match tasks '(kernel copy host_function copy ){3}'
}

test_bench_does_not_replay_in_a_process_that_has_peers() {
	run bench "$JOB" join=1 add=1 sync
	expect_equal "$(records 'select(.type == "bench") | .stop')" '"shared_memory"'
	expect_equal "$(device_kernels 'select(.kernel == "add") | .kernel')" '"add"'
}

test_every_collective_is_decoded() {
	run record "$PROGRAMS/hccl_calls" every 1
	expect_equal "$(collectives '"\(.api) \(.sequence) \(.bytes) \(.peer) \(.stream != null)"' | tr -d '"')" \
		'HcclCommInitClusterInfo null null null false
HcclBarrier 1 null null true
HcclAllReduce 2 40 null true
HcclBroadcast 3 22 2 true
HcclReduce 4 24 3 true
HcclSend null 26 0 true
HcclRecv null 28 2 true
HcclBatchSendRecv null 34 null true
HcclScatter 5 120 0 true
HcclAllGather 6 128 null true
HcclAllGatherV 7 20 null true
HcclReduceScatter 8 136 null true
HcclReduceScatterV 9 20 null true
HcclAlltoAll 10 144 null true
HcclAlltoAllV 11 20 null true
HcclAlltoAllVC 12 200 null true
HcclCommDestroy null null null false'
}

test_subcommunicators_are_told_apart_by_their_members() {
	# shellcheck disable=SC2016 # For the inner shell.
	run record bash -c 'for rank in 0 1 2 3; do "$0" sub $rank; done' "$PROGRAMS/hccl_calls"
	collectives '{communicator, ranks, rank}' | jq -s 'group_by(.communicator) | map(map(.rank))' >groups
	expect_json groups 'sort == [[0, 1], [0, 1], [0, 1, 2, 3]]'
	expect_json report.json '[.processes[].rank] == [0, 1, 2, 3]'
}

# expect_rank RANK [VARIABLE=VALUE...] WHAT
expect_rank() {
	run record env "${@:2:$#-2}" "$PROGRAMS/hccl_calls" "${!#}"
	expect_json report.json ".processes[0].rank == $1"
}

test_the_rank_comes_from_the_communicator_unless_it_is_only_a_part() {
	expect_rank 1 unseen
	expect_equal "$(collectives .sequence)" $'1\n2'
	expect_rank 1 SLURM_PROCID=0 unseen
	expect_rank 5 RANK=5 unseen
	expect_rank 0 RANK=0 WORLD_SIZE=8 unseen
	expect_rank null all
	expect_equal "$(collectives 'select(.sequence) | [.rank, .sequence]')" $'[0,1]\n[1,1]'
}
