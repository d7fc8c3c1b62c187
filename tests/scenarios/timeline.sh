# export --format perfetto
# shellcheck shell=bash disable=SC2016 # The $names are jq's.
# shellcheck disable=SC2119 # No repetition is given to trace.
# shellcheck source=shim.bash
. "$SOURCE/tests/scenarios/shim.bash"
# shellcheck source=traces.bash
. "$SOURCE/tests/scenarios/traces.bash"

# timeline [OPTION...]: leaves the events in events.json, each with the name of its track.
timeline() {
	npuinject export run --format perfetto "$@" >timeline.json
	jq '.traceEvents | (map(select(.name == "thread_name") | {key: "\(.tid)", value: .args.name})
		| from_entries) as $tracks | map(.track = $tracks["\(.tid)"])' timeline.json >events.json
}

# expect_events CONDITION FIELDS LIST: of the events that meet the condition.
expect_events() {
	expect_equal "$(jq -c "map(select($1) | $2)" events.json)" "$3"
}

# Viewers drop a bar that crosses another on its track, and an arrow that starts on no bar.
expect_well_formed() {
	expect_json events.json 'def ns: . * 1000 | round;
		map(select(.ph == "X") | {tid, from: (.ts | ns), to: ((.ts | ns) + (.dur | ns))}) as $bars |
		($bars | group_by(.tid) | all(sort_by(.from, -.to) | reduce .[] as $bar ([];
			if . then map(select(. > $bar.from)) | if any(. < $bar.to) then null
			else . + [$bar.to] end else . end))) and
		($bars | INDEX("\(.tid) \(.from)")) as $starts |
		(map(select(.cat == "HostToDevice")) | group_by(.id) | all(map(.ph) == ["s", "f"] and
			.[0].ts <= .[1].ts and all($starts["\(.tid) \(.ts | ns)"])))'
}

test_each_kernel_is_on_its_stream_with_an_arrow_from_its_launch() {
	run time --cache clear "$BUILD/examples/pipeline/pipeline"
	timeline
	expect_well_formed
	expect_equal "$(jq -c '.[] | select(.cat == "kernel") | [.track, .name, .dur]' events.json | sort)" \
		"$(launches '["device \(.device) stream \(.stream)", .kernel, .device_us]' | sort)"
	expect_json events.json 'map(select(.cat == "kernel" or .cat == "injected" and
		(.track | test("stream")) and .name != "clear L2")) as $work |
		map(select(.ph == "f")) | length == ($work | length) and length > 24'
	expect_events '.cat == "injected" and (.track | startswith("npuinject on ") | not)' . '[]'
	expect_json events.json 'map(select(.name == "clear L2")) | length > 24'
	expect_json events.json 'map(select(.name == "process_name"))[0].args.name | endswith("(simulated)")'
}

test_replays_are_ours() {
	run bench --max-samples 4 --warm-up 0 "$APP" spin 1 1000
	timeline
	expect_well_formed
	expect_events '.name == "spin"' '[.cat, (.track | test("^npuinject on device 0"))]' \
		"$(jq -nc '[range(4) | ["injected", true]]')"
}

# The device's clock is 5 s ahead. The first kernel waits 900 us in the queue; the third finds it empty.
test_device_time_is_put_on_the_hosts_clock() {
	trace <<-END
		machine here
		launch queued host=99 ticks=1000 at=5001000 ns=50000
		launch behind host=109 ticks=1000 at=5001050 ns=50000
		launch prompt host=1999 ticks=1000 at=5002000 ns=50000
		launch beside host=2009 ticks=1000 at=5002030 ns=10000 stream=2
		launch elsewhere host=2099 ticks=1000 at=77 ns=10000 device=1
	END
	timeline
	expect_events '.cat == "kernel"' '[.name, (.ts | round), .dur]' \
		'[["queued",1000,50],["behind",1050,50],["prompt",2000,50],["beside",2030,10],["elsewhere",2100,10]]'
}

# Over 100 s the clocks part by 5 ms, one way and then the other.
test_drift_is_followed() {
	for rate in 999950 1000050; do
		rm -rf run
		for second in $(seq 0 100); do
			echo "launch k host=$((second * 1000000 + 9)) at=$((7000 + second * rate)) ns=5000"
		done | sed '1i machine here' | trace
		timeline
		expect_events '.cat == "kernel" and .ts % 1000000 != 10' .ts '[]'
	done
}

test_the_memory_counter_follows_all_threads_in_order() {
	trace <<-END
		machine here
		call aclrtFree arg=4096 host=29 stream=0
		call aclrtMalloc arg=4096 bytes=7 host=39 stream=0
		call aclrtMalloc arg=4096 bytes=100 host=9 thread=1 stream=0
		call aclrtMalloc arg=8192 bytes=20 host=19 thread=1 stream=0
	END
	timeline
	expect_events '.ph == "C"' '[.ts, .args.bytes]' '[[10,100],[20,120],[30,20],[40,27]]'
	timeline --from 0.000025 --to 0.000035
	expect_events '.ph == "C"' '[.ts, .args.bytes]' '[[25,120],[30,20]]'
}

test_host_memory_is_not_counted() {
	run record "$APP" memory
	timeline
	expect_events '.ph == "C"' .args.bytes '[4096,0]'
}

test_a_window_keeps_what_meets_it() {
	trace <<<$'machine here\nlaunch k host=999 every=1000 at=5000 ns=600000 times=100000'
	timeline --from 0.0105 --to 0.0125s
	expect_well_formed
	expect_events '.cat == "kernel"' .ts '[10000,11000,12000]'
	expect_events '.ph == "f"' .ts '[11000,12000]'
	expect_status 2 npuinject export run --format perfetto --from 2 --to 1
	expect_match err "later than --from"
	expect_status 2 npuinject export run --to 1
	expect_match err "for --format perfetto"
}

test_ranges_lie_above_their_calls_or_in_a_lane() {
	run record "$APP" ranges
	timeline
	expect_well_formed
	expect_events '.cat == "range" or .cat == "mark"' '[.name, .ph, .args.domain, .track[:6]]' \
		'[["here","I",null,"thread"],["attention","X","model","thread"],["step <1>","X",null,"ranges"]]'
}

test_a_group_for_each_rank_in_order() {
	for rank in 2 0 1; do
		trace <<<"machine node$((rank % 2)) pid=7 rank=$rank"$'\nlaunch k ns=1000'
	done
	timeline
	expect_events '.name == "process_name"' .args.name \
		'["rank 0, node0 pid 7","rank 1, node1 pid 7","rank 2, node0 pid 7"]'
	expect_json events.json 'map(select(.cat == "kernel")) |
		(map(.pid) | unique | length) == 3 and (map(.tid) | unique | length) == 3'
}

test_names_stay_text() {
	trace <<<$'push %22},%0a%ff\nlaunch a%22%5c%1b</b> ns=1000\npop'
	timeline
	expect_events '.cat == "kernel" or .cat == "range"' .name \
		'["a\"\\\u001b</b>","\"},\n\\xff"]'
}

test_a_run_without_calls_gives_an_empty_timeline() {
	run record true
	timeline
	expect_events true . '[]'
}

# expect_inside CONDITION CONDITION COUNT: each of the first bars lies within one of the second.
expect_inside() {
	expect_json events.json "map(select($2)) as \$outer | map(select($1)) | length == $3 and
		all(. as \$bar | any(\$outer[]; .ts <= \$bar.ts and
			\$bar.ts + (\$bar.dur // 0) <= .ts + .dur + 0.001))"
}

test_graph_replays_and_the_kernels_inside_them() {
	export TEST_KERNELS=$PROGRAMS/graph_kernels.o
	run time --graph-kernels "$PROGRAMS/graph_app" graph 4
	timeline
	expect_well_formed
	expect_events '.cat == "graph"' '[.name, .args.replay]' "$(jq -nc '[range(1; 5) | ["graph 1", .]]')"
	expect_inside '.ph == "X" and (.track | endswith("graph 1"))' '.cat == "graph"' 12
	npuinject export run --format msprof 2>err
	expect_equal "$(grep -c '^0,N/A,' PROF_*/*/op_summary_*.csv)" 12
}

test_a_kernels_own_spans_lie_inside_its_bar() {
	export TEST_KERNELS=$PROGRAMS/rpc/kernels.o
	run time "$PROGRAMS/rpc/host" timeline:2 timeline:2 sync
	timeline
	expect_well_formed
	expect_inside '.cat == "device"' '.cat == "kernel"' 8
	expect_json events.json 'map(select(.name == "compute") | .track) | unique |
		length >= 2 and all(test("^device 0 stream [0-9]+ core [0-9]+$"))'
}
