#include "analysis/change.h"

#include <math.h>

#include "analysis/statistics.h"
#include "base/macros.h"

/* The chance of calling anything slower that is not, in a whole comparison. */
#define FALSE_ALARM_CHANCE 0.01
#define INTERVAL_TAIL 0.025

/* How far a time moves from one run to the next on a quiet machine, as a standard deviation. */
#define SHIFT_SHARE 0.006
#define SHIFT_US 0.02

/* On the variance: with one run a side, nothing would show that one of them was an odd one. */
#define UNREST_WITHOUT_REPEATS 1.5

/* How far a single launch is off, for a run with too few to show their own spread. */
#define LAUNCH_SHARE 0.03
#define LAUNCH_US 0.2

enum {
	WARM_UP = 10, /* launches, but never over a third of them */
	BATCHES = 5,
	MOST_UNREST_FROM_GAINS = 9, /* or real gains could hide a slowdown */
	PRIOR_FREEDOM = 20, /* the weight of what is expected, against the runs' own spread */
};

static double square(double value)
{
	return value * value;
}

static struct estimate rounded(double us, double error_us)
{
	return (struct estimate){ round(us * 1000) / 1000, round(error_us * 1000) / 1000 };
}

static double assumed_error(double us, size_t count)
{
	return (LAUNCH_US + LAUNCH_SHARE * us) / sqrt((double)count);
}

/* Launches are not independent: drift and slow spells show between consecutive batches. */
static double batch_error(float *samples, size_t count)
{
	double medians[BATCHES], mean = 0, squares = 0;

	for (size_t batch = 0; batch < BATCHES; batch++) {
		size_t first = count * batch / BATCHES, end = count * (batch + 1) / BATCHES;

		medians[batch] = quantile(samples + first, end - first, 0.5);
		mean += medians[batch] / BATCHES;
	}
	for (size_t batch = 0; batch < BATCHES; batch++)
		squares += square(medians[batch] - mean);
	return sqrt(squares / (BATCHES - 1) / BATCHES);
}

/* From the ranks two standard errors off the middle: large when a median lies between two modes. */
static double rank_error(float *samples, size_t count)
{
	double reach = fmin(0.5, 1 / sqrt((double)count));

	return (quantile(samples, count, 0.5 + reach) - quantile(samples, count, 0.5 - reach)) / 4;
}

struct estimate estimate_run(float *samples, size_t count)
{
	size_t dropped = MIN_OF((size_t)WARM_UP, count / 3);
	double median, error = 0;

	samples += dropped;
	count -= dropped;
	if (count >= BATCHES)
		error = batch_error(samples, count);
	error = fmax(error, rank_error(samples, count));
	median = quantile(samples, count, 0.5);
	if (count < BATCHES)
		error = fmax(error, assumed_error(median, count));
	return rounded(median, error);
}

struct estimate estimate_mean(double mean_us, double max_us, size_t count)
{
	double pull = fmax(0, max_us - mean_us) / (double)count;

	return rounded(mean_us, hypot(assumed_error(mean_us, count), pull));
}

double runs_mean(struct runs runs)
{
	double total = 0;

	for (size_t run = 0; run < runs.count; run++)
		total += runs.us[run];
	return runs.count ? total / (double)runs.count : NAN;
}

/* The variance of one run's time that the samples and a quiet machine lead one to expect. */
static double expected_variance(struct runs runs)
{
	double squares = 0;

	for (size_t run = 0; run < runs.count; run++)
		squares += square(runs.errors_us[run]);
	return squares / (double)runs.count + square(SHIFT_SHARE * runs_mean(runs)) +
	       square(SHIFT_US);
}

static double scaled_squares(struct runs runs)
{
	double mean = runs_mean(runs), squares = 0;

	for (size_t run = 0; run < runs.count; run++)
		squares += square(runs.us[run] - mean);
	return squares / expected_variance(runs);
}

/* The median of chi-square, after Wilson and Hilferty. */
static double usual_squares(double freedom)
{
	return freedom * pow(1 - 2 / (9 * freedom), 3);
}

/* Noise goes both ways, so without repeats the gains measure it, and no slowdown can add to it. */
double runs_unrest(struct runs base, struct runs new)
{
	size_t freedom = base.count + new.count - 2;
	double gain = runs_mean(base) - runs_mean(new);

	if (freedom)
		return (scaled_squares(base) + scaled_squares(new)) /
		       usual_squares((double)freedom);
	if (gain <= 0)
		return NAN;
	return fmin(MOST_UNREST_FROM_GAINS,
		    square(gain) / usual_squares(1) /
			    (expected_variance(base) + expected_variance(new)));
}

/* The chance that t exceeds sqrt(freedom) * tan(angle): a finite series for whole degrees. */
static double student_tail(double angle, unsigned freedom)
{
	double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;

	for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= square(cosine) * (power + 1) / (power + 2);
	}
	sum *= sin(angle);
	return (1 - (freedom % 2 ? (angle + sum) * M_2_PI : sum)) / 2;
}

double student_critical(double chance, unsigned freedom)
{
	double low = 0, high = M_PI_2;

	for (int round = 0; round < 50; round++) {
		double middle = (low + high) / 2;

		*(student_tail(middle, freedom) > chance ? &low : &high) = middle;
	}
	return sqrt(freedom) * tan(low);
}

static struct critical_values critical_values(struct judge *judge, size_t runs)
{
	unsigned freedom = (unsigned)MIN_OF(PRIOR_FREEDOM + runs - 2, (size_t)MOST_FREEDOM);
	struct critical_values *values = &judge->by_freedom[freedom];

	if (values->interval == 0) {
		values->interval = student_critical(INTERVAL_TAIL, freedom);
		values->alarm =
			student_critical(FALSE_ALARM_CHANCE / (double)judge->tests, freedom);
	}
	return *values;
}

/*
 * Only an alarm is corrected for the number of tests. One wrong alarm fails a comparison, whereas
 * it passes only if the one kernel that did slow down is taken for the same.
 */
static enum verdict decide(double us, double error, struct critical_values critical, double limit)
{
	if (fabs(us) <= limit)
		return us + critical.interval * error <= limit ? VERDICT_SAME : VERDICT_UNSURE;
	if (fabs(us) <= critical.alarm * error)
		return VERDICT_UNSURE;
	return us > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

struct change judge_change(struct judge *judge, struct runs base, struct runs new, double limit_us)
{
	size_t runs = base.count + new.count;
	double unrest = fmax(runs > 2 ? 1 : UNREST_WITHOUT_REPEATS, judge->unrest);
	double scale = (PRIOR_FREEDOM * unrest + scaled_squares(base) + scaled_squares(new)) /
		       (double)(PRIOR_FREEDOM + runs - 2);
	double base_variance = scale * expected_variance(base);
	double new_variance = scale * expected_variance(new);
	struct change change = { .us = runs_mean(new) - runs_mean(base) };

	for (size_t more = 0; more <= MOST_MORE_RUNS; more++) {
		struct critical_values critical = critical_values(judge, runs + 2 * more);
		double error = sqrt(base_variance / (double)(base.count + more) +
				    new_variance / (double)(new.count + more));
		enum verdict verdict = decide(change.us, error, critical, limit_us);

		if (!more) {
			change.verdict = verdict;
			change.margin_us = critical.interval * error;
		}
		if (verdict != VERDICT_UNSURE) {
			change.more_runs = (unsigned)more;
			break;
		}
	}
	return change;
}
