# --ring: the newest calls, in a fixed space.
# shellcheck shell=bash source=job.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/job.bash"

test_the_newest_launches_are_kept_in_order_and_the_rest_are_counted() {
	local kept
	run record --ring 256K "$JOB" read=0 numbered=20000 read=0 sync
	expect_equal "$(cat run/*.trace | wc -c)" 262144
	kept=$(jq .launches report.json)
	[ "$kept" -gt 4000 ]
	expect_json report.json '.launches + .overwritten_launches == 20002'
	expect_equal "$(launches '[.kernel, .blocks]')" "$(device_kernels '[.kernel, .blocks]' | tail -n "$kept")"
	expect_json report.json '.lost == 0 and .complete and (.warnings | length) == 1'
}

test_a_run_that_fits_is_whole() {
	run record --ring 1M "$JOB" add=3000 sync
	expect_record_equals_device
	expect_json report.json '.warnings == []'
}

test_samples_outlive_the_turns_and_our_launches_are_not_counted() {
	run time --wait --ring 256K "$JOB" add=5000 sync
	expect_row add '.samples == .launches'
	expect_json report.json '.overwritten_launches > 0 and .launches + .overwritten_launches == 5000'
}

test_a_thread_that_blocked_long_ago_and_a_late_failure_are_both_explained() {
	NPUINJECT_RING=256K start_job await_notify=0 sync_in_thread await_file stream=1 \
		chatter=100000 read_freed=0 sync stand
	await are_blocked 1
	touch go-0
	await grep -q standing out
	kill_job
	finding hang
	expect_match details 'in aclrtSynchronizeStream on device 0 stream'
	finding device-error
	expect_json finding.json '.kernel == "add_from" and .argument == 2 and .launch == null'
}

# The pipe holds the export inside its first chunk, while launches overwrite all the others.
test_a_reader_skips_what_is_overwritten_as_it_reads() {
	NPUINJECT_RING=256K start_job chatter=20000 say await_file add=8000 sync stand
	await grep -q said out
	npuinject export run --format jsonl | {
		read -r _
		touch go-0
		await grep -q standing out
		cat
	} >seen
	kill_job
	expect_match seen aclrtGetDevice
	expect_no_match seen '"type":"launch"|damaged'
	npuinject report run --format json >report.json
	expect_json report.json '.launches > 0 and .launches + .overwritten_launches == 8000'
}
