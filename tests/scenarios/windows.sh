# --paused, --delay, --duration and npuinject ctl.
# shellcheck shell=bash source=training.bash
. "$SOURCE/tests/scenarios/training.bash"

ctl() {
	expect_status 0 npuinject ctl "$@"
}

test_a_paused_job_records_nothing_and_adds_nothing() {
	start_job calls time --paused
	tell job steps 50
	ctl "${PID[job]}" status --format json
	expect_json out ".processes == [{pid: ${PID[job]}, rank: null, state: \"idle\", step: 50, mode: null,
		start_step: null, stop_step: null, window: null}]"
	end_job 3
	expect_match job.err 'this run has no window'
	expect_match job.err 'The program was paused, and no window was recorded'
	expect_report run '.launches == 0 and .lost == 0 and .kernels == []'
	expect_equal "$(records 'select(.api)' | wc -l)" 0
	expect_equal "$(device_kernels .kernel | sort | uniq -c | xargs)" "100 add 50 spin"
}

# steps_10_to_12 calls|ranges|none [OPTION...]
steps_10_to_12() {
	start_job "$1" record --paused "${@:2}"
	tell job steps 4
	ctl run start time --start-step 10 --steps 3
	tell job steps 20
	eventually all_are idle
	expect_equal "$(launches_of run@1)" "$(launches_in_steps 10 12)"
	expect_report run@1 '.mode == "time" and .processes[0].complete and ([.kernels[].samples] | add) == 9'
	end_job
	expect_equal "$(launches_of run)" "$(launches_in_steps 10 12)"
}

test_steps_come_from_npuinject_step() {
	steps_10_to_12 calls
}

test_steps_come_from_mstx_ranges() {
	steps_10_to_12 ranges
	npuinject report run --by range >out
	expect_match out 'step 10'
	expect_no_match out 'step (9|13)'
}

test_steps_come_from_a_kernel_and_then_from_nothing_else() {
	steps_10_to_12 calls --step-kernel 'sp*'
}

test_a_replay_of_a_graph_with_the_step_kernel_begins_one_step() {
	start_job none record --paused --step-kernel spin
	tell job capture 3
	ctl run start --start-step 2 --steps 3
	tell job replay 9
	eventually all_are idle
	expect_json <(npuinject ctl run status --format json) '.processes[0].step == 8'
	end_job
	expect_equal "$(records 'select(.type == "graph_replay") | .replay' | xargs)" "3 4 5"
}

test_windows_of_both_modes_are_reported_alone_and_together() {
	start_job calls record --paused
	tell job steps 2
	ctl "$LAUNCHER" start
	expect_match out "^ *${PID[job]} +open +2 +record"
	expect_match out "/run@1"
	tell job steps 1
	expect_status 2 npuinject report run@1
	expect_match err 'no such window, or it has yet to close'
	ctl "$LAUNCHER" stop
	expect_report run@1 '.mode == "record" and .launches == 3'
	expect_equal "$(device_kernels .kernel | wc -l)" 9

	tell job steps 2
	ctl run start time
	tell job steps 2
	ctl run stop
	tell job steps 2
	expect_equal "$(launches_of run@1)" "$(launches_in_steps 2 2)"
	expect_equal "$(launches_of run@2)" "$(launches_in_steps 5 6)"
	expect_report run@1 '.mode == "record" and .cache == null'
	expect_report run@2 '.mode == "time" and all(.kernels[]; .samples == .launches)'
	# shellcheck disable=SC2016 # It is jq's variable.
	expect_json report.json '.floor_us as $floor | [.kernels[] | select(.name == "spin") |
		.median_us - $floor - 20 | fabs < 1] == [true, true]'
	end_job
	expect_report run '.mode == "time" and .launches == 9 and (.processes | length) == 1'
}

test_processes_are_listed_by_rank() {
	start_ranks 3 record --paused
	for target in run "$LAUNCHER"; do
		ctl "$target" status --format json
		expect_json out '[.processes[].rank] == [0, 1, 2]'
	done
	end_job
}

test_a_window_can_be_a_run_of_its_own_with_stacks() {
	start_ranks 2 record --paused
	tell_all steps 1
	ctl run start time --steps 2 -o own --stacks
	tell_all steps 5
	ctl run status --wait
	expect_equal "$(launches_of own)" "$(launches_in_steps 2 3; launches_in_steps 2 3)"
	expect_report own '.mode == "time" and .simulated and ([.processes[] | select(.complete).rank] | sort) == [0, 1]'
	npuinject report own --by site >out
	expect_match out 'training\.c'
	expect_status 3 npuinject ctl run start -o own
	expect_match err 'refused: it cannot write to .*/own: that holds another run'

	ctl "${PID[1]}" start
	tell_all steps 1
	ctl run stop
	expect_report run@1 '[.processes[].rank] == [1] and .launches == 3'
	expect_equal "$(npuinject export run@1 | jq -c 'select(.type == "launch").stack' | sort -u)" null
	ctl run start
	expect_equal "$(grep -c run@2 out)" 2
	end_job
}

test_a_duration_closes_the_window() {
	start_job none time --paused
	ctl run start --duration 0.05 --wait
	expect_match out idle
	tell job steps 1
	expect_report run@1 '.launches == 0 and .mode == "time"'
	end_job 3
}

test_delay_and_duration_make_one_window() {
	start_job calls time --duration 600
	tell job steps 2
	end_job
	expect_equal "$(launches_of run@1)" "$(launches_in_steps 0 1)"
	expect_equal "$(records 'select(.api).api' | head -n 1)" '"aclInit"'

	rm -r run job.*
	start_job calls time --delay 600
	tell job steps 2
	all_are armed
	end_job 3

	rm -r run job.*
	start_job calls time --delay 0.01 --duration 0.01
	eventually npuinject report run@1
	tell job steps 2
	end_job 3
}

test_an_exit_completes_the_open_window() {
	start_job calls record --paused
	ctl run start time -o own
	tell job steps 2
	end_job
	expect_report own '.processes[0].complete and ([.kernels[].samples] | add) == 6'
}

test_a_kill_leaves_the_open_window_readable() {
	start_job calls record --paused
	ctl run start -o own
	tell job steps 2
	kill -KILL "${PID[job]}"
	end_job 137
	expect_equal "$(launches_of own)" "$(launches_in_steps 0 1)"
}

test_a_graph_that_was_captured_while_paused_is_known_and_stamped() {
	local filter='.graphs | length == 1 and (.[0] | .kernels == 3 and .replays == 4 and .median_us > 90)'
	start_job none record --paused --graph-kernels
	tell job capture 3
	for where in "" --output=own; do
		tell job replay 2
		ctl run start time $where
		tell job replay 4
		ctl run stop
	done
	tell job replay 2
	end_job
	for where in run@1 own run; do
		expect_report "$where" "$filter"
		expect_json report.json '[.kernels[] | select(.name == "spin") | .samples == 12 and .median_us > 29] == [true]'
	done
}

test_a_tensor_that_went_unseen_gives_no_shapes() {
	start_job calls record --paused
	tell job shape 3
	tell job shape 0
	ctl run start
	tell job shape 7
	tell job steps 1
	ctl run stop
	tell job shape 0
	ctl run start
	tell job steps 1
	ctl run stop
	expect_report run@1 '[.kernels[] | select(.name == "add").shapes] == ["7"]'
	expect_report run@2 '[.kernels[] | select(.name == "add").shapes] == [null]'
	end_job
}

test_windows_come_and_go_while_threads_are_in_calls() {
	NPUSIM_LOG='' start_job calls record --paused
	tell job busy 1
	for round in {1..20}; do
		ctl run start time --duration 0.003 --wait
		ctl run start record --duration 0.001 --wait -o "own/$round"
	done
	tell job busy 0
	tell job steps 1
	end_job
	expect_report run '.lost == 0 and ([.kernels[].samples] | add) > 0 and
		all(.kernels[].skipped; .unfinished == null and .runtime_error == null)'
	expect_report own '.launches > 0 and all(.processes[]; .complete)'
}

# Descriptors, threads, mappings, then the heap's and the mappings' pages in KiB.
footprint() {
	local process=/proc/${PID[job]}
	echo "$(find "$process/fd" "$process/task" -mindepth 1 -maxdepth 1 | wc -l)" \
		"$(wc -l <"$process/maps")" "$(awk '/^RssAnon/ { print $2 }' "$process/status")"
}

test_a_thousand_windows_leak_nothing() {
	local before after
	skip_when_emulated "the emulator's memory is the process's"
	skip_under 'thread address valgrind' "its memory counts as the program's"
	NPUSIM_LOG='' start_job calls record --paused
	"$PROGRAMS/many_windows" "${PID[job]}" 1 20
	read -ra before < <(footprint)
	"$PROGRAMS/many_windows" "${PID[job]}" 21 1000
	read -ra after < <(footprint)
	expect_equal "${after[0]}" "${before[0]}"
	((after[1] <= before[1] + 2 && after[2] <= before[2] + 48)) || fail "${before[*]} became ${after[*]}"
	expect_equal "$(launches_of run@1019)" "$(launches_in_steps 18 18)"
	expect_equal "$(launches_of own/1020)" "$(launches_in_steps 19 19)"
	end_job
}

test_a_forked_child_listens_for_itself() {
	skip_when_emulated "it aborts when the child of a process with threads starts one"
	skip_under thread "the child of a process with threads may not start one"
	start_job calls record --paused
	ctl run start time
	mkfifo child.in child.out
	tell job fork 0
	await_answer child
	ctl run status --format json
	expect_json out '[.processes[].state] == ["open", "idle"]'
	expect_status 3 npuinject ctl "${PID[child]}" start time
	expect_match err 'forked from a process that had a device'
	ctl "${PID[child]}" start -o own
	tell child call 5
	ctl "${PID[child]}" stop
	expect_equal "$(npuinject export own | jq -r 'select(.api).api' | uniq -c | xargs)" "5 aclrtGetSocName"
	end_job 0
}

test_a_child_can_step_though_it_was_forked_in_the_middle_of_a_step() {
	start_job none record --paused
	tell job race 40
	end_job
}

test_a_program_may_take_our_descriptor() {
	local ours
	start_job calls record --paused
	ours=$(find "/proc/${PID[job]}/fd" -lname 'socket:*' -printf '%f\n' | sort -n | tail -n 1)
	tell job take "$ours"
	eventually npuinject ctl run status
	ctl run start time
	tell job steps 1
	ctl run stop
	expect_report run@1 '([.kernels[].samples] | add) == 3'
	expect_equal "$(readlink "/proc/${PID[job]}/fd/$ours"):$(wc -c <taken)" "$(realpath taken):0"
	end_job
}

test_another_user_is_not_obeyed() {
	[ "$(id -u)" -eq 0 ] || skip "only root can be another user"
	start_job calls record --paused
	"$PROGRAMS/many_windows" "${PID[job]}" --as 54321
	ctl run status --format json
	expect_json out '.processes[0] | .state == "idle" and .window == null'
	"$PROGRAMS/many_windows" "${PID[job]}" --as 0
	all_are open
	end_job
}

test_what_cannot_be_done_is_refused() {
	expect_status 2 npuinject bench --sim --paused true
	expect_match err 'bench must see every call'
	expect_status 2 npuinject time --sim --duration 1,5 true
	expect_match err "bad value '1,5' for --duration: expected seconds such as 10 or 0.5, above 0"
	expect_status 2 npuinject ctl $$ begin
	expect_match err 'expected start, stop or status'
	expect_status 2 npuinject ctl $$ start bench
	expect_match err 'expected record or time'
	expect_status 2 npuinject ctl $$ stop --steps 1
	expect_match err '--steps is only for start'
	expect_status 2 npuinject ctl $$ status
	expect_match err 'no process of [0-9]+ listens'
	expect_status 2 npuinject ctl 99999999 status
	expect_match err 'there is no process'

	start_job calls record --paused
	ctl run start --steps 1
	expect_match err 'has shown no step so far'
	expect_status 3 npuinject ctl run start
	expect_match err 'has a window already'
	ctl run stop
	tell job steps 5
	expect_status 3 npuinject ctl run start --start-step 5
	expect_match err 'step 5 has begun already'
	end_job
}
