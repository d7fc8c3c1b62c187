#include <math.h>
#include <stdlib.h>

#include "analysis/statistics.h"
#include "base/macros.h"
#include "unit.h"

static void expect(struct statistics got, struct statistics wanted)
{
	ck_assert_uint_eq(got.count, wanted.count);
	ck_assert_double_eq(got.total, wanted.total);
	ck_assert_double_eq(got.min, wanted.min);
	ck_assert_double_eq(got.median, wanted.median);
	ck_assert_double_eq_tol(got.p95, wanted.p95, 1e-9);
	ck_assert_double_eq(got.max, wanted.max);
}

/* From Python's statistics.median and statistics.quantiles(method="inclusive"). */
START_TEST(agrees_with_python)
{
	float skewed[] = { 19.5F, 21.25F, 19.75F, 40, 20, 20.5F, 19.875F }, pair[] = { 3, 1 };
	float one[] = { 7 }, hundred[100];

	for (int at = 0; at < 100; at++)
		hundred[at] = (float)(at * 37 % 101);
	expect(statistics_of(skewed, 7), (struct statistics){ 7, 160.875, 19.5, 20, 34.375, 40 });
	expect(statistics_of(pair, 2), (struct statistics){ 2, 4, 1, 2, 2.9, 3 });
	expect(statistics_of(one, 1), (struct statistics){ 1, 7, 7, 7, 7, 7 });
	expect(statistics_of(hundred, 100), (struct statistics){ 100, 4986, 0, 49.5, 95.05, 100 });
}

START_TEST(nothing_measured_is_not_zero)
{
	struct statistics none = statistics_of(NULL, 0);

	ck_assert(isnan(none.total) && isnan(none.min) && isnan(none.median) && isnan(none.p95) &&
		  isnan(none.max));
}

/* A value of rank r has at most r smaller ones, and more than r that are no larger. */
START_TEST(selection_finds_every_rank)
{
	uint64_t seed = 1;

	for (int round = 0; round < 500; round++) {
		size_t count = ((size_t)1 << next_random(&seed) % 8) + 1;
		size_t rank = next_random(&seed) % count, smaller = 0, no_larger = 0;
		uint64_t kinds = next_random(&seed) % 40 + 1;
		float values[129], shuffled[129];
		double found;

		for (size_t at = 0; at < count; at++)
			values[at] = shuffled[at] = (float)(next_random(&seed) % kinds);
		found = quantile(shuffled, count, (double)rank / (double)(count - 1));
		for (size_t at = 0; at < count; at++) {
			smaller += values[at] < found;
			no_larger += values[at] <= found;
		}
		ck_assert(smaller <= rank && no_larger > rank);
	}
}

/* Quadratic selection would not finish: the simulator gives equal times, and drift sorted ones. */
START_TEST(equal_and_sorted_values_are_no_trouble)
{
	static float values[2000001];

	ck_assert_double_eq(quantile(values, ARRAY_SIZE(values), 0.5), 0);
	for (size_t at = 0; at < ARRAY_SIZE(values); at++)
		values[at] = (float)at;
	ck_assert_double_eq(quantile(values, ARRAY_SIZE(values), 0.5), 1000000);
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, agrees_with_python);
	tcase_add_test(tests, nothing_measured_is_not_zero);
	tcase_add_test(tests, selection_finds_every_rank);
	tcase_add_test(tests, equal_and_sorted_values_are_no_trouble);
}
