# report and export, mostly on traces whose every value the test has chosen.
# shellcheck shell=bash disable=SC2016 # jq has variables of its own.

# shellcheck source=traces.bash
. "$SOURCE/tests/scenarios/traces.bash"

app=("$BUILD/tests/traces/two_sites" "$PREFIX/lib/npuinject/kernels/sim/empty.o")

test_statistics_over_processes_and_repetitions() {
	trace 1 <<<$'launch add ns=40000\nlaunch floor role=2 ns=9000'
	trace 0 <<<$'launch other\nlaunch add ns=30000'
	trace 0 <<-EOF
		fact mode time
		fact soc Ascend910B1
		fact simulated 1
		launch floor role=2 ns=2000 times=2
		launch sweep role=1
		launch add ns=10000
		launch add ns=20000 flags=2
		launch add outcome=4 times=3
		launch add outcome=200
	EOF
	expect_report '.schema == 1 and .launches == 9 and .floor_us == 2 and .complete and
		.graphs == [] and .findings == [] and .cache == null and
		[.processes[].launches] == [2, 6, 1] and [.kernels[].name] == ["add", "other"]'
	expect_report '.kernels[0] | [.launches, .samples, .unheld_samples, .case, .shapes] ==
		[8, 4, 1, null, null] and .skipped == {capture: 3, other: 1} and
		[.min_us, .median_us, .p95_us, .total_us, .run_medians_us] == [10, 25, 38.5, 125, [20, 40]]'
	expect_report '.kernels[1] | .samples == 0 and .median_us == null and .total_us == null'
	expect_export 'map(select(.injected) | .role) == ["floor", "floor", "clear", "floor"] and
		(map(select(.skipped == "capture" and .device_us == null)) | length) == 3'
	text
	expect_match text '^add +8 +8 +4 +25.00 us +10.00 us +38.50 us +125.0 us +100.0%$'
	expect_match text '^Not timed: 3 launches \(capture\): a graph capture was open'
	expect_match text '^Unheld: 1 sample '
}

test_totals_count_launches_that_have_no_sample() {
	local by
	trace <<-EOF
		fact mode time
		case one
		push early
		launch many ns=10000 times=2
		launch many ns=40000
		launch few ns=100000
		pop
		push late
		launch many outcome=3 times=84
		launch many outcome=4 times=5
		launch never outcome=2 times=7
		pop
	EOF
	expect_report '[.kernels[] | [.name, .total_us, .mean_us]] ==
		[["few", 100, 100], ["many", 900, 20], ["never", null, null]]'
	expect_report '[.ranges[].total_us] == [160, 840]' --by range
	for by in op case stream api; do
		expect_report "[.${by}s[].total_us] | add == 1000" --by $by
	done
	npuinject report run.json --format json >again.json
	expect_json again.json '[.kernels[] | [.total_us, .mean_us]] == [[100, 100], [900, 20], [null, null]]'
	text --top 1
	expect_match text '^many .* 900.0 us +90.0%$'
	expect_match text '^Total: an estimate, .* 84 launches without'
	expect_match text '^Share: leaves out 1 row with no sample \(7 launches\)'
	text -k few
	expect_no_match text '^(Total|Share):'
}

test_every_format_says_simulated() {
	trace <<<$'fact simulated 0\nlaunch k'
	text
	expect_no_match text simulated
	trace <<<$'fact simulated 1\nlaunch k'
	text
	expect_match text 'on a simulated'
	expect_report '.simulated'
	expect_export 'map(select(.type == "process").simulated) == [false, true]'
	text --format csv
	expect_match text ',cache,.*,soc,simulated,floor_us$'
	expect_match text '^k,.*,,true,$'
}

test_only_a_cleared_and_lone_sample_is_cold() {
	trace <<-EOF
		fact cache clear
		launch touching ns=10000 flags=1 at=100
		launch touching ns=10000 flags=1 at=110 stream=2
		launch elsewhere ns=20000 flags=1 at=100 device=1
		launch crossing ns=10000 flags=1 at=200
		launch crossing ns=10000 flags=1 at=209 stream=2
		launch beside ns=10000 flags=5
		launch uncleared ns=10000
	EOF
	trace <<<'launch elsewhere ns=20000 flags=1 at=100 stream=3'
	expect_report '.kernels | map({(.name): [.samples, .cold_samples, .overlapped_samples]}) | add ==
		{touching: [2, 2, 0], elsewhere: [2, 2, 0], crossing: [2, 0, 2], beside: [1, 0, 1],
		 uncleared: [1, 0, 0]}'
	expect_export 'map(select(.cold).kernel) == ["touching", "touching", "elsewhere", "elsewhere"]'
	text
	expect_match text 'Cold: 4 of 8 samples'
}

test_rows_of_one_name_are_told_apart() {
	trace <<-EOF
		launch shapes arg=1024 args=20 times=20
		launch packed arg=$((2048 << 32 | 8)) args=2 times=2
		launch keys key=18446744073709551615
		launch keys key=18446744073709551614
		launch tuned binary=$((0xa << 32))
		launch tuned binary=$((0xb << 32))
		launch split blocks=8
		launch split blocks=48
		launch _ZN2ns3addIfEEvPT_
		launch _Z3mulPf
		launch _Z3mulPi
	EOF
	COLUMNS=60 text
	expect_match text '^tuned +binary=0000000a +no '
	expect_equal "$(grep -Ec '^shapes +arg1=10[2-4][0-9] ' text)" 20
	expect_match text '^packed +arg1=9:2048 '
	expect_match text '^tuned +binary=0000000b '
	expect_match text '^split +48 '
	expect_match text '^ns::add<float> '
	expect_match text '^mul\(int\*\) '
	expect_report '.kernels[0] | .name == "void ns::add<float>(float*)" and
		.symbol == "_ZN2ns3addIfEEvPT_"' -k add
	expect_report '[.kernels[].tiling_key_text] == ["18446744073709551614", "18446744073709551615"]' \
		-k keys
	expect_match run.json '"tiling_key":18446744073709551615,'
}

test_arguments_that_vary_share_a_row() {
	for repetition in 0 1; do
		trace $repetition <<-EOF
			launch a_shapes args=64 times=64
			launch b_step args=65 times=65 ns=$((1000 + repetition * 1000))
			launch c_looped args=256 times=512
			launch d_many args=257 times=1000
			launch d_many blocks=4
		EOF
	done
	expect_report '.kernels | group_by(.name) |
		map([length, (map(.launches) | add), .[0].varied, .[0].blocks]) ==
		[[64, 128, false, 8], [1, 130, true, 8], [256, 1024, false, 8], [1, 2002, true, null]]'
	expect_report '.kernels[0] | .signature == null and .samples == 130 and
		.run_medians_us == [1, 2]' -k b_step
}

test_too_many_rows_are_thinned_and_said() {
	trace <<<$'launch few args=3 times=6\nlaunch k kernels=4000 args=60 times=480000'
	expect_report '(.kernels | length) == 4003 and ([.kernels[].launches] | add) == 480006 and
		(.warnings[0] | test("over 200000 rows"))'
}

test_order_and_choice_of_rows() {
	trace <<<$'launch b ticks=10\nlaunch c ticks=30000\nlaunch a ticks=2000\nlaunch z ns=1000 ticks=1'
	text
	expect_equal "$(grep -Eo '^[a-z] ' text | xargs)" 'z c a b'
	expect_report '[.kernels[].name] == ["a", "b", "c", "z"]'
	expect_report '[.kernels[].name] == ["c", "a"] and .launches == 4' --top 2 -k '[ab]' -k c
	text -k nothing
	expect_match text "Nothing matches 'nothing'"
}

test_the_table_fits_the_terminal() {
	local stem=Add_with_a_name_that_goes_on_and_on_x_high
	trace <<-EOF
		launch ${stem}_performance_210000000 ns=5000
		launch ${stem}_precision_210000000 ns=5000
		launch 矩阵乘法矩阵乘法矩阵乘法矩阵乘法矩阵乘法 ns=7000000
	EOF
	COLUMNS=64 text
	expect_match text '^Add_.*perf.* 5.000 us'
	expect_match text '^Add_.*prec.* 5.000 us'
	expect_equal "$(sed -n '/^Kernel/,/^$/p' text | while IFS= read -r line; do
		LC_ALL=C.UTF-8 wc -L <<<"$line"
	done | xargs)" '64 64 64 64 0'
	expect_equal "$(LC_ALL=C.UTF-8 wc -L <text)" 64
}

test_names_stay_text() {
	trace <<<$'launch =cmd|"a",b\\%0a%1b[2J%ff%25s'
	text
	grep -F '=cmd|"a",b\\n\x1b[2J\xff%s ' text
	text --format csv
	grep -F \"\''=cmd|""a"",b\\n\x1b[2J\xff%s",' text
	expect_report '.kernels[0].name == "=cmd|\"a\",b\\\n\u001b[2J\\xff%s"'
	expect_export '.[1].kernel == "=cmd|\"a\",b\\\n\u001b[2J\\xff%s"'
}

test_a_name_that_would_demangle_for_ever() {
	local name=_Z1f1A1BIS_S_E digit
	for digit in {1..9} {A..Z}; do
		name+=S0_IS${digit}_S${digit}_E
	done
	trace <<<"launch $name"
	expect_report '.kernels[0] | .name == .symbol'
}

test_what_is_missing_is_always_said() {
	trace <<<$'launch k\nlose\nlose\ndie'
	expect_report '.lost == 2 and .launches == 1 and (.complete or .processes[0].complete | not)'
	expect_export 'map(select(.type == "warning")) | length == 2'
	for format in text csv; do
		npuinject report run --format $format -k nothing >all 2>&1
		expect_match all 'Process [0-9]+ is incomplete'
		expect_match all 'lost 2 calls'
	done
}

test_a_damaged_run_gives_what_it_can() {
	local file
	trace <<<'launch k times=100'
	file=$(echo run/*.trace)
	truncate -s $((65536 + 40 + 32 * 10 + 5)) "$file"
	echo junk >run/junk.trace
	expect_report '.launches == 10 and (.complete | not) and (.warnings | add |
		test("junk.trace was left out") and test("damaged at byte 65901 .*cut short"))'
	truncate -s 100 "$file"
	rm run/junk.trace
	expect_status 2 npuinject report run
	expect_match err 'header is cut short'
}

test_a_stray_process_is_not_mixed_in() {
	NPUINJECT_RUN_ID=other "$BUILD/tests/traces/write_trace" other <<<'launch stray'
	trace <<<'launch k'
	mv other/*.trace run
	expect_report '[.kernels[].name] == ["k"] and (.warnings[0] | test("another run"))'
}

test_what_is_not_a_run() {
	local path
	expect_status 2 npuinject report
	expect_match err 'no run in the current folder'
	mkdir empty
	mkfifo pipe
	echo 'some words' >file
	trace <<<'launch k'
	sed -i 's/version 1/version 2/' run/manifest
	for path in 'missing:No such file' 'empty:not a run' 'file:not a run' 'pipe:not a run' \
		'run:newer npuinject'; do
		expect_status 2 npuinject export "${path%:*}" -o kept
		expect_match err "^npuinject: cannot read ${path%:*}: .*${path#*:}"
		expect_equal "$(cat out err | wc -l)" 1
		[ ! -e kept ]
	done
}

test_the_newest_run_and_the_output_file() {
	"$BUILD/tests/traces/write_trace" z <<<'launch older'
	touch -d '1 minute ago' z/manifest
	trace <<<'launch newer'
	npuinject report -o saved
	expect_match saved '^newer '
	expect_status 2 npuinject report -o /dev/full
	expect_match err 'No space left'
	expect_status 2 npuinject export -o run/*.trace
	expect_match err 'part of the run'
	expect_report '.launches == 1'
}

test_files_are_opened_one_at_a_time() {
	trace <<<'launch k'
	for copy in {1..40}; do
		ln run/*-*.trace "run/$copy.trace"
	done
	ulimit -n 20
	expect_report '.launches == 41'
}

test_calls_by_api_and_stream() {
	npuinject time --sim -o run "${app[@]}" 4
	expect_report '.apis | map({(.api): [.calls, .bytes]}) | add |
		[.aclrtLaunchKernelWithHostArgs, .aclrtMemcpy, .aclrtMalloc] ==
		[[5, null], [1, 1000], [1, 4096]]' --by api
	expect_report '[.apis[].api] == ["aclrtMalloc", "aclrtMemcpy"]' --by api -k 'aclrtM*'
	expect_report '.kernels[0].total_us as $total | .streams | map(select(.launches > 0)) |
		map([.device, .launches, .samples, .total_us]) == [[0, 5, 5, $total]]' --by stream
	expect_export 'map(select(.bytes) | [.api, .result, .bytes, .direction // .place]) ==
		[["aclrtMalloc", 0, 4096, "device"], ["aclrtMemcpy", 0, 1000, "host_to_device"]]'
	expect_export 'map(select(.start_ns and (.injected | not)) | .start_ns, .end_ns) | . == sort'
	expect_status 2 npuinject report run --by site
	expect_match err 'record it with --stacks'
}

test_sites_have_names_and_lines() {
	local lines
	skip_when_emulated "it copies and changes the program"
	skip_under valgrind "it copies and changes the program"
	lines=$(grep -n '^\s*LAUNCH();' "$SOURCE/tests/traces/two_sites.c" | cut -d: -f1 | paste -sd,)
	cp "${app[0]}" program
	npuinject record --sim --stacks -o run ./program "${app[1]}" 4
	expect_report ".sites | map(select(.kernel)) | sort_by(.line) | map(.line) == [$lines] and
		map([.function, .launches]) == [[\"launch_many\", 4], [\"launch_inlined\", 1]]" --by site
	expect_export 'map(select(.kernel))[0] | .site == .stack[0] and
		(.stack[1] | test("^main two_sites.c:[0-9]+$"))'

	cp "$BUILD/tests/traces/write_trace" program
	expect_report '(.warnings[0] | test("program has been rebuilt")) and
		all(.sites[]; .line == null and (.site | test("^program[+]0x")))' --by site
}

test_the_format_follows_the_extension() {
	local pair
	trace <<<'launch k ns=1000'
	for pair in json:json CSV:csv md:markdown xml:junit txt:text; do
		npuinject report run -o "saved.${pair%:*}"
		text --format "${pair#*:}"
		cmp text "saved.${pair%:*}"
	done
	npuinject report run --format text -o saved.json
	cmp text saved.json
}

test_a_cut_trace_is_not_blamed_on_the_program() {
	trace <<<'launch k times=1000'
	truncate -s 4100 run/*.trace
	text
	expect_match text 'No kernel launch could be read'
	expect_match text 'is damaged'
	expect_no_match text 'stopped early'
}
