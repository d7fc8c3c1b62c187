/* Blocks and kernels that wait for each other, and for the host. */
#include <unistd.h>

#include "model.h"

#define LINE 8 /* words */
#define CUBE_CORES 24
#define VECTOR_CORES 48

static uint64_t *lines;

static void start_with_lines(void)
{
	start_with_kernels();
	lines = new_memory(8192);
}

static void write_word(uint64_t *word, uint64_t value)
{
	OK(aclrtMemcpy(word, 8, &value, 8, ACL_MEMCPY_HOST_TO_DEVICE));
}

static void await_word(const uint64_t *word, uint64_t value)
{
	while (read_word(word) < value)
		usleep(200);
}

START_TEST(blocks_of_several_streams_meet_on_different_cores)
{
	uint64_t seen = 0;

	start_with_lines();
	for (uint64_t first = 0; first < VECTOR_CORES; first += 16)
		QUEUE(new_stream(), "meet", 16, WORD(lines), first, VECTOR_CORES);
	OK(aclrtSynchronizeDevice());
	for (size_t at = 0; at < VECTOR_CORES; at++)
		seen |= UINT64_C(1) << (read_word(lines + at * LINE) - 1 - CUBE_CORES);
	ck_assert_uint_eq(seen, (UINT64_C(1) << VECTOR_CORES) - 1);
}
END_TEST

START_TEST(more_blocks_than_cores_cannot_meet)
{
	start_with_lines();
	OK(aclrtSetOpExecuteTimeOutWithMs(50));
	QUEUE(stream, "meet", VECTOR_CORES + 1, WORD(lines), 0, VECTOR_CORES + 1);
	FAILS(aclrtSynchronizeStream(stream), VECTOR_CORE_TIMEOUT);
	ck_assert_uint_eq(read_word(lines + (size_t)VECTOR_CORES * LINE), 0);

	OK(aclrtSetOpExecuteTimeOutWithMs(0));
	OK(aclrtMemset(lines, 8192, 0, 8192));
	QUEUE(stream, "meet", VECTOR_CORES, WORD(lines), 0, VECTOR_CORES);
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

START_TEST(a_kernel_waits_while_another_holds_every_core)
{
	aclrtStream other;

	start_with_lines();
	other = new_stream();
	QUEUE(stream, "meet", VECTOR_CORES, WORD(lines), 1, VECTOR_CORES + 1);
	await_word(lines + (size_t)VECTOR_CORES * LINE, 1);
	QUEUE(other, "work", 1, 1);
	ck_assert(is_held(other));
	write_word(lines, 1);
	OK(aclrtSynchronizeDevice());
}
END_TEST

START_TEST(a_running_kernel_and_the_host_talk_by_copies)
{
	start_with_lines();
	QUEUE(stream, "answer", 1, WORD(lines), 5, 0);
	for (uint64_t round = 1; round <= 5; round++) {
		write_word(lines, round);
		await_word(lines + LINE, round);
	}
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

START_TEST(a_wait_lasts_until_the_store_on_the_virtual_clock)
{
	start_with_lines();
	QUEUE(stream, "spin_until_set", 1, WORD(lines));
	QUEUE(new_stream(), "add", 1, WORD(lines), 1, 5000000);
	OK(aclrtSynchronizeDevice());
	ck_assert_uint_gt(logged_ns(0), 5000000);
	ck_assert_uint_gt(logged_ns(1), 5000000);
}
END_TEST

START_TEST(a_long_wait_sees_its_limit_pass)
{
	start_with_lines();
	OK(RUN("wait_for_ticks", WORD(lines), 50000000 / 20));
	ck_assert_uint_gt(logged_ns(0), 50000000);
}
END_TEST

START_TEST(the_order_of_blocks_changes_between_launches)
{
	uint64_t winners[4];

	start_with_lines();
	for (size_t at = 0; at < ARRAY_SIZE(winners); at++) {
		QUEUE(stream, "number_blocks", 4, WORD(lines), 0);
		OK(aclrtSynchronizeStream(stream));
		winners[at] = read_word(lines);
	}
	ck_assert_mem_eq(winners, ((uint64_t[]){ 403, 400, 401, 403 }), sizeof(winners));
}
END_TEST

static void start_broken(const char *parts)
{
	setenv("NPUSIM_BREAK", parts, true);
	start_with_lines();
}

START_TEST(the_clock_and_the_notify_can_be_broken)
{
	start_broken("clock,notify");
	hold(stream);
	OK(RUN("time_work", WORD(lines), 20000));
	ck_assert_uint_eq(read_word(lines), 2002);
}
END_TEST

START_TEST(write_back_can_be_broken)
{
	start_broken("write-back");
	OK(RUN("store", WORD(lines), 1, 1));
	ck_assert_uint_eq(read_word(lines), 0);
}
END_TEST

START_TEST(invalidation_can_be_broken)
{
	start_broken("invalidate");
	write_word(lines + 4, 7);
	OK(RUN("read_stale", WORD(lines), WORD(lines + LINE)));
	ck_assert_uint_eq(read_word(lines), 7);
	ck_assert_uint_eq(read_word(lines + LINE + 1), 0);
}
END_TEST

START_TEST(eviction_can_be_broken)
{
	uint8_t *large;

	start_broken("l2");
	large = new_memory(256 * MIB);
	for (int pass = 0; pass < 2; pass++)
		OK(RUN("touch", WORD(large), 256 * MIB, 65536, 65536));
	ck_assert_uint_eq(logged_number(0, "l2_miss_bytes"), 0);
}
END_TEST

START_TEST(an_unknown_breakage_is_refused)
{
	setenv("NPUSIM_BREAK", "l2,l3", true);
	RESULT(aclrtSetDevice(0), ACL_ERROR_RT_NO_DEVICE, ACL_ERROR_RT_NO_DEVICE);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, blocks_of_several_streams_meet_on_different_cores);
	tcase_add_test(tests, more_blocks_than_cores_cannot_meet);
	tcase_add_test(tests, a_kernel_waits_while_another_holds_every_core);
	tcase_add_test(tests, a_running_kernel_and_the_host_talk_by_copies);
	tcase_add_test(tests, a_wait_lasts_until_the_store_on_the_virtual_clock);
	tcase_add_test(tests, a_long_wait_sees_its_limit_pass);
	tcase_add_test(tests, the_order_of_blocks_changes_between_launches);
	tcase_add_test(tests, the_clock_and_the_notify_can_be_broken);
	tcase_add_test(tests, write_back_can_be_broken);
	tcase_add_test(tests, invalidation_can_be_broken);
	tcase_add_test(tests, eviction_can_be_broken);
	tcase_add_test(tests, an_unknown_breakage_is_refused);
}
