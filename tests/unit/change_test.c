/* The wanted values were worked out with SciPy and NumPy, from the formulas in docs/compare.md. */
#include <math.h>

#include "analysis/change.h"
#include "base/macros.h"
#include "unit.h"

#define RUNS(us, errors) ((struct runs){ us, errors, ARRAY_SIZE(us) })

static const double base[] = { 20, 20.3, 19.8 }, base_errors[] = { 0.1, 0.2, 0.1 };
static const double new[] = { 21.5, 21.1, 21.9 }, new_errors[] = { 0.7, 0.7, 0.8 };

static struct change judged(size_t tests, double unrest, struct runs from, struct runs to,
			    double limit_us)
{
	return judge_change(&(struct judge){ .tests = tests, .unrest = unrest }, from, to,
			    limit_us);
}

START_TEST(critical_values_are_students)
{
	static const struct {
		double chance;
		unsigned freedom;
		double value;
	} known[] = {
		{ 0.025, 1, 12.7062047 }, { 0.025, 2, 4.3026527 },   { 0.025, 5, 2.5705818 },
		{ 0.025, 20, 2.0859634 }, { 0.025, 200, 1.9718962 }, { 1e-4, 21, 4.4928601 },
		{ 1e-8, 24, 8.2074673 },
	};

	for (size_t at = 0; at < ARRAY_SIZE(known); at++)
		ck_assert_double_eq_tol(student_critical(known[at].chance, known[at].freedom),
					known[at].value, 1e-6);
}

static void expect_estimate(struct estimate got, double us, double error_us)
{
	ck_assert_double_eq(got.us, us);
	ck_assert_double_eq(got.error_us, error_us);
}

START_TEST(a_run_is_its_warm_median_and_the_larger_error)
{
	float warming[] = { 30,	   28,	  12,	 11,	10.4F, 10, 10.2F, 10.1F, 10.6F, 10.3F, 9.9F,
			    10.5F, 10.8F, 10.7F, 10.2F, 10.9F, 11, 10.6F, 11.2F, 10.4F, 10.8F };
	float two_modes[40], drifting[110], one[] = { 20 };

	for (size_t at = 0; at < ARRAY_SIZE(two_modes); at++)
		two_modes[at] = at % 2 ? 9 : 5;
	for (size_t at = 0; at < ARRAY_SIZE(drifting); at++)
		drifting[at] = (float)at;
	expect_estimate(estimate_run(warming, ARRAY_SIZE(warming)), 10.6, 0.124);
	expect_estimate(estimate_run(two_modes, ARRAY_SIZE(two_modes)), 7, 1);
	expect_estimate(estimate_run(drifting, ARRAY_SIZE(drifting)), 59.5, 14.142);
	expect_estimate(estimate_run(one, 1), 20, 0.8);
	expect_estimate(estimate_mean(20, 26, 4), 20, 1.552);
}

START_TEST(the_interval_weighs_the_runs_against_what_is_expected)
{
	struct change quiet = judged(1, NAN, RUNS(base, base_errors), RUNS(new, new_errors), 1);
	struct change busy = judged(1, 4, RUNS(base, base_errors), RUNS(new, new_errors), 1);

	ck_assert_double_eq_tol(quiet.us, 1.4666667, 1e-6);
	ck_assert_double_eq_tol(quiet.margin_us, 0.9207321, 1e-6);
	ck_assert_double_eq_tol(busy.margin_us, 1.7172055, 1e-6);
	ck_assert_double_eq_tol(runs_unrest(RUNS(base, base_errors), RUNS(new, new_errors)),
				1.0523233 / pow(17.0 / 18, 3), 1e-6);
}

/* Here t is 3.29. It takes 2.49 alone, and 5.29 among a thousand. */
START_TEST(an_alarm_needs_more_among_many_and_must_pass_the_limit)
{
	struct runs from = RUNS(base, base_errors), to = RUNS(new, new_errors);

	ck_assert_int_eq(judged(1, NAN, from, to, 1).verdict, VERDICT_SLOWER);
	ck_assert_int_eq(judged(1, NAN, to, from, 1).verdict, VERDICT_FASTER);
	ck_assert_int_eq(judged(1000, NAN, from, to, 1).verdict, VERDICT_UNSURE);
	ck_assert_int_eq(judged(1, NAN, from, to, 2.38).verdict, VERDICT_UNSURE);
	ck_assert_int_eq(judged(1, NAN, from, to, 2.39).verdict, VERDICT_SAME);
}

/* With 1, 2 and 3 more runs a side, the interval would end at 1.104, 1.028 and 0.983 us. */
START_TEST(unsure_counts_the_runs_that_would_settle_it)
{
	static const double from[] = { 20 }, to[] = { 20.7 }, error[] = { 0.1 };
	struct change change = judged(1, NAN, RUNS(from, error), RUNS(to, error), 1);

	ck_assert_int_eq(change.verdict, VERDICT_UNSURE);
	ck_assert_double_eq_tol(change.margin_us, 0.5748276, 1e-6);
	ck_assert_uint_eq(change.more_runs, 3);
	ck_assert_uint_eq(judged(1, NAN, RUNS(from, error), RUNS(to, error), 0.701).more_runs, 0);
}

START_TEST(without_repeats_only_gains_tell_of_unrest)
{
	static const double slow[] = { 40 }, fast[] = { 20 }, error[] = { 0.1 };

	ck_assert_double_nan(runs_unrest(RUNS(fast, error), RUNS(slow, error)));
	ck_assert_double_eq(runs_unrest(RUNS(slow, error), RUNS(fast, error)), 9);
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, critical_values_are_students);
	tcase_add_test(tests, a_run_is_its_warm_median_and_the_larger_error);
	tcase_add_test(tests, the_interval_weighs_the_runs_against_what_is_expected);
	tcase_add_test(tests, an_alarm_needs_more_among_many_and_must_pass_the_limit);
	tcase_add_test(tests, unsure_counts_the_runs_that_would_settle_it);
	tcase_add_test(tests, without_repeats_only_gains_tell_of_unrest);
}
