# Busy shares, gaps and waiting.
# shellcheck shell=bash disable=SC2016 # The $names are jq's.
# shellcheck source=shim.bash
. "$SOURCE/tests/scenarios/shim.bash"
# shellcheck source=traces.bash
. "$SOURCE/tests/scenarios/traces.bash"

test_each_gap_has_its_cause() {
	trace <<-END
		machine here host=10000
		fact mode time
		launch first host=99 at=100 ns=100000
		launch queued host=109 at=205 ns=95000
		launch empty host=499 at=500 ns=10000 role=2
		launch late host=509 at=510 ns=90000
		call aclrtStreamWaitEvent host=520
		launch waiter host=529 at=900 ns=100000
		call aclrtMemcpyAsync host=540 bytes=30 ticks=2000
		launch after_copy host=549 at=2000 ns=100000
		call aclrtRecordEvent host=560
		launch next host=569 at=2100 ns=10000
		call aclrtSynchronizeStream host=600 ticks=1500000
		call aclrtMemcpy host=3000 bytes=12 ticks=40000 stream=0
	END
	expect_report '.busy == [{host: "here", rank: null, pid: 1, device: 0, stream: 1, span_us: 2000,
		busy_percent: 24.75, busy_us: 495, dispatch_us: 5, host_us: 200, event_us: 300, untimed_us: 1000}]'
	expect_report '.gaps | map([.gap_us, (.at_us | round), .cause, .after, .before]) ==
		[[300, 600, "event", "late", "waiter"], [200, 310, "host", "queued", "late"],
		 [5, 200, "dispatch", "first", "queued"]]'
	expect_report '.waiting == {lifetime_us: 10000, synchronizes: 1, synchronize_us: 1500,
		longest_synchronize_us: 1500, copies: 2, copy_us: 42, copied_bytes: 42}'
	text
	expect_match text '^Busy: 25% of 2.000 ms on device 0, stream 1; 10% waiting for the host, 15% waiting for events, 50% in'
	expect_match text '^Host: 1.500 ms in 1 synchronize and 42.00 us in 2 copies, of 10.00 ms'
	text --by stream
	expect_match text '^ *300.0 us +600.0 us +0 +1 +event +late +waiter$'
}

test_repetitions_are_summed() {
	for repetition in 0 1; do
		trace $repetition <<<$'machine here\nfact mode time\nlaunch k at=1 every=40 ns=10000 times=2'
	done
	expect_report '.busy | map([.busy_us, .span_us]) == [[40, 100]]'
}

test_only_the_ten_longest_gaps_are_kept() {
	local at=100
	for gap in 3 9 1 12 5 7 11 2 8 10 4 6 0; do
		echo "launch k host=$at at=$at ns=10000"
		at=$((at + 10 + gap))
	done | sed '1i machine here\nfact mode time' | trace
	expect_report '.gaps | map(.gap_us) == [range(12; 2; -1)]'
}

test_a_slow_host_shows_as_the_device_saw_it() {
	# The cause is told by the real clock, which must not run behind the simulator's.
	NPUSIM_LAUNCH_US=60 run time "$APP" spin 50 20000 300
	expect_json report.json '.busy[0] | .host_us > 2 * .busy_us and
		(.span_us - ($ran[-1].end_ns - $ran[0].start_ns) / 1000 | fabs) < 2' \
		--slurpfile ran <(device_kernels 'select(.kernel == "spin")')
	NPUSIM_LAUNCH_US=0 run time "$APP" spin 50 20000
	expect_json report.json '.busy[0].busy_percent > 90 and .waiting.synchronizes == 51'
}

test_each_mode_says_only_what_it_measured() {
	run record "$APP" memory
	expect_json report.json '.busy == [] and .gaps == [] and .waiting.copies == 5 and .waiting.copied_bytes == 25'
	run bench --max-samples 2 "$APP" spin 2 1000
	expect_json report.json '.busy == [] and .gaps == [] and .waiting == null'
}
