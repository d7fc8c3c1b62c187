/* The device's data structures, each against a model that is too slow and plainly right. */
#include <string.h>

#include "base/macros.h"
#include "sim/device/l2.h"
#include "unit.h"

enum {
	SPACE = 256,
	CAPACITY = 100,
};

START_TEST(l2_keeps_the_bytes_used_last)
{
	static struct l2 l2;
	uint64_t used_at[SPACE] = { 0 }, now = 0, random = 1;

	l2_init(&l2, CAPACITY);
	for (int round = 0; round < 3000; round++) {
		uint64_t start = next_random(&random) % (SPACE - 40), present = 0, cached = 0;
		struct range range = { start, start + 1 + next_random(&random) % 40 };
		bool invalidate = next_random(&random) % 8 == 0;
		struct traffic traffic = { 0 };

		for (uint64_t at = range.start; at < range.end; at++) {
			present += used_at[at] != 0;
			used_at[at] = invalidate ? 0 : ++now;
		}
		for (size_t at = 0; at < SPACE; at++)
			cached += used_at[at] != 0;
		for (; cached > CAPACITY; cached--) {
			size_t oldest = 0;

			for (size_t at = 0; at < SPACE; at++)
				if (used_at[at] - 1 < used_at[oldest] - 1)
					oldest = at;
			used_at[oldest] = 0;
		}

		if (invalidate)
			traffic.hit_bytes = l2_invalidate(&l2, range);
		else
			l2_access(&l2, range, false, &traffic);
		ck_assert(traffic.hit_bytes == present && l2.used == cached);
	}
}
END_TEST

START_TEST(an_arena_gives_the_lowest_room)
{
	static struct arena arena = { .untouched = { 0, SPACE } };
	static const char vacant[SPACE];
	uint64_t sizes[SPACE] = { 0 }, random = 2;
	char taken[SPACE] = { 0 };

	for (int round = 0; round < 5000; round++) {
		uint64_t size = 1 + next_random(&random) % 12, start;
		const char *room = memmem(taken, SPACE, vacant, size);

		start = arena_take(&arena, size);
		ck_assert_uint_eq(start, room ? (uint64_t)(room - taken) : NO_RANGE);
		if (room)
			memset(taken + start, 1, sizes[start] = size);
		for (int tries = 0; tries < 8; tries++) {
			start = next_random(&random) % SPACE;
			if (sizes[start])
				arena_give(&arena, start, sizes[start]);
			memset(taken + start, 0, sizes[start]);
			sizes[start] = 0;
		}
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, l2_keeps_the_bytes_used_last);
	tcase_add_test(tests, an_arena_gives_the_lowest_room);
}
