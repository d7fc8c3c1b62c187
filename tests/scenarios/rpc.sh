# Calls from running kernels to the host. tests/programs/rpc/host.c explains the steps.
# shellcheck shell=bash disable=SC2016 # The quoted variables are jq's.
# shellcheck source=tests/scenarios/shim.bash
source "$SOURCE/tests/scenarios/shim.bash"

HOST=$PROGRAMS/rpc/host
export TEST_KERNELS=$PROGRAMS/rpc/kernels.o

# messages FILTER
messages() {
	records "select(.type == \"message\") | $1"
}

# What the kernels and the program wrote to standard error, without the summary.
said() {
	grep -E '^(\[|synchronized|failed with)' err
}

# exchanges_pass_in PLACE
exchanges_pass_in() {
	local kernel steps=() wanted=()
	for kernel in noop increment interface stream heap; do
		steps+=("$kernel:48:"{0:1,1:2,2:3})
		wanted+=("$kernel 48"{,,})
	done
	run record --mailbox "$1" "$HOST" "${steps[@]}" sync
	expect_equal "$(cat out)" "$(printf '%s\n' "${wanted[@]}")"
	expect_json report.json ".messages.mailbox == \"$1\" and .messages.dropped == 0 and .findings == []"
}

test_every_exchange_passes_through_mapped_memory() {
	exchanges_pass_in host
}

test_every_exchange_passes_through_copies() {
	exchanges_pass_in device
}

# The simulator writes a flush's lines back slowly and flag first, as a core may.
test_each_flush_is_needed() {
	skip_when_emulated "it compiles kernels"
	local header=tree/include/npuinject/rpc_protocol.h line lines
	mkdir tree
	cp -r "$PREFIX"/{bin,include} tree
	mapfile -t lines < <(grep -n 'npu_flush();' "$header" | cut -d: -f1)
	expect_equal "${#lines[@]}" 3
	export NPUSIM_BREAK=order
	run record "$HOST" increment:1 sync parting:1 sync
	expect_match out '^increment 1$'
	expect_match err '] farewell'
	for line in "${lines[@]}"; do
		sed "${line}d" "$PREFIX/include/npuinject/rpc_protocol.h" >"$header"
		tree/bin/npuinject-cc --arch sim "$SOURCE/tests/programs/rpc/kernels.c" -o broken.o
		TEST_KERNELS=broken.o run record --wait-limit 1 "$HOST" increment:1 sync parting:1 sync
		! grep -qx 'increment 1' out || ! grep -q '] farewell' err ||
			fail "nothing needs the flush on line $line"
	done
}

test_the_transport_suits_the_chip() {
	run record "$HOST" hello:1 sync
	expect_json report.json '.messages.mailbox == "host"'
	run record --sim=Ascend310P3 "$HOST" timeline:1 sync hello:1 sync
	expect_json report.json '.messages.mailbox == "device" and .spans[0].mean_us == null'
	expect_match err '^\[hello #1, block 0\] hello 0'
	NPUSIM_FAIL=aclrtHostRegister run record "$HOST" increment:1 sync
	expect_json report.json '.messages.mailbox == "device"'
	expect_equal "$(cat out)" "increment 1"
}

test_without_the_shim_calls_do_nothing() {
	expect_status 0 bare "$HOST" hello:2 timeline:2 asserts:4:0:3 hoard:1:0:64 sync
	expect_equal "$(cat out err)" $'hello 2\ntimeline 2\nasserts 3\nhoard 0\nsynchronized'
}

test_the_server_starts_with_the_first_such_launch() {
	run record "$HOST" servers hello:1 servers sync
	expect_equal "$(cat out)" $'0\n1\nhello 1'
	expect_status 0 npuinject record --sim -o run --overwrite "$BUILD/examples/vector_add/vector_add"
	expect_equal "$(jq -r .type device.log | sort -u)" kernel
	expect_equal "$(npuinject report run --format json | jq 'has("messages")')" false
}

test_text_is_out_before_a_synchronize_returns_in_every_mode() {
	local mode place
	for mode in record time bench "check --checks memory,sync,uninit,determinism"; do
		for place in host device; do
			# shellcheck disable=SC2086
			run $mode --mailbox $place "$HOST" hello:1:0:7 sync goodbye:1:0:8 event sync
			expect_equal "$(said)" "[hello #1, block 0] hello 7
synchronized
[goodbye #1, block 0] goodbye 8
synchronized
synchronized"
		done
	done
}

test_kernels_are_served_while_recording_is_paused() {
	expect_status 0 preloaded NPUINJECT_PAUSED=1 "$HOST" hello:1:0:{1,2} sync
	expect_equal "$(said)" $'[hello #1, block 0] hello 1\n[hello #2, block 0] hello 2\nsynchronized'
}

test_a_copy_that_fails_is_made_again() {
	local nth
	for nth in {4..12}; do
		NPUSIM_FAIL=aclrtMemcpy:$nth run record --mailbox device "$HOST" increment:1 sync
		expect_equal "$(cat out)" "increment 1"
	done
}

# The host program checks its last error at each synchronize.
test_a_refused_launch_number_leaves_no_error_behind() {
	NPUSIM_FAIL=aclrtValueWrite:1+:207000 run record "$HOST" hello:1:0:{1,2} sync
	expect_equal "$(messages .text | xargs)" 'hello 1\n hello 2\n'
}

test_a_ring_keeps_the_newest_messages_in_its_fixed_space() {
	run record --ring 256K "$HOST" flood:1:0:100 sync
	expect_equal "$(cat run/*.trace | wc -c)" 262144
	messages '.text | gsub("\\s"; "") | tonumber' | jq -s . >all
	expect_json all 'length > 4 and . == [range(100 - length; 100)]'
	expect_json report.json '.lost == 0 and (.warnings | length == 1 and (.[0] | test("overwrote")))'
}

test_a_child_is_not_given_copies_of_messages() {
	run record "$HOST" flood:1:0:30 sync fork sync
	expect_json report.json '.messages.print == 30 and (.processes | length) == 2'
	expect_equal "$(find run -name '*.trace' -size +240k | wc -l)" 1
}

test_bench_does_not_replay_a_kernel_that_can_call() {
	run bench "$HOST" hello:1 sync
	expect_row hello '.samples == 1 and .stop == "calls_host"'
}

test_formats() {
	run record "$HOST" formats:1 sync
	expect_equal "$(said | sed 's/^\[formats #1, block 0\] //')" "\
-1 4294967295 ffffffff ffffffffffffffff -1 1099511627776 4000000000
[    1] [2    ] [00003] [+4] [0x5] [  6] [ab] 100%
1.50 -0.25 x 0x40 text (null)
one line
and ?[2Janother
synchronized"
	expect_equal "$(messages .text | tail -1)" '"line\nand \u001b[2Janother"'
	expect_no_match err $'\033'
}

test_each_launch_on_a_stream_is_told_apart() {
	run record "$HOST" hello:3:0:{1,2} goodbye:3:0:1 hello:3:0:3 sync
	expect_equal "$(messages '"\(.kernel) \(.launch) \(.block) \(.text)"' | sort)" \
		"$(for block in 0 1 2; do
			printf '"%s %s '$block' %s %s\\n"\n' goodbye 1 goodbye 1 hello 1 hello 1 hello 2 hello 2 hello 3 hello 3
		done | sort)"
	expect_equal "$(messages .stream | sort -u)" "$(launches .stream | sort -u)"
}

# The argument is the launch's number, so each message says where it is from.
test_a_launch_is_named_only_when_that_is_certain() {
	local steps=() number soc
	for number in {1..12}; do
		steps+=("hello:48:$((number % 3)):$number" "goodbye:48:3:$number")
	done
	for soc in Ascend910B1 Ascend310P3; do
		run record --sim=$soc "$HOST" "${steps[@]}" sync
		messages . | jq -s . >all
		expect_json all 'length == 24 * 48 and all((.text | split(" ")) as [$kernel, $launch] |
			(.kernel // $kernel) == $kernel and (.launch == null or "\(.launch)\n" == $launch))'
	done
	run record "$HOST" hello:2:0:1 hello:3:1:2 goodbye:4:2:1 sync
	messages . | jq -s . >all
	expect_json all 'length == 9 and all(.text == "\(.kernel) \(.launch)\n")'
}

test_a_failed_assertion_is_a_finding() {
	local line
	line=$(grep -n 'npu_assert(npu_block_idx' "$SOURCE/tests/programs/rpc/kernels.c" | cut -d: -f1)
	expect_status 1 npuinject check --sim -o run "$HOST" asserts:4:0:4 asserts:4:0:3 asserts:4:0:2 sync
	expect_equal "$(cat out)" $'asserts 4\nasserts 3\nasserts 2'
	npuinject report run --format json >report.json
	expect_json report.json '.findings | length == 1 and (.[0] | .kind == "assert" and
		.kernel == "asserts" and .launch == 2 and .count == 3 and (.message |
		endswith("kernels.c:'"$line"': asserts_block: `npu_block_idx() < argument` is false in block 3")))'
}

test_a_bad_call_is_a_finding_and_the_server_goes_on() {
	local place
	for place in host device; do
		run record --mailbox $place "$HOST" misbehave:1:0:{0..15} sync
		expect_equal "$(sort -u out)" "misbehave 1"
		expect_match err '^\[misbehave #4, block 0\] 1 $'
		expect_equal "$(jq -r '.findings[] | "\(.launch) \(.kind) \(.count) \(.message)"' report.json |
			sed 's/0x[0-9a-f]\{9,\}/ADDRESS/' | sort -n)" "\
1 bad-rpc 1 block 0 called the unknown service 0x1234
2 bad-rpc 1 block 0 began a message of 18446744073709551615 bytes, which is more than the host takes
3 bad-rpc 1 block 0 gave npu_printf the format \"%n\", which has %n, which would write to the host's memory
4 bad-rpc 1 block 0 gave npu_printf the format \"%d %d\", which has too few arguments
5 bad-rpc 1 block 0 gave npu_printf the format \"%s\", which has an argument of another type than its conversion takes
6 bad-rpc 1 block 0 gave npu_printf the format \"%999999999999d\", which makes too long a text
7 bad-rpc 1 block 0 gave npu_printf the format \"%1\$d\", which has a conversion that is not known
8 bad-rpc 1 block 0 sent the printf service something that it does not take
9 bad-rpc 1 block 0 sent the mark service something that it does not take
10 bad-rpc 1 block 0 sent the malloc service something that it does not take
11 bad-rpc 1 block 0 went on with a call that was over
12 bad-rpc 1 block 0 ended the span \"early\" before it began
13 invalid-free 3 block 0 gave npu_free ADDRESS, which is not from npu_malloc, or is free already"
	done
}

test_the_pool_has_the_size_asked_for() {
	run record --kernel-heap 4K "$HOST" churn:1:0:{4096,4097} hoard:1:0:{1000,1} sync reset hoard:1:0:65 sync
	expect_equal "$(cat out)" $'churn 20\nchurn 0\nhoard 4\nhoard 0\nhoard 32'
	expect_equal "$(grep -c 'found no room; --kernel-heap' err)" 1
	run record --kernel-heap 0 "$HOST" hoard:1:0:1 sync
	expect_equal "$(cat out)" "hoard 0"
}

test_spans_lie_within_their_kernels_time() {
	run time "$HOST" timeline:2 timeline:2 sync
	expect_json report.json '.messages.mark == 4 and (.spans | length == 1 and (.[0] |
		.name == "compute" and .kernel == "timeline" and .count == 4 and
		(.mean_us - 30 | fabs) < 0.2 and (.max_us - 40 | fabs) < 0.2))'
	expect_match err '^compute +timeline +4 '
	messages . | jq -s --slurpfile ran <(device_kernels 'select(.kernel == "timeline")') \
		'map(. + {ran: $ran[.launch - 1]})' >all
	expect_json all 'length == 8 and all(.device_start_ns > .ran.start_ns and .device_end_ns < .ran.end_ns)
		and (map(select(.launch == 1).core) | unique | length == 2)'
}

test_the_link_is_written_for_each_device_load_and_reset() {
	local place
	for place in host device; do
		run record --mailbox $place "$HOST" hello:1:0:1 sync next-device hello:1:0:2 sync \
			hello:1:0:3 reset hello:1:0:4 sync reload hello:1:0:5 sync load hello:1:0:6 sync \
			enter-context hello:1:0:7 sync leave-context hello:1:0:8 sync
		expect_equal "$(messages '[.device, .launch, .text]' | tr -d '\n')" \
			"[0,1,\"hello 1\\n\"]$(printf '[1,%s,"hello %s\\n"]' 2 2 3 3 4 4 5 5 6 6 7 7 8 8)"
	done
}

test_the_pool_outlives_the_context_that_it_was_made_in() {
	run record --mailbox device --kernel-heap 1K "$HOST" enter-context hoard:1:0:600 sync \
		leave-context hoard:1:0:64 sync
	expect_equal "$(cat out)" $'hoard 1\nhoard 6'
}

test_a_reset_waits_for_a_kernel_that_is_still_calling() {
	run record --mailbox device "$HOST" hello:200 reset
	expect_json report.json '.messages.print == 200 and .messages.dropped == 0'
}

test_an_older_runtime_gives_only_the_objects_address() {
	NPUSIM_FAIL=aclrtBinaryGetGlobal:1+:207000 run record "$HOST" increment:1 sync
	expect_equal "$(cat out)" "increment 1"
}

test_what_cannot_be_served_is_said_and_runs_on() {
	local call
	run record "$HOST" stub sync
	expect_match err 'calls of hello to the host will do nothing: only launches through a function handle'
	for call in aclrtBinaryGetGlobal aclrtHostRegister aclrtMemcpy:1 aclrtMemcpy:2; do
		NPUSIM_FAIL=$call run record --mailbox host "$HOST" hello:1 hello:1 sync
		expect_equal "$(cat out)" $'hello 1\nhello 1'
		expect_equal "$(grep -c 'calls to the host will do nothing: .* (error 507000)' err)" 1
	done
}

test_polling_by_copies_leaves_a_capture_alone() {
	run record --mailbox device "$HOST" capture hello:1:0:1 increment:2:1 await-second end-capture \
		replay replay sync
	expect_equal "$(cat out)" $'hello 1\nincrement 2'
	expect_equal "$(said)" $'[hello, block 0] hello 1\n[hello, block 0] hello 1\nsynchronized'
	expect_equal "$(jq -r .type device.log | grep -c value_write)" 1
}

test_a_kernels_last_words_come_before_its_crash() {
	run record "$HOST" crash:1 fail hello:1 sync
	expect_equal "$(said)" "[crash #1, block 0] about to read 0x40
failed with 507035
[hello #1, block 0] hello 0
synchronized"
}

# Nobody reads standard error until the kernel has ended, so the server is stuck in a write.
test_a_kernel_waits_only_so_long_and_its_drops_are_counted() {
	preloaded NPUINJECT_WAIT_LIMIT=1 "$HOST" flood:1:0:100 sync 2>&1 >out | {
		until grep -qs '"flood"' device.log; do sleep 0.05; done
		cat >err
	}
	npuinject report run --format json >report.json
	expect_json report.json '.messages | .dropped > 0 and .print + .dropped == 100'
	npuinject report run >text
	expect_match text "Kernels gave up $(jq .messages.dropped report.json) calls"
}

test_a_forked_child_neither_waits_nor_repeats() {
	run record "$HOST" hello:1 sync hello:1 event fork sync
	expect_json report.json '.messages.print == 2 and (.processes | length) == 2'
	expect_no_match err stuck
}

test_the_example_hang_is_explained_after_a_kill() {
	local example=$BUILD/examples/hung_kernel/hung_kernel program
	expect_equal "$("$example" once)" "hung_kernel: 35/49 is 5/7"
	LD_PRELOAD=$SHIM NPUINJECT_OUTPUT=run "$example" 2>err &
	program=$!
	until grep -q 'reducing 0/7' err; do
		kill -0 $program
		sleep 0.05
	done
	kill -KILL $program
	wait $program || true
	npuinject report run >text
	expect_equal "$(grep -F '#2, block 1]' text)" \
		$'  [reduce #2, block 1] reducing 15/25\n  [reduce #2, block 1] reducing 0/7'
}

test_the_device_branches_compile() {
	command -v c++ >/dev/null || skip "needs a C++ compiler"
	local arch
	cp "$SOURCE/tests/kernels/bisheng" bisheng
	cp bisheng ld.lld
	for arch in dav-{c220-cube,c220-vec,m200,c310-cube,c310-vec}; do
		PATH=$PWD:$PATH npuinject-cc --arch "$arch" "$SOURCE/tests/programs/rpc/kernels.c" -o k.o
		PATH=$PWD:$PATH npuinject-cc --arch "$arch" "$SOURCE/examples/hung_kernel/kernels.c" -o k.o
	done
}
