# `bench` replays kernels, and leaves the program the bytes that it would have had.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

# So that a busy machine does not end the sampling.
export NPUINJECT_MAX_TIME=60

# bench_unchanged [OPTION...] -- STORY...
bench_unchanged() {
	local options=()
	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	bare "$APP" "${@:2}" >without
	run bench "${options[@]}" "$APP" "${@:2}"
	[ -s out ]
	expect_equal "$(cat out)" "$(cat without)"
}

# expect_rows FILTER: it holds for every row.
expect_rows() {
	expect_json report.json "(.kernels | length) > 0 and all(.kernels[]; $1)"
}

test_each_row_is_replayed_once_and_later_launches_are_only_recorded() {
	bench_unchanged -- accumulates 0
	expect_equal "$(cat out)" 15
	expect_json report.json '.launches == 10 and (.kernels | length) == 2 and .cache == "clear"'
	expect_rows '.launches == 5 and .samples == 32 and .cold_samples == 32 and
		.stop == "precise" and .warm_ups == 8 and .snapshot == "all"'
	# For each row: the first pass, the warm-ups, the samples and the pass that the program keeps.
	expect_equal "$(device_kernels 'select(.kernel == "add")' | wc -l)" $((2 * (1 + 8 + 32 + 1) + 8))
}

test_the_time_is_the_kernels_whatever_the_host_spends() {
	NPUSIM_LAUNCH_US=200 run bench "$APP" spin 1 20000
	expect_row spin '(.median_us - $floor - 20 | fabs) <= 0.02 * 20'
}

test_the_restore_comes_before_the_clear() {
	run bench --warm-up 0 "$APP" in_pool
	expect_equal "$(jq -r 'select(.stream == $stream) | .kernel // .type' --argjson stream "$(launches .stream)" \
		device.log | tail -n 8 | xargs)" \
		"copy notify_wait event_record npuinject_l2_sweep event_record add event_record add"
	expect_equal "$(device_kernels 'select(.kernel == "add") | .l2_miss_bytes > 0' | sed '1d;$d' | sort -u)" true
}

test_cache_both_gives_a_warm_and_a_cold_row() {
	run bench --cache both "$APP" reread
	expect_json report.json '.launches == 5 and (.kernels | sort_by(.cache) |
		map([.cache, .samples, .cold_samples]) == [["clear", 32, 32], ["keep", 32, 0]] and
		.[0].median_us > 1.5 * .[1].median_us)'
	expect_status 2 npuinject time --sim --cache both "$APP" reread
}

test_sampling_goes_on_until_precise_or_out_of_budget() {
	NPUSIM_NOISE=3 run bench "$APP" spin 1 20000
	expect_rows '.samples > 32 and .samples < 1000 and .stop == "precise"'
	NPUSIM_NOISE=3 run bench --max-samples 40 "$APP" spin 1 20000
	expect_rows '.samples == 40 and .stop == "sample_budget"'
	unset NPUSIM_LOG
	NPUSIM_NOISE=90 run bench --max-samples 1000000 --max-time 0.3 "$APP" spin 1 20000
	expect_rows '.stop == "time_budget"'
}

test_only_what_changed_is_restored_however_much_is_allocated() {
	for other in 0 $((64 << 20)); do
		bench_unchanged -- accumulates "$other"
		expect_rows ".restored_bytes == 4096 and .snapshot_bytes == 4096 + $other"
		expect_equal "$(jq 'select(.type == "copy") | .bytes' device.log | sort -u)" 4096
	done
	bench_unchanged -- in_pool
	expect_rows '.restored_bytes == 65536'
}

test_past_the_limit_only_what_the_arguments_reach_is_saved() {
	bench_unchanged --snapshot-limit 1M -- accumulates $((8 << 20))
	expect_rows '.snapshot == "arguments" and .snapshot_bytes == 4096 and .samples == 32'
	expect_match err "arguments"
}

test_memory_that_is_reached_through_a_pointer_is_restored() {
	for limit in 1G 0; do
		bench_unchanged --snapshot-limit $limit -- indirect
		expect_rows '.samples == 32'
	done
}

test_every_form_of_arguments_replays() {
	for limit in 1G 0; do
		bench_unchanged --snapshot-limit $limit -- forms
		expect_equal "$(cat out)" 111111
		expect_json report.json '[.kernels[].samples] == [32, 32, 32, 32, 32, 32]'
	done
}

test_other_threads_and_streams_lose_nothing() {
	bench_unchanged -- meanwhile
	expect_rows '.samples == 32'
}

test_a_kernel_whose_arguments_never_repeat_is_not_benched_for_ever() {
	bench_unchanged --max-samples 1 --warm-up 0 -- seeded 200
	expect_equal "$(launches .skipped | sort | uniq -c | xargs)" "64 replayed 136 too_many_rows"
}

test_each_case_is_benched_and_count_limits_the_rows() {
	run bench "$APP" cases first second first
	expect_json report.json '[.kernels[] | [.case, .launches, .samples]] | sort ==
		[[null, 1, 32], ["first", 2, 32], ["second", 1, 32]]'
	bench_unchanged --count 3 -- seeded 10
	expect_json report.json '[.kernels[].samples] | add == 3 * 32'
}

expect_in_place() {
	expect_rows ".samples == 1 and .stop == \"$1\""
}

test_what_cannot_be_replayed_is_timed_once_in_place_with_the_reason() {
	bench_unchanged -- unsafe peer
	expect_in_place shared_memory
	bench_unchanged -- unsafe host
	expect_in_place host_memory
	NPUSIM_MEMORY=$((64 << 20)) bench_unchanged --cache keep -- unsafe big
	expect_in_place no_room
	bench_unchanged -- routes cpu
	expect_in_place ai_cpu
	bench_unchanged --wait-limit 1 -- gated 1500
	expect_in_place not_drained
	expect_match err "add is timed once in place"
}

test_an_error_that_our_drain_took_reaches_the_program() {
	bench_unchanged -k spin -- earlier_fault
	expect_match out "synchronize 5070"
	bench_unchanged -- earlier_fault
	expect_row add_42 '.samples == 0 and .stop == "failed"'
}

test_a_failing_call_of_ours_leaves_the_right_bytes() {
	for failure in aclrtMalloc:2 aclrtMalloc:3 aclrtMemcpy:{1,2,3,4} aclrtMemcpyAsync:{1,9} aclrtRecordEvent:{14,60} \
		aclrtLaunchKernelWithHostArgs:{8,9,30} aclrtSynchronizeStreamWithTimeout:1+:207000 aclrtCreateEventWithFlag:1+; do
		echo "$failure"
		expect_status 0 preloaded NPUINJECT_OVERWRITE=1 NPUINJECT_MODE=bench NPUSIM_FAIL="$failure" "$APP" in_pool
		expect_equal "$(cat out)" 3
	done
}

test_memory_that_went_with_a_reset_is_not_saved() {
	run bench "$APP" after_reset
	expect_rows '.snapshot == "all" and .snapshot_bytes == 64'
}

test_a_terminal_gets_a_progress_line_and_a_pipe_does_not() {
	command -v script >/dev/null || skip "there is no script(1)"
	script -qec "npuinject bench --sim -o shown '$APP' in_pool" /dev/null >screen
	expect_match screen "add: 32 samples, \+/- 0.0%"
	run bench "$APP" in_pool
	expect_no_match err "\+/-"
}

test_a_copy_that_synchronizes_reports_the_fault_that_we_took() {
	bare "$APP" fault_then_copy >without
	expect_match without "^5070"
	expect_status 3 npuinject bench --sim "$APP" fault_then_copy
	expect_equal "$(cat out)" "$(cat without)"
}

test_arguments_in_device_memory_tell_rows_apart() {
	run bench "$APP" on_device
	expect_json report.json '.floor_us as $floor | [.kernels[] | [.launches, (.median_us - $floor | round)]] |
		sort == [[2, 1], [2, 100]]'
}
