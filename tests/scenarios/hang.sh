# A job that stands still: told by the watchdog, and read from the folder after a kill.
# shellcheck shell=bash source=job.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/job.bash"

# hangs MODE [OPTION...] PROGRAM...
hangs() {
	ulimit -c 0
	expect_status 134 npuinject "$1" --sim -o run --overwrite --hang-timeout 1 --on-hang abort "${@:2}"
	finding hang
}

# killed_in CALL STEP...: records the job with no option, and kills it once that call has begun.
killed_in() {
	start_job "${@:2:$#-2}" say "${!#}"
	await grep -q said out
	await are_blocked 1
	# While it may only be busy, nothing is made of it.
	npuinject report run --format json >running.json
	kill_job
	finding hang
	expect_json finding.json ".severity == \"warning\" and .message == \"the record ends inside $1\""
	expect_match details "^Thread $! is blocked in $1.*, since $(date -u +%Y)-.* UTC$"
}

stream_of() {
	launches "select(.kernel == \"$1\") | .stream" | head -1
}

test_record_lists_what_was_not_seen_to_finish_and_who_waits() {
	hangs record "$JOB" add=3 sync add=1 await_value=7 read=0 sync_in_thread sync_device
	# The device did run one more than the host saw.
	expect_equal "$(device_kernels .kernel | wc -l)" 4
	expect_json finding.json ".severity == \"error\" and .stream == $(stream_of add) and
		.kernel == \"add\" and .launch == 4 and .certainty == \"possible\""
	expect_equal "$(sed 's/, task [0-9]*//; /^Thread/d' details)" \
		"Not seen to finish on device 0 stream $(stream_of add), oldest first:
  add, launch 4
  aclrtValueWait, which waits for the value at $(sed -n 's/^value //p' out)
  add_from, launch 1"
	expect_match details "^Thread $(device_kernels .tid | head -1) is blocked in aclrtSynchronizeDevice,"
	expect_match details "in aclrtSynchronizeStream on device 0 stream $(stream_of add),"
}

test_time_names_the_very_kernel() {
	hangs time "$JOB" add=3 forever add=2 sync
	expect_equal "$(device_kernels 'select(.kernel | test("^(add|spin)")) | .kernel' | xargs)" "add add add"
	expect_json finding.json '.kernel == "forever" and .launch == 1 and .certainty == "likely"'
	expect_no_match details 'add, launch 3'
}

test_bench_counts_what_it_has_replayed_as_finished() {
	hangs bench --max-samples 5 "$JOB" add=1 forever sync
	expect_json finding.json '.kernel == "forever"'
}

test_a_wait_for_an_event_leads_to_the_stream_that_stands() {
	hangs record --stacks "$JOB" stream=1 await_notify=0 add=1 record stream=0 await_event read=0 sync
	expect_equal "$(device_kernels .kernel)" ""
	expect_json finding.json ".stream == $(stream_of add) and .kernel == null and
		(.earlier_stack | any(test(\"wait_for_notify\")))"
	expect_match details '^  aclrtWaitAndResetNotify, which waits for notify 0x'
	expect_match details "^  aclrtStreamWaitEvent, which waits for an event that device 0 stream $(stream_of add) records$"
}

test_a_launch_that_blocks_on_a_full_queue_is_shown() {
	hangs record "$JOB" await_notify=0 add=3000
	expect_match details ' in aclrtLaunchKernelWithHostArgs on device 0 stream'
	expect_match details "^  and $(($(launches .kernel | wc -l) - 4)) more$"
}

test_a_stream_that_nobody_waits_for_is_reported_and_the_program_goes_on() {
	npuinject record --sim -o run --hang-timeout 1 "$JOB" await_value=7 add=1 await_file \
		release_value=7 await_file=1 sync >out 2>err &
	await grep -q 'hang: device 0 stream .* has shown no progress for 1 s' err
	touch go-0
	await grep -q 'has moved again' err
	touch go-1
	wait $!
	expect_equal "$(device_kernels .kernel)" '"add"'
	finding hang
	expect_no_match details Thread
}

test_neither_an_idle_stream_nor_a_slow_one_is_a_hang() {
	run record --hang-timeout 2 "$JOB" add=1 stream=1 crawl=25
	expect_json report.json '.findings == []'
}

test_the_folder_of_a_killed_job_says_where_it_stood() {
	killed_in aclrtSynchronizeStream add=2 sync forever sync
	expect_json running.json '.findings == []'
	expect_json finding.json '.kernel == "forever" and .certainty == "likely"'
}

test_what_the_host_saw_through_events_counts_as_finished() {
	killed_in aclrtSynchronizeEvent stream=1 add=2 record stream=0 await_event sync \
		stream=1 read=0 record sync_event await_notify=0 record sync_event
	expect_equal "$(device_kernels .kernel | xargs)" "add add add_from"
	expect_equal "$(sed -n 's/^  \([a-zA-Z_]*\).*/\1/p' details | xargs)" \
		"aclrtWaitAndResetNotify aclrtRecordEvent"
}

test_what_was_captured_is_not_taken_for_queued() {
	killed_in aclrtSynchronizeStream capture add=2 forever end_capture replay sync
	expect_equal "$(grep '^  ' details)" "  graph 1, replay 1"
}

test_a_paused_process_lists_nothing_stale() {
	hangs record --paused "$JOB" add=1 await_notify=0 sync
	expect_equal "$(cat details)" "The trace lacks its latest calls, so no more can be said"
}

test_a_job_killed_outside_any_wait_has_no_finding() {
	start_job add=1 sync add=1 stand
	await grep -q standing out
	kill_job
	npuinject report run --format json >report.json
	expect_json report.json '.findings == []'
}

# start_ranks [OPTION...]: in the background.
start_ranks() {
	npuinject record --sim -o run "$@" ./ranks 2>err &
	trap 'xargs kill -9 <pids 2>/dev/null || true' EXIT
	await test -s pids
}

kill_ranks() {
	xargs kill -9 <pids 2>/dev/null || true
	trap - EXIT
	wait $! || true
	npuinject report run --format json >report.json
}

test_the_rank_that_never_came_is_named_at_once_and_in_the_report() {
	local usual="join=4 reduce=11 sync barrier reduce=3 sync"
	write_launcher "$usual" "$usual" "join=4 reduce=11 sync barrier sync stand" "$usual"
	start_ranks --hang-timeout 2
	await eval '[ "$(grep -c "rank 2 never entered AllReduce 13$" err)" = 3 ]'
	kill_ranks
	expect_equal "$(jq -s 'map(select(.type == "host_function")) | length' device-0.log)" 12
	expect_json report.json '.findings[0] | .kind == "hang" and .severity == "error" and
		.message == "rank 2 never entered AllReduce 13" and .processes == 3'
	expect_json report.json '.findings[1].details | any(test("^  AllReduce 13, which waits for its peers"))'
}

test_missing_ranks_are_read_from_the_folder_after_a_kill() {
	local early="join=4 reduce=2 sync"
	write_launcher "$early barrier say sync" "$early say" "$early say stand" "$early barrier say sync"
	start_ranks
	for rank in 0 1 2 3; do
		await grep -qs said "out-$rank"
	done
	await test ! -e "/proc/$(cut -d ' ' -f 2 pids)/fd/0"
	await are_blocked 2
	kill_ranks
	expect_json report.json '.findings[0] | .message == "ranks 1-2 never entered Barrier 3" and
		(.details[0] | endswith("It has exited."))'
}

test_a_rank_that_never_joins_is_named() {
	write_launcher "join=3" "stand" "join=3"
	start_ranks
	await are_blocked 2
	kill_ranks
	expect_json report.json '.findings[0].message == "rank 1 never entered HcclCommInitRootInfo"'
}

test_a_call_that_waits_for_no_stream_is_a_hang_too() {
	ulimit -c 0
	expect_status 134 npuinject record --sim -o run --hang-timeout 1 --on-hang abort "$JOB" join=2
	expect_match err 'hang: a call has not returned for 1 s'
	expect_match err 'in HcclCommInitRootInfo, which waits for its peers in a communicator of 2'
}

test_options_that_cannot_work_together_are_refused() {
	expect_status 2 npuinject record --sim --on-hang abort true
	expect_match err 'needs --hang-timeout'
	expect_status 2 npuinject record --sim --ring 2M --max-size 1M true
	expect_match err 'max-size would stop'
}
