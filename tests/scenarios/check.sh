# `check` of memory and leaks, beyond the gallery: its limits, and what it must keep quiet about.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

GUARDED=$PROGRAMS/guarded_app
export TEST_KERNELS=$PROGRAMS/guarded_kernels.o

# check STATUS [OPTION...] PROGRAM...: leaves the report in report.json.
check() {
	expect_status "$1" npuinject check --sim -o run --overwrite "${@:2}"
	npuinject report run --format json >report.json
}

# expect_findings FILTER LINES: what the filter gives for each finding, in any order.
expect_findings() {
	expect_equal "$(jq -r ".findings[] | select(.kind != \"device-error\") | [$1] | map(tostring) | join(\" \")" \
		report.json | sort)" "$(sort <<<"$2")"
}

# expect_clean STORY...: by default, and under every check.
expect_clean() {
	local checks
	for checks in all memory; do
		check 0 --checks $checks --strict "$GUARDED" "$@"
		expect_json report.json '.findings == []'
	done
}

test_an_overflow_is_found_to_the_byte() {
	mkdir none
	local route size
	for route in "" --kernel-dir=none; do
		for size in 1 63 64 1001; do
			check 0 $route "$GUARDED" pokes $size 0 $((size + 1)) 1
			expect_findings '.kind, .severity, .kernel, .certainty, .offset, .bytes, .details[0]' \
				"overflow warning poke certain $size 1 Written there: 11"
		done
	done
	expect_match err 'guards are read by copies'
	expect_equal "$(device_kernels .kernel | sort -u | xargs)" "peek poke"
}

test_padding_is_the_chips_and_strict_makes_it_an_error() {
	check 0 "$GUARDED" pokes 100 159 1 1
	check 1 "$GUARDED" pokes 100 160 1 1
	check 1 --strict "$GUARDED" pokes 100 159 1 1
	check 0 --sim=Ascend950PR_9579 "$GUARDED" pokes 100 127 1 1
	check 1 --sim=Ascend950PR_9579 "$GUARDED" pokes 100 128 1 1
}

test_what_a_program_leaves_in_the_padding_stays_there() {
	mkdir none
	local route size
	for route in "" --kernel-dir=none; do
		for size in 100 128; do
			check 0 $route "$GUARDED" padded $size kernel
			expect_equal "$(cat out)" 1111111111111111
			expect_findings '.severity, .kernel, .count' "warning poke 1"
		done
		check 1 --strict $route "$GUARDED" padded 100 fill 200
		expect_equal "$(cat out)" 1111111111111111
		expect_findings '.kind, .kernel, .offset, .bytes' "overflow poke 100 200"
		expect_match err 'Its padding had been written before'
	done
}

test_repeats_are_counted_and_the_next_kernel_is_not_blamed() {
	mkdir none
	for route in "" --kernel-dir=none; do
		check 1 $route "$GUARDED" pokes 100 90 200 500
		expect_findings '.kernel, .launch, .count, .offset, .bytes' "poke 1 500 100 190"
		expect_equal "$(grep -c '^npuinject: error: overflow' err)" 1
		expect_json report.json '.checked.launches == 501 and .unchecked == {}'
	done
}

test_a_finding_has_its_stacks_and_survives_a_crash() {
	check 137 "$GUARDED" pokes 100 -8 8 1 crash
	expect_match err '^npuinject: error: underflow'
	expect_findings '.kind, .offset, (.stack, .allocation_stack | any(test("^main ")))' "underflow -8 true true"
	expect_json report.json '.checked.launches == 2'
}

test_a_program_that_never_waits_is_checked_at_exit() {
	check 1 "$GUARDED" pokes 100 0 200 1 exit
	expect_findings '.kind, .kernel' "overflow poke"
}

test_the_bare_preload_checks_too() {
	expect_status 0 preloaded NPUINJECT_MODE=check NPUINJECT_CHECKS=memory,leak "$GUARDED" pokes 100 0 200 1
	expect_match err 'error: overflow'
	expect_match err 'with 1 finding'
}

test_what_no_reading_follows_is_swept_and_blamed_less_surely() {
	check 1 --exclude poke "$GUARDED" pokes 100 0 200 1
	expect_findings .certainty possible
	expect_match err "Not checked: 1 launch \(not_selected\): left out by --exclude 'poke'"
	check 1 "$GUARDED" hidden
	expect_findings '.kind, .kernel, .certainty, .offset' "overflow poke possible 128"
	expect_json report.json '.unchecked.hidden_arguments == 1'
}

test_many_buffers_take_turns_in_sweeps() {
	check 137 "$GUARDED" distant 1500 1
	expect_json report.json '.findings == []'
	check 137 "$GUARDED" distant 1500 2
	expect_findings '.kind, .certainty, .offset' "overflow possible 200"
}

test_a_stream_that_is_held_keeps_its_room() {
	check 1 "$GUARDED" held 1500
	expect_findings '.kind, .launch, .certainty' "overflow 1500 possible"
	expect_json report.json '.unchecked.backlog > 1000 and .unchecked.backlog + .checked.launches == 1500'
}

test_huge_pages_have_a_guard_only_at_their_end() {
	check 1 "$GUARDED" pokes $((4 << 20)) $((4 << 20)) 100 1
	expect_json report.json '.findings[0].bytes == 100 and .unchecked.no_front_guard == 1'
}

test_freed_memory_is_read_at_a_synchronize_and_in_full_when_it_leaves() {
	check 137 "$GUARDED" freed 1000 10 0
	expect_findings '.kind, .offset, .bytes, (.free_stack | length > 0)' "use-after-free 10 3 true"
	check 137 --quarantine 1M "$GUARDED" freed 400000 300000 2
	expect_findings '.kind, .kernel, .offset' "use-after-free poke 300000"
}

test_the_quarantine_outlasts_the_reset_of_another_device() {
	check 1 "$GUARDED" freed_before_a_reset
	expect_findings '.kind, .kernel, .offset, .bytes' "use-after-free poke 0 3"
}

test_the_quarantine_keeps_to_its_bound() {
	check 0 --quarantine 1M "$GUARDED" churn 100000 50
	expect_json out '. > 800000 and . <= 1048576'
	check 0 --quarantine 0 "$GUARDED" churn 100000 50
	expect_equal "$(cat out)" 0
	expect_json report.json '.unchecked.unquarantined == 50'
}

test_bad_frees_and_copies_are_named_and_answered_as_without_us() {
	bare "$GUARDED" bad_calls >alone
	check 1 "$GUARDED" bad_calls
	expect_equal "$(cat out)" "$(cat alone)"
	expect_findings '.kind, .buffer_bytes, .offset, .bytes' "double-free 200 null null
invalid-free 100 -4096 1
invalid-free null null null
invalid-free 100 null null
use-after-free 200 7 10
bad-copy 100 -3 3
bad-copy 300 300 50
bad-copy 100 100 1
free-in-flight 100 null null"
}

test_an_argument_is_judged_by_the_evidence_that_it_is_a_pointer() {
	check 1 "$GUARDED" bad_arguments
	expect_findings '.launch, .argument, .severity, .offset, .message' \
		"1 4 warning 64 an argument points into memory that has been freed
2 1 error 5 an argument points into memory that has been freed
3 1 error null an argument points at no allocation
4 1 warning 256 a tensor of 400 bytes is described there, and runs past the end of its buffer"
}

test_a_pool_is_checked_by_its_regions() {
	expect_clean pool 0 0
	check 1 "$GUARDED" pool 200 8
	expect_findings '.kind, .kernel, .buffer_bytes, .offset, .bytes' "overflow poke 1000 1000 200
bad-copy null 1000 1000 8"
}

test_the_examples_are_clean() {
	for name in operators pipeline; do
		check 0 --checks memory,leak --strict "$BUILD/examples/$name/$name"
		expect_json report.json '.findings == [] and .checked.launches == .launches'
	done
}

test_cooperating_launches_and_a_client_with_only_the_rt_layer_are_clean() {
	check 0 "$BUILD/examples/cooperating/cooperating"
	expect_json report.json '.findings == [] and .unchecked.cooperating > 0'
	TEST_KERNELS=$PROGRAMS/kernels.o check 0 "$PROGRAMS/looking_host" plugin "$PROGRAMS/rt_plugin.so" triton
	expect_equal "$(cat out)" 6
	expect_json report.json '.findings == [] and .checked.launches == 3'
}

test_a_buffer_may_span_mappings() {
	expect_clean mappings 0
	check 1 "$GUARDED" mappings 8
	expect_findings '.kind, .bytes' "bad-copy 8"
}

test_ranges_alignment_and_exports_are_as_without_us() {
	bare "$GUARDED" layout >alone
	expect_clean layout
	expect_equal "$(cat out)" "$(cat alone)"
	expect_equal "$(grep -c 'export 0' out)" 12
}

test_integers_are_not_taken_for_pointers() {
	expect_clean lookalikes
}

test_memory_stays_while_its_guards_are_read_whoever_frees_it() {
	check 0 "$GUARDED" freed_by_a_stranger
	expect_json report.json '.findings == [] and .unchecked.unread == null'
}

test_threads_and_streams_may_use_neighbouring_buffers() {
	expect_clean neighbours
	check 0 --quarantine 16K "$GUARDED" neighbours
	expect_json report.json '.findings == [] and .checked.launches == 120'
}

test_only_the_stubs_status_buffer_may_be_freed_in_flight() {
	expect_clean stub 8
	expect_json report.json '.unchecked.status_buffer == 5'
	check 1 "$GUARDED" stub 16
	expect_findings '.kind, .count' "free-in-flight 5
use-after-free 1"
}

test_a_reset_that_leaves_the_device_open_disturbs_nothing() {
	check 0 --wait-limit 10 "$GUARDED" shares_the_device
	expect_no_match err 'stood still'
	expect_json report.json '.findings == [] and .unchecked == {status_buffer: 1}'
}

test_any_way_to_wait_will_do_before_a_free() {
	expect_clean waits
}

test_a_flag_in_the_hosts_memory_will_do_before_a_free() {
	expect_clean polls
}

test_a_stream_is_idle_after_a_synchronize() {
	skip_under valgrind "the stream must become idle within about a millisecond"
	expect_status 0 preloaded LD_PRELOAD="$SHIM:$PROGRAMS/lagging.so" NPUINJECT_MODE=check "$GUARDED" asks_again
	expect_equal "$(cat out)" 0
}

test_a_capture_is_left_alone_and_each_replay_is_checked() {
	expect_clean graph 0
	expect_equal "$(device_kernels 'select(.model) | .kernel' | xargs)" "poke poke poke"
	expect_json report.json '.checked.allocations == 3 and .checked.graph_replays == 3 and .unchecked == {capture: 2}'
	check 1 "$GUARDED" graph 100
	expect_findings '.kind, .kernel, .argument, .count, .offset, .details[1]' "overflow poke 1 3 100 In replay 1 of graph 1"
}

test_kernels_that_wait_for_each_other_finish() {
	check 0 "$GUARDED" meeting
	expect_json report.json '.findings == [] and .checked.launches == 2'
	check 0 "$GUARDED" hogging
	expect_no_match err 'stood still'
}

test_with_no_room_the_allocation_succeeds_unguarded() {
	NPUSIM_MEMORY=$((8 << 20)) check 0 "$GUARDED" full
	expect_json report.json '.findings == [] and .checked.allocations == 1 and .unchecked.no_room == 1'
	expect_match err 'Not checked: 1 allocation \(no_room\)'
}

test_a_failing_call_of_ours_is_made_up_for_or_counted() {
	for call in aclrtBinaryLoadFromData:2 aclrtPointerGetAttributes aclrtMallocHost; do
		NPUSIM_FAIL=$call check 1 "$GUARDED" pokes 100 0 200 1
		expect_findings '.kind, .offset, .bytes' "overflow 100 100"
	done
	expect_findings '.certainty, .kernel, .details[1]' \
		"possible peek Or any launch that named the buffer from poke, launch 1 on"
	for call in aclrtMemcpyAsync aclrtLaunchKernelWithHostArgs:2; do
		NPUSIM_FAIL=$call check 0 "$GUARDED" pokes 100 0 100 1
		expect_json report.json '.findings == [] and .unchecked.unread == 1'
	done
}

test_our_work_does_not_grow_with_the_allocations() {
	local tasks=()
	for allocations in 10 1000; do
		check 0 "$GUARDED" crowd $allocations 32
		tasks+=("$(jq -r .type device.log | sort | uniq -c | xargs)")
	done
	expect_equal "${tasks[1]}" "${tasks[0]}"
	expect_record_equals_device
}

test_leaks_are_grouped_by_where_they_were_made() {
	check 1 --checks leak "$GUARDED" leaks
	expect_findings '.count, .message' "3 3 device allocations of 300 bytes in all were never freed
1 1 device allocation of 7 bytes was never freed
1 1 pinned allocation of 64 bytes was never freed
1 1 event was never destroyed
1 1 stream was never destroyed"
	check 0 "$GUARDED" leaks
	expect_clean freed_by_a_destructor
}

test_a_free_inside_another_call_is_undone_too() {
	local layout call
	for layout in "$SIM" "$SIM-split"; do
		for call in reset query collective; do
			rm -rf run
			expect_status 0 preloaded LD_LIBRARY_PATH="$layout" LD_PRELOAD="$SHIM:$PROGRAMS/finalizer.so" \
				NPUINJECT_MODE=check NPUINJECT_CHECKS=memory,leak "$GUARDED" freed_inside $call
			npuinject report run --format json >report.json
			expect_json report.json '.findings == [] and .checked.allocations == 1'
		done
	done
}

test_statuses_and_settings() {
	check 3 -k nothing "$GUARDED" pokes 100 0 100 1
	expect_match err 'no launch was selected'
	check 3 printenv PYTORCH_NO_NPU_MEMORY_CACHING
	expect_equal "$(cat out)" 1
	PYTORCH_NO_NPU_MEMORY_CACHING=0 check 3 printenv PYTORCH_NO_NPU_MEMORY_CACHING
	expect_equal "$(cat out)" 0
	echo 'overflow:po*' >accepted
	check 0 --suppressions accepted "$GUARDED" pokes 100 0 200 1
	check 0 --checks ' Leak, memory' --checks sync "$GUARDED" pokes 100 0 100 1
	expect_json report.json '.checks == ["memory", "sync", "leak"]'
	expect_status 2 npuinject check --checks memory,leaks true
	expect_match err "bad value 'memory,leaks' for --checks: expected all, or a list of memory, sync"
}

# SEEDS=N tries more.
test_random_programs_have_their_bug_found_and_none_invented() {
	local seed route
	mkdir none
	for ((seed = 1; seed <= ${SEEDS:-36}; seed++)); do
		route=
		((seed % 4)) || route=none
		rm -rf run
		preloaded NPUINJECT_MODE=check NPUINJECT_CHECKS=memory,leak ${route:+NPUINJECT_KERNEL_DIR=$route} \
			"$GUARDED" seeded $seed >planted 2>err || fail "seed $seed: $(cat err)"
		printf '{"seed": %d, "planted": [%s], "report": %s}\n' $seed "$(paste -sd, planted)" \
			"$(npuinject report run --format json)" >>all
	done
	jq -s 'map({seed, planted, found: .report.findings})' all >all.json
	expect_json all.json '[.[].planted[].kind] | unique | length == 7'
	expect_equal "$(jq -c '.[] | .found as $found | select((.found | length) != (.planted | length) or
		any(.planted[]; . as $one | all($found[]; . + $one != .)))' all.json)" ""
}
