# All features in one program. scripts/stress does the same at length.
# shellcheck shell=bash source=mixed.bash
. "$SOURCE/tests/scenarios/mixed.bash"

test_threads_capture_beside_the_replays_of_others() {
	soak 0 check --checks all
	expect_match out '^rounds 64 '
}

test_a_failed_query_of_ours_is_not_the_programs_last_error() {
	fail_each_call 'aclrtGet(Device|SocName)|aclrtStreamGetId|aclrtValueWrite|aclmdlRICaptureGetInfo|rtRegTask' record
}

test_a_capture_that_survives_its_end_keeps_its_stamps() {
	NPUSIM_FAIL=aclmdlRICaptureEnd ends_right npuinject time --graph-kernels --sim -o run "$MIXED"
	expect_match out '^again: aclmdlRICaptureEnd'
}

test_no_refused_launch_costs_the_program_its_own_pass() {
	fail_each_call aclrtLaunchKernelWithHostArgs check --checks determinism --replays 1 -k add_from
}

test_a_refused_drain_is_no_failure_of_the_kernel() {
	fail_each_call aclrtSynchronizeStreamWithTimeout check --checks determinism,nonfinite \
		--dtype float32 --replays 1 -k add_from
}

test_a_failed_copy_leaves_no_replay_and_no_poison_behind() {
	fail_each_call 'aclrtMemcpy$' check --checks memory,uninit -k add_from
}

# A mailbox that outlived its device would be freed later, and with it whatever had its address.
test_two_threads_that_reset_a_device_at_once_close_its_mailbox() {
	NPUSIM_CALLS=calls soak 0 time --cache clear
	expect_equal "$(grep -c '^aclrtResetDevice ' calls)" 16
	[ "$(grep -c '^aclrtHostRegister ' calls)" -ge 8 ] || fail "4 devices had 2 lives each, and shared mailboxes"
}

# Another thread may be launching a kernel that calls the host.
test_an_exit_leaves_the_mailbox_where_kernels_can_reach_it() {
	NPUSIM_FAIL=aclrtDestroyEvent:1+ NPUSIM_CALLS=calls expect_status 9 preloaded "$MIXED"
	expect_match calls '^aclrtHostRegister '
	expect_no_match calls '^aclrtHostUnregister '
}
