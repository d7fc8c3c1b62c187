# Launches that wait for each other on the device: PyPTO's, which we know, and others.
# shellcheck shell=bash source=graphs.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/graphs.bash"

EXAMPLE=$BUILD/examples/cooperating/cooperating

# shellcheck disable=SC2086 # Forms and modes have words.
test_each_form_finishes_in_every_mode_with_nothing_held_or_repeated() {
	local form mode members
	for form in "" "two linked" named "two named" "named linked"; do
		members=$([[ $form == two* ]] && echo 2 || echo 3)
		for mode in record time bench "check --checks=all"; do
			run $mode "$EXAMPLE" $form
			expect_equal "$(cat out)" "cooperating: 10 operators of $members launches are right"
			expect_no_match err 'wait-limit|has not finished'
			expect_json report.json '.findings == [] and (.cooperating | length == 1 and
				(.[0] | .name == "PyPTO_sum_1" and .launches == 10 and (.members | length) == $n))' \
				--argjson n "$members"
			# After the set-up task, the device runs the members and only that many of them.
			expect_log '(map(select(.kernel == "PyPTO_sum_1")) | .[0].start_ns) as $first |
				(map(select(.kernel == "PyPTO_sum_1")) | length) == 10 and
				(map(select(.type == "kernel" and (.kernel | startswith("npuinject") | not))) |
					length) == 1 + 10 * $n and
				all(.[] | select(.start_ns >= $first); .type != "notify_wait")' --argjson n "$members"
		done
	done
}

test_a_group_is_timed_as_one_and_shown_with_its_members() {
	for mode in time bench; do
		run $mode "$EXAMPLE"
		expect_match err '^PyPTO_sum_1 +10 +10 .* PyptoRun \(1 block\), PyptoRun \(4 blocks\), PyPTO_sum_1 \(8 blocks\)'
		expect_json report.json '[.kernels[] | select(.name == "PyptoRun") | [.samples, .skipped]] ==
			[range(2) | [0, {cooperating: 10}]]'
		launches 'select(.kernel == "PyPTO_sum_1") | .device_us' >measured
		expect_log '[map(select(.kernel == "PyptoRun" and .blocks == 1) | .start_ns),
				map(select(.kernel == "PyPTO_sum_1") | .end_ns), $times] | transpose |
			length == 10 and all(((.[1] - .[0]) / 1000) as $true |
				$true > 40 and .[2] >= $true and .[2] < $true + 10)' --slurpfile times measured
	done
	expect_equal "$(records 'select(.type == "cooperation") | .members | length' | uniq -c | xargs)" "10 3"
}

test_a_group_is_selected_by_its_last_member() {
	run time -k 'PyPTO_*' --skip 1 --count 4 "$EXAMPLE" named
	expect_json report.json '.cooperating[0] | .launches == 10 and .samples == 4'
	run time --exclude 'PyPTO_*' "$EXAMPLE"
	expect_json report.json '.cooperating[0] | .launches == 10 and .samples == 0'
}

test_a_refused_member_ends_its_group() {
	NPUSIM_FAIL=rtAicpuKernelLaunchExWithArgs:2 expect_status 1 npuinject time --sim -o run "$EXAMPLE" named
	expect_no_match err 'wait-limit'
	expect_match err '^Not timed: 1 launch \(launch_failed\)'
}

test_no_other_kernel_is_replayed_while_a_group_lacks_a_member() {
	run bench --max-samples 2 "$APP" slow_group
	records 'select(.type == "replay" or .kernel == "spin")' >seen
	expect_json seen 'sort_by(.start_ns) | map(.kernel) == ["spin", "add", "add"]' -s
}

test_a_captured_group_finishes_and_only_its_workers_are_stamped() {
	for mode in record bench "check --checks=all" "time --graph-kernels"; do
		# shellcheck disable=SC2086
		run $mode "$EXAMPLE" graph
		expect_json report.json '.findings == [] and (.graphs[0] | .kernels == 3 and .streams == 3)'
	done
	expect_json report.json '[.graph_kernels[] | [.name, .samples, .skipped]] ==
		[["PyPTO_sum_1", 10, {}], (range(2) | ["PyptoRun", 0, {ai_cpu: 10}])]'
}

test_unknown_partners_finish_unless_they_are_replayed() {
	for mode in record time check; do
		run $mode "$APP" meeting
		expect_equal "$(cat out)" 1
		expect_no_match err 'not finished'
	done
}

test_replaying_an_unknown_partner_times_out_and_says_what_to_do() {
	for mode in bench "check --checks=determinism"; do
		# shellcheck disable=SC2086
		npuinject $mode --sim -o run --overwrite --wait-limit 1 "$APP" meeting >out 2>err || true
		expect_equal "$(cat out)" 1
		expect_match err '^npuinject: meet has not finished after 1 s.*--exclude'
	done
	npuinject bench --sim -o run --overwrite --exclude 'meet*' "$APP" meeting >out 2>err || true
	expect_no_match err 'not finished'
	expect_equal "$(cat out)" 1
}
