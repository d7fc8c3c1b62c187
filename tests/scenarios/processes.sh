# Workers join the run, and nothing is lost however a process ends.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

expect_family() {
	npuinject report run --format json >report.json
	expect_equal "$(launches '[.blocks, .kernel]' | sort)" \
		'[1,"Op_1a2b_7"]
[2,"spin"]
[3,"spin"]
[3,"spin"]
[4,"spin"]'
	# These were written before the fork, to the parent's file.
	expect_equal "$(launches 'select(.blocks == 1) | [.api, .binary != null]')" '["rtKernelLaunch",true]'
	expect_json report.json '([.processes[].launches] | sort) == [1, 1, 1, 2] and
		([.processes[].pid] | unique | length) == 3'
}

test_forked_spawned_and_execed_workers_join_the_run() {
	for mode in record time; do
		run $mode "$APP" family "$APP"
		expect_family
	done
	expect_json report.json '([.kernels[].samples] | add) == 5'
}

test_a_forked_childs_file_does_not_grow_with_its_parents_graphs() {
	local count sizes=()
	for count in 1 1000; do
		rm -rf run
		run record "$APP" fork_after_graphs $count
		expect_json report.json ".complete and .warnings == [] and (.processes | length) == 2 and
			(.graphs | length) == $count and (.graphs | map(.replays) | add) == 1"
		sizes+=("$(stat -c %s run/*.trace | sort -n | head -n 1)")
	done
	expect_equal "${sizes[1]}" "${sizes[0]}"
}

test_a_child_does_not_inherit_the_loaders_lock_from_a_thread_inside_us() {
	expect_status 0 preloaded "$APP" forks_beside_lookups
}

test_workers_of_a_bare_preload_join_the_run_from_another_folder() {
	preloaded "$APP" family "$APP"
	expect_family
}

test_children_of_a_shell_that_never_calls_the_runtime_share_one_run() {
	skip_when_emulated "the shell is the host's"
	bare LD_PRELOAD="$SHIM" bash -c '"$0" launches 1 1 && cd / && "$0" launches 2 1' "$APP"
	npuinject report --format json >report.json
	expect_json report.json '[.processes[].launches] == [1, 2]'
}

test_the_rank_comes_from_the_launcher() {
	RANK=5 run record "$APP" launches 1 1
	expect_json report.json '.processes[0].rank == 5'
}

test_every_finished_record_outlives_a_sudden_end() {
	for ending in kill:137 crash:134 _exit:0; do
		for mode in record time; do
			expect_status "${ending#*:}" npuinject $mode --sim -o run --overwrite "$APP" ends_by "${ending%:*}"
			expect_match err "incomplete"
			npuinject report run --format json >report.json
			expect_json report.json '.launches == 5000 and .lost == 0 and (.processes[0].complete | not)'
		done
	done
}

test_an_exit_with_threads_still_launching_is_incomplete() {
	for options in record "time --wait-limit 1"; do
		# shellcheck disable=SC2086 # Several words.
		run $options "$APP" ends_by threads
		expect_json report.json '.launches > 5000 and (.processes[0].complete | not)'
	done
}

test_a_run_can_be_read_while_it_is_written() {
	mkfifo go said
	preloaded "$APP" pauses <go >said &
	exec 3>go
	read -r _ <said
	npuinject report run --format json >report.json
	expect_json report.json '.launches == 7 and (.processes[0].complete | not)'
	echo >&3
	wait $!
	npuinject report run --format json >report.json
	expect_json report.json '.launches == 9 and .processes[0].complete'
}

expect_loss_counted() {
	expect_equal "$(cat out)" "done"
	expect_equal "$(grep -c "stopped recording.*$1" err)" 1
	npuinject report run --format json >report.json
	expect_json report.json '.launches > 1000 and .lost > 1000 and .launches + .lost_launches == 20000'
}

test_max_size_stops_recording_and_counts_the_loss() {
	for mode in record time; do
		run $mode --max-size 256K "$APP" launches 20000 1
		expect_loss_counted "size limit"
		expect_equal "$(stat -c %s run/*.trace)" $((256 << 10))
	done
}

test_a_file_size_limit_does_not_kill_the_program() {
	unset NPUSIM_LOG
	ulimit -f 300
	expect_status 0 preloaded "$APP" launches 20000 1
	expect_loss_counted "size limit"
}

test_a_full_disk_stops_recording_and_counts_the_loss() {
	mkdir disk
	unshare -rm mount -t tmpfs tmpfs disk 2>/dev/null || skip "cannot mount a small disk here"
	expect_status 0 unshare -rm sh -c 'mount -t tmpfs -o size=320k tmpfs disk &&
		npuinject record --sim -o disk/run "$0" launches 20000 1 && cp -r disk/run run' "$APP"
	expect_loss_counted "No space left"
}

test_a_launch_takes_at_most_48_bytes_and_brief_threads_share_a_chunk() {
	unset NPUSIM_LOG
	run record "$APP" launches 60000 1
	[ "$(stat -c %s run/*.trace)" -le $((48 * 60000)) ]

	expect_status 0 preloaded NPUINJECT_OVERWRITE=1 "$APP" brief_threads 500
	expect_equal "$(records '.tid // empty' | sort -u | wc -l)" 500
	expect_equal "$(stat -c %s run/*.trace)" $((128 << 10))
}
