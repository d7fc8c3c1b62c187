/* Sets of addresses, and the rules of --dtype. */
#include <string.h>

#include "base/dtype.h"
#include "base/intervals.h"
#include "unit.h"

enum {
	SPAN = 200
};

static void expect_same(const struct intervals *set, const bool model[SPAN], struct interval bounds)
{
	struct interval hull = { 0 }, got = intervals_hull(set, bounds);
	struct intervals within = { 0 };
	size_t runs = 0, bytes = 0;

	for (uintptr_t at = bounds.start; at < bounds.end; at++) {
		if (!model[at])
			continue;
		runs += at == bounds.start || !model[at - 1];
		hull = (struct interval){ bytes++ ? hull.start : at, at + 1 };
	}
	intervals_add_within(&within, set, bounds);
	ck_assert(within.count == runs && intervals_bytes(&within) == bytes &&
		  interval_bytes(got) == interval_bytes(hull) &&
		  (!bytes || got.start == hull.start));
	intervals_release(&within);
}

static struct interval random_interval(uint64_t *state, uintptr_t longest)
{
	uintptr_t start = next_random(state) % (SPAN - longest);

	return (struct interval){ start, start + next_random(state) % longest };
}

START_TEST(a_set_agrees_with_a_flag_for_each_address)
{
	struct intervals set = { 0 };
	bool model[SPAN] = { 0 };
	uint64_t state = 1;

	for (int step = 0; step < 3000; step++) {
		struct interval change = random_interval(&state, step % 50 ? 3 : 60);
		bool adds = next_random(&state) >> 20 & 1;

		(adds ? intervals_add : intervals_remove)(&set, change);
		memset(model + change.start, adds, interval_bytes(change));
		expect_same(&set, model, (struct interval){ 0, SPAN });
		expect_same(&set, model, random_interval(&state, 20));
	}
	intervals_release(&set);
}

START_TEST(a_full_set_holds_less_and_never_more)
{
	struct intervals set = { 0 };

	for (uintptr_t at = 0; at <= MOST_INTERVALS; at++)
		intervals_add(&set, (struct interval){ 10 * at, 10 * at + 5 });
	ck_assert_uint_eq(set.count, MOST_INTERVALS);
	intervals_remove(&set, (struct interval){ 2, 3 });
	ck_assert_uint_eq(intervals_hull(&set, (struct interval){ 0, 10 }).end, 2);
	intervals_release(&set);
}

static const char *type_of(const char *rules, const char *kernel, uint32_t argument)
{
	const struct float_format *format = dtype_of(rules, kernel, argument);

	return format ? format->names[0] : "unknown";
}

START_TEST(the_last_rule_that_matches_gives_the_type)
{
	const char *rules = "FP16, soft* = bf16 ,ns::top_k=-:float32:int,a\\,b=double";

	ck_assert_str_eq(type_of(rules, "add", 9), "float16");
	ck_assert_str_eq(type_of(rules, "softmax", 2), "bfloat16");
	ck_assert_str_eq(type_of(rules, "a,b", 1), "float64");
	ck_assert_str_eq(type_of(rules, "_ZN2ns5top_kEPf", 1), "-");
	ck_assert_str_eq(type_of(rules, "_ZN2ns5top_kEPf", 2), "float32");
	ck_assert_str_eq(type_of(rules, "_ZN2ns5top_kEPf", 4), "-");
	ck_assert_str_eq(type_of("add=f32", "mul", 1), "unknown");
	ck_assert_str_eq(type_of(NULL, "mul", 1), "unknown");
}

START_TEST(bad_rules_are_refused)
{
	static const char *const bad[] = { "",	   "f33",	   "add=",   "=f32",
					   "f32,", "add=f32::f16", "a=b=f32" };
	char fault[256];

	for (size_t at = 0; at < sizeof(bad) / sizeof(bad[0]); at++)
		ck_assert_msg(!dtype_rules_are_valid(bad[at], fault, sizeof(fault)), "%s", bad[at]);
	ck_assert(dtype_rules_are_valid("half,a*=f32:-", fault, sizeof(fault)));
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_set_agrees_with_a_flag_for_each_address);
	tcase_add_test(tests, a_full_set_holds_less_and_never_more);
	tcase_add_test(tests, the_last_rule_that_matches_gives_the_type);
	tcase_add_test(tests, bad_rules_are_refused);
}
