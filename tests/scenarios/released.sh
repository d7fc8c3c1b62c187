# Runs that a release wrote must open for ever. Never make a stored run again: add another.
#
# format-1 is `bench --sim --cache both --max-samples 4 --warm-up 1` over six of acl_app's stories,
# one with stacks, and has every type of record. Its host name and paths were written over.
# shellcheck shell=bash source=traces.bash disable=SC2016 # jq has variables of its own.
. "$SOURCE/tests/scenarios/traces.bash"

unpack() {
	mkdir run
	tar -xmzf "$SOURCE/tests/traces/$1.tar.gz" -C run --strip-components 1
}

test_format_1_reports_as_it_did() {
	unpack format-1
	expect_report '[.mode, .soc, .simulated, .cache, .clear_method, .clear_bytes, .floor_us, .cards] ==
		["bench", "Ascend910B1", true, "both", "own", 201326592, 1.9, ["6e707573696d00000000000000000000"]] and
		[.calls, .launches, .samples, .complete, .warnings] == [135, 30, 137, true, []] and
		[.processes[] | [.host, .launches]] == ([10, 5, 0, 3, 10, 2] | map(["example", .]))'
	expect_report '[.kernels[] | [.variant, .cache, .launches, .samples, .cold_samples, .median_us,
		.stop, .warm_ups, .snapshot, .restored_bytes]] == [
		["arg1=1", "keep", 5, 4, 0, 1.9, "sample_budget", 1, "all", 4096],
		["arg1=1", "clear", 5, 4, 4, 2.4, "sample_budget", 1, "all", 4096],
		["arg1=2", "keep", 5, 4, 0, 1.9, "sample_budget", 1, "all", 4096],
		["arg1=2", "clear", 5, 4, 4, 2.4, "sample_budget", 1, "all", 4096],
		["arg1=4 arg2=0x7f686c8de000", "clear", 2, 1, 1, 2.4, "host_memory", 0, null, null]] and
		(.kernels[0] | [.binary, .signature, .tiling_key, .blocks, .host_total_us, .skipped]) ==
		["9125134aba85a69c", "888ef81a", 0, 1, 587.733, {replayed: 1, already_benched: 4}]' -k add
	expect_report '[.kernels[] | select(.shapes and .cache == "clear") | [.shapes, .types]] == [["", ""],
		["3,5", "float32"], ["3,5;5,3", "float32;float32"], ["5,3", "float32"],
		["7;5,3", "int8;float32"], ["8,2048", "float16"]]'
	expect_report '[.cases[] | [.case, .launches]] == [["first", 1], ["second", 1], [null, 28]]' --by case
	expect_report '[.ranges[] | [.range, .total_us]] ==
		[["step <1>", 6], ["step <1>/model:attention", 2], [null, 58.8]]' --by range
	expect_report '[.streams[].stream] == [1, 0, 1, 1, 0, 1, 1]' --by stream
	expect_report '[.sites[] | [.site, .launches]] == [["acl_app+0x8e39", 10], [null, 2]]' --by site -k add
}

test_format_1_exports_as_it_did() {
	unpack format-1
	expect_export '(map(select(.type != "warning")) | group_by(.type) | map({(.[0].type): length}) | add) ==
		{annotation: 6, bench: 35, call: 99, launch: 135, process: 6, replay: 136} and
		(map(.place // empty) | unique) == ["device", "heap", "host", "region", "tensor"] and
		(map(select(.type == "launch"))[0] | [.api, .tid, .start_ns, .end_ns]) ==
		["aclrtLaunchKernelWithHostArgs", 13320, 5940935845799, 5940935904778] and
		[.[] | select(.type == "annotation") | [.action, .name, .domain]][:3] == [["mark", "here", null],
		["domain_create", "model", "model"], ["range_start", "attention", "model"]]'
}
