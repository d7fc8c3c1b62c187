#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model.h"

#define CHUNK 32768
#define TOUCH(bytes, size) OK(RUN("touch", WORD(bytes), size, CHUNK, CHUNK))

/* What the shim does around a launch. It never synchronizes. */
static uint64_t sample_ns(uint64_t work_ns, bool held)
{
	aclrtEvent before = new_event(ACL_EVENT_TIME_LINE), after = new_event(ACL_EVENT_TIME_LINE);
	aclrtNotify notify = held ? hold(stream) : NULL;
	float ms;

	OK(aclrtRecordEvent(before, stream));
	QUEUE(stream, "work", 1, work_ns);
	OK(aclrtRecordEvent(after, stream));
	if (held)
		release(notify);
	poll_until_complete(after);
	OK(aclrtEventElapsedTime(&ms, before, after));
	return (uint64_t)(ms * 1e6 + 1) / 2 * 2;
}

START_TEST(only_a_held_pair_of_events_times_the_kernel)
{
	uint64_t floor_ns;

	setenv("NPUSIM_LAUNCH_US", "200", true);
	start_with_kernels();
	floor_ns = sample_ns(0, true);
	ck_assert_uint_lt(floor_ns, 5000);
	ck_assert_uint_eq(sample_ns(20000, true), floor_ns + 20000);
	OK(aclrtSynchronizeStream(stream));
	ck_assert_uint_ge(sample_ns(20000, false), 220000);
}
END_TEST

START_TEST(waits_move_the_hosts_clock_and_polls_do_not)
{
	aclrtEvent event;

	start_with_kernels();
	event = new_event(ACL_EVENT_TIME_LINE);
	QUEUE(stream, "work", 1, 50000);
	OK(aclrtRecordEvent(event, stream));
	poll_until_complete(event);
	QUEUE(NULL, "work", 1, 0);
	OK(aclrtSynchronizeStream(NULL));
	ck_assert_uint_eq(logged_number(0, "start_ns"), logged_number(2, "start_ns"));

	OK(aclrtSynchronizeEvent(event));
	QUEUE(NULL, "work", 1, 0);
	OK(aclrtSynchronizeStream(NULL));
	ck_assert_uint_eq(logged_number(0, "start_ns"), logged_number(2, "end_ns"));
}
END_TEST

START_TEST(a_wait_ends_after_its_record)
{
	aclrtEvent event;

	start_with_kernels();
	event = new_event(ACL_EVENT_SYNC);
	QUEUE(NULL, "work", 1, 50000);
	OK(aclrtRecordEvent(event, NULL));
	OK(aclrtStreamWaitEvent(stream, event));
	OK(aclrtSynchronizeStream(stream));
	LOGGED(0, "\"type\":\"event_wait\"");
	ck_assert_uint_gt(logged_number(0, "end_ns"), logged_number(1, "end_ns"));
}
END_TEST

START_TEST(a_full_queue_holds_the_hosts_clock_back)
{
	start_with_kernels();
	QUEUE(stream, "work", 1, 1000000000);
	while (!is_idle(stream))
		usleep(200);
	for (int at = 0; at < 2047; at++)
		ck_assert(!launch(stream));
	OK(launch(NULL));
	OK(aclrtSynchronizeStream(NULL));
	ck_assert_uint_gt(logged_number(0, "start_ns"), 2000000000);
}
END_TEST

START_TEST(records_that_precede_a_slow_wait_merge)
{
	aclrtNotify notify;

	start_with_kernels();
	QUEUE(stream, "work", 1, 50000);
	notify = hold(stream);
	release(notify);
	OK(aclrtWaitAndResetNotify(notify, stream, 0));
	release(notify);
	ck_assert(is_held(stream));
}
END_TEST

START_TEST(a_notify_can_be_reused_once_its_wait_was_seen_to_pass)
{
	aclrtNotify notify;
	aclrtEvent event;

	start_with_kernels();
	event = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtCreateNotify(&notify, 0));
	for (int round = 0; round < 2; round++) {
		QUEUE(stream, "work", 1, 50000);
		OK(aclrtWaitAndResetNotify(notify, stream, 0));
		OK(aclrtRecordEvent(event, stream));
		release(notify);
		poll_until_complete(event);
	}
}
END_TEST

START_TEST(blocks_share_the_cores)
{
	uint64_t *ticks;

	start_with_kernels();
	QUEUE(stream, "work", 48, 1000);
	QUEUE(stream, "work", 49, 1000);
	QUEUE(stream, "work", 65537, 1000);
	OK(aclrtSynchronizeStream(stream));
	ck_assert_uint_eq(logged_ns(1), logged_ns(2) + 1000);
	ck_assert_uint_eq(logged_number(0, "blocks"), 1);

	ticks = new_memory(8);
	OK(RUN("time_work", WORD(ticks), 2000));
	ck_assert_uint_eq(read_word(ticks), 2000 / 20 + 1);
}
END_TEST

static const struct {
	const char *soc;
	uint64_t l2_bytes;
} chips[] = { { "Ascend910B1", 192 * MIB },
	      { "Ascend910B4", 96 * MIB },
	      { "Ascend310P3", 16 * MIB } };

START_TEST(only_a_whole_sweep_makes_everything_cold)
{
	uint64_t l2_bytes = chips[_i].l2_bytes, cold_ns;
	void *data, *scratch;

	setenv("NPUSIM_SOC", chips[_i].soc, true);
	start_with_kernels();
	data = new_memory(MIB);
	scratch = new_memory(l2_bytes);
	TOUCH(data, MIB);
	LOGGED(0, "\"l2_hit_bytes\":0,\"l2_miss_bytes\":1048576,");
	cold_ns = logged_ns(0);
	TOUCH(data, MIB);
	LOGGED(0, "\"l2_hit_bytes\":1048576,\"l2_miss_bytes\":0,");
	ck_assert_uint_lt(logged_ns(0), cold_ns);

	TOUCH(scratch, l2_bytes - CHUNK);
	TOUCH(data, MIB);
	ck_assert_uint_eq(logged_number(0, "l2_hit_bytes"), CHUNK);
	for (int round = 0; round < 2; round++) {
		TOUCH(scratch, l2_bytes);
		TOUCH(data, MIB);
		ck_assert_uint_eq(logged_ns(0), cold_ns);
	}
}
END_TEST

static uint64_t device_file_bytes(void)
{
	for (int file = 0;; file++) {
		char path[64], target[64] = "";
		struct stat status;

		ck_assert_int_lt(file, 1024);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
		if (readlink(path, target, sizeof(target) - 1) > 0 &&
		    strstr(target, "memfd:npusim") && !fstat(file, &status))
			return (uint64_t)status.st_blocks * 512;
	}
}

START_TEST(copies_and_prefetches_go_through_l2_and_take_no_real_memory)
{

	char *data, *scratch;

	start_with_kernels();

	data = new_memory(MIB);
	scratch = new_memory(192 * MIB);
	OK(aclrtCmoAsync(data, MIB, ACL_RT_CMO_TYPE_PREFETCH, stream));
	TOUCH(data, MIB);
	ck_assert_uint_eq(logged_number(0, "l2_miss_bytes"), 0);
	OK(aclrtMemcpyAsync(scratch, 96 * MIB, scratch + 96 * MIB, 96 * MIB,
			    ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
	TOUCH(data, MIB);
	ck_assert_uint_eq(logged_number(0, "l2_hit_bytes"), 0);
	ck_assert_uint_eq(logged_number(1, "bytes"), 96 * MIB);
	ck_assert_uint_lt(device_file_bytes(), MIB);
}
END_TEST

START_TEST(scattered_accesses_are_all_counted)
{
	void *data;

	start_with_kernels();
	data = new_memory(MIB);
	OK(RUN("touch", WORD(data), MIB, 32, 128));
	TOUCH(data, MIB);
	ck_assert_uint_eq(logged_number(1, "l2_miss_bytes"), MIB / 4);
	ck_assert_uint_eq(logged_number(0, "l2_hit_bytes"), MIB / 4);
}
END_TEST

START_TEST(noise_has_the_size_that_was_asked_for)
{
	double sum = 0, squares = 0;

	setenv("NPUSIM_NOISE", "5", true);
	start_with_kernels();
	for (int at = 0; at < 200; at++) {
		double deviation;

		OK(RUN("work", 1000000));
		deviation = (double)logged_ns(0) / 1000000 - 1;
		sum += deviation;
		squares += deviation * deviation;
	}
	ck_assert_double_eq_tol(sum / 200, 0, 0.015);
	ck_assert_double_eq_tol(squares / 200, 0.05 * 0.05, 0.001);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, only_a_held_pair_of_events_times_the_kernel);
	tcase_add_test(tests, waits_move_the_hosts_clock_and_polls_do_not);
	tcase_add_test(tests, a_wait_ends_after_its_record);
	tcase_add_test(tests, a_full_queue_holds_the_hosts_clock_back);
	tcase_add_test(tests, records_that_precede_a_slow_wait_merge);
	tcase_add_test(tests, a_notify_can_be_reused_once_its_wait_was_seen_to_pass);
	tcase_add_test(tests, blocks_share_the_cores);
	tcase_add_loop_test(tests, only_a_whole_sweep_makes_everything_cold, 0, ARRAY_SIZE(chips));
	tcase_add_test(tests, copies_and_prefetches_go_through_l2_and_take_no_real_memory);
	tcase_add_test(tests, scattered_accesses_are_all_counted);
	tcase_add_test(tests, noise_has_the_size_that_was_asked_for);
}
