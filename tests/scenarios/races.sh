# The checks that pause the device: sync, nonfinite, uninit and determinism.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

APP=$PROGRAMS/races_app
export TEST_KERNELS=$PROGRAMS/races/kernels.o

# So that a busy machine is not taken for a stream that is held.
export NPUINJECT_WAIT_LIMIT=600

# check STATUS CHECKS [OPTION...] -- STORY...: leaves the report in report.json.
check() {
	local at status=$1 options=(--checks "$2")
	for ((at = 3; ; at++)); do
		[ "${!at}" != -- ] || break
		options+=("${!at}")
	done
	expect_status "$status" npuinject check --sim -o run --overwrite "${options[@]}" \
		"$APP" "${@:at+1}"
	npuinject report run --format json >report.json
}

# Everything but leaks, which these stories do not avoid.
MOST=memory,sync,nonfinite,uninit,determinism

# expect_findings [LINE...]: each is "severity kind kernel argument offset bytes count".
expect_findings() {
	expect_equal "$(jq -r '.findings[] | [.severity, .kind, .kernel, .argument, .offset, .bytes,
		.count] | map(. // "-" | tostring) | join(" ")' report.json | sort)" \
		"$(printf '%s\n' "$@" | sort)"
}

times_found() {
	jq '[.findings[] | select(.kind == "missing-sync").count] | add // 0' report.json
}

test_every_way_to_order_work_is_understood() {
	check 0 sync -- ordered
	expect_findings
	expect_json report.json '.checked.watched == 2 * $ways and .unchecked == {}' \
		--argjson ways "$(cat out)"
	check 1 sync -- ordered wrongly
	expect_equal "$(times_found)" "$(cat out)"
}

test_random_programs_have_the_races_that_their_model_has() {
	local seed all=0
	for seed in 1 2 3 4 5 6 7 8; do
		check 1 sync -- shuffled "$seed"
		expect_equal "seed $seed: $(times_found)" "seed $seed: $(cat out)"
		all=$((all + $(cat out)))
	done
	[ "$all" -gt 40 ]
}

test_neighbours_halves_and_shared_inputs_are_no_race() {
	check 0 "$MOST" --dtype float32 -- neighbours
	expect_findings
	expect_equal "$(cat out)" 2
	check 1 sync -- neighbours wrongly
	expect_findings 'error missing-sync put 1 3136 32 1'
}

test_a_buffer_runs_on_through_adjacent_mappings() {
	check 0 "$MOST" --dtype float32 -- spans_mappings
	expect_findings
	expect_json report.json '.checked.poisoned == 2'
	check 1 sync -- spans_mappings wrongly
	expect_findings 'error missing-sync add 2 2097152 1024 1'
}

test_a_job_with_collectives_is_watched_and_never_replayed() {
	. "$SOURCE/tests/scenarios/job.bash"
	write_launcher 'join=2 add=2 reduce=1 add=1 sync' 'join=2 add=2 reduce=1 add=1 sync'
	run check --checks "$MOST" ./ranks
	expect_json report.json '.findings == [] and .checked.watched == 6 and
		.unchecked.unrepeatable == 6'
	expect_equal "$(jq -c 'select(.kernel == "add")' device-0.log | wc -l)" 3
}

test_an_address_that_comes_again_is_another_buffer() {
	check 0 sync -- reuses_addresses
	expect_findings
	expect_json report.json '.checked.watched == 4'
}

test_a_stream_that_waits_for_a_later_record_is_not_waited_for() {
	check 0 "$MOST" --wait-limit 30 -- waits_first
	[ "$SECONDS" -lt 30 ]
	expect_findings
	expect_equal "$(cat out)" $'8\n7'
	expect_json report.json '.unchecked.busy == 2 and .checked.watched == 1'
	expect_match err '^Not checked: 2 launches \(busy\)'
}

test_kernels_that_wait_for_each_other_time_out_and_are_named() {
	local when
	for when in early late; do
		check 0 "$MOST" --wait-limit 2 --exclude stamp -- interlocks "$when"
		expect_equal "$(cat out)" $'8\n7'
		expect_findings
		expect_match err 'consume has not finished after 2 s.*--exclude'
		expect_json report.json '.unchecked.waiting == 1'
	done
	check 3 "$MOST" --exclude stamp,consume,put -- interlocks early
	expect_equal "$(cat out)" $'8\n7'
}

test_a_capture_is_left_alone_and_its_replays_count_as_writes() {
	check 0 "$MOST" --dtype float32 -- captures
	expect_findings
	expect_equal "$(cat out)" 9
	expect_json report.json '.unchecked.capture == 2 and .unchecked.unfilled == 1 and
		.checked.poisoned == 1 and .unchecked.unwatched == 2'
}

test_a_graph_is_watched_for_what_it_writes() {
	check 0 "$MOST" -- replays
	expect_findings
	check 1 sync -- replays wrongly
	expect_findings 'error missing-sync graph 1 - 0 4 1'
	expect_equal "$(device_kernels .kernel | wc -l)" 1
}

# The scan kernel, and then the copies that stand in for it.
both_ways() {
	"$@"
	expect_match device.log npuinject_scan
	mkdir -p empty
	NPUINJECT_KERNEL_DIR=empty "$@"
	expect_no_match device.log npuinject_scan
}

# plants TYPE WORD [OFFSET BYTES WHAT]: the word goes far into a buffer that several blocks scan.
plants() {
	check $(($# > 2)) nonfinite --dtype "$1" -- plants 70001 60001 "$2"
	[ $# -gt 2 ] || expect_findings
	[ $# -gt 2 ] || return 0
	expect_findings "error nonfinite put 1 $((240004 + $3)) $4 1"
	expect_match err "first to write $5\$"
}

test_each_format_has_its_own_nan_and_infinity() {
	both_ways plants float32 0x7f800000 0 4 Inf
	both_ways plants float32 0x7f7fffff
	plants float32 0xff800001 0 4 NaN
	plants float16 0x7c007bff 2 2 Inf
	plants float16 0xfc017c00 0 4 'NaN and Inf'
	plants bfloat16 0x7c007c00
	plants bfloat16 0x7f81 0 2 NaN
	plants float64 0x7ff00000 -4 8 Inf
	plants float8_e5m2 0x7b7c7b7b 2 1 Inf
	plants float8_e4m3fn 0x7e7cff7e 1 1 NaN
}

plants_at_edges() {
	check 1 nonfinite --dtype float32 -- plants_at_edges
	expect_findings 'error nonfinite put 1 4 4 1' 'error nonfinite add 1 32 4 1'
}

test_the_ends_of_a_buffer_are_scanned_and_its_neighbours_are_not() {
	both_ways plants_at_edges
}

test_only_the_first_kernel_is_blamed() {
	check 1 nonfinite --dtype float32 -- spreads
	expect_findings 'error nonfinite put 1 12 4 1'
	check 1 nonfinite --dtype float32 -- spreads given
	expect_findings 'error nonfinite add 1 12 4 1'
	expect_match err 'Argument 2 held some before'
	expect_json report.json '.findings[0].launch == 1'
}

test_types_come_from_tensors_or_else_from_rules() {
	check 1 nonfinite --dtype int -- doubles float 0x7f000000
	expect_json report.json '.findings | length == 1 and (.[0] | .argument == 3 and
		.offset == 8 and .buffer_bytes == 12 and (.kernel | startswith("Add_")))'
	check 0 "$MOST" --dtype float32 -- doubles int 0x3fc00000
	expect_findings

	check 0 nonfinite -- spreads
	expect_match err '^Not checked: 5 arguments \(untyped\).*--dtype'
	check 1 nonfinite --dtype 'a*=float32' --dtype put=int -- spreads
	expect_findings 'error nonfinite add 1 12 4 1'
	check 0 nonfinite --dtype add=-:float32 -- spreads given
	expect_status 2 npuinject check --dtype add=float31 true
	expect_match err "'float31' is not a type.*bfloat16"
}

test_never_written_input_is_found_to_the_element() {
	check 0 "$MOST" -- reads 128 128
	expect_findings
	check 1 uninit -- reads 128 131
	expect_findings 'error uninit add 2 512 12 2'
	check 1 uninit -- reads 0 1
	expect_findings 'error uninit add 2 0 4 2'
}

test_the_rest_of_a_vector_is_a_warning_or_nothing() {
	check 0 uninit -- reads 255 256
	expect_findings 'warning uninit add 2 1020 4 2'
	check 1 uninit --strict -- reads 100 104
	expect_findings 'error uninit add 2 400 16 2'
	check 0 uninit -- rounds_up
	expect_findings
}

test_a_tensor_gives_bounds_inside_a_pool() {
	check 0 "$MOST" -- reads_in_pool 16
	expect_findings
	check 1 uninit -- reads_in_pool 18
	expect_findings 'error oob-read largest 2 64 8 1'
}

test_a_tiled_tensor_is_as_large_as_its_storage() {
	check 0 "$MOST" -- reads_tiles 256
	expect_findings
	check 1 uninit -- reads_tiles 258
	expect_findings 'error oob-read largest 2 1024 8 1'
}

test_a_replay_that_faults_is_a_finding_and_not_the_programs_error() {
	check 1 uninit -- trusts_garbage
	expect_equal "$(cat out)" 1
	expect_json report.json '[.findings[].kind] - ["device-error"] == ["uninit"]'
	expect_match err 'it failed on the device'
}

test_host_copies_of_never_written_memory() {
	local how
	for how in queued waited; do
		check 0 "$MOST" -- copies_back 256 "$how"
		expect_findings
		check 0 uninit -- copies_back 255 "$how"
		expect_findings 'warning uninit - - 1020 4 1'
		check 1 uninit -- copies_back 0 "$how"
		expect_findings 'error uninit - - 0 1024 1'
	done
	check 1 uninit --strict -- copies_back 200
	expect_findings 'error uninit - - 800 224 1'
}

test_results_that_are_a_cache_line_apart_are_not_half_written() {
	check 0 uninit --strict -- spaces_out 16
	expect_findings
	check 1 uninit --strict -- spaces_out 32
	expect_findings 'error uninit - - 4 1020 1'
}

test_replays_leave_the_program_its_result() {
	check 0 "$MOST" --replays 5 -- counts_far
	expect_findings
	expect_equal "$(cat out)" 3
	expect_json report.json '.launches == 3 and .checked.compared == 3'
	[ "$(device_kernels 'select(.kernel == "count_far")' | wc -l)" -ge $((3 * 7)) ]
}

test_a_kernel_that_differs_by_itself_is_not_blamed_on_poison() {
	check 0 uninit -- stamps
	expect_findings
	expect_json report.json '.unchecked.unsteady == 1'
	check 1 uninit,determinism -- stamps
	expect_json report.json '[.findings[] | [.kind, .kernel, .offset]] ==
		[["nondeterministic", "stamp", 0]]'
}

test_a_failing_call_of_ours_leaves_the_right_bytes() {
	local nth
	for nth in 2 4 5; do
		NPUSIM_FAIL=aclrtLaunchKernel:$nth check 0 determinism --count 1 --replays 9 -- counts_far
		expect_equal "$(cat out)" 3
		expect_findings
	done
	NPUSIM_FAIL=aclrtMalloc:5+:207001 check 0 determinism -- counts_far
	expect_equal "$(cat out)" 3
	expect_json report.json '.unchecked.too_large == 3'
}
