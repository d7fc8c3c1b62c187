#include "analysis/timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/change.h"

/* Room for a value of each run. */
struct by_run {
	double *medians;
	double *steady;
	double *errors;
};

static void add_run(struct by_run *next, double median, struct estimate estimate)
{
	*next->medians++ = median;
	*next->steady++ = estimate.us;
	*next->errors++ = estimate.error_us;
}

/* The samples stay in their order, so the statistics work on a copy. */
static struct statistics from_samples(const struct timing *timing, struct by_run *runs)
{
	float *copy = allocate(timing->counts.outcomes[OUTCOME_MEASURED], sizeof(*copy));
	struct statistics all;
	size_t count = 0;

	foreach(series, &timing->series) {
		struct estimate estimate;

		memcpy(copy + count, series->us.items, series->us.count * sizeof(*copy));
		estimate = estimate_run(copy + count, series->us.count);
		add_run(runs, quantile(copy + count, series->us.count, 0.5), estimate);
		count += series->us.count;
	}
	all = statistics_of(copy, count);
	free(copy);
	return all;
}

/* Medians do not add up, so that of several reports is the median of their runs'. */
static struct statistics from_stored(const struct timing *timing, struct by_run *runs)
{
	const struct stored_times *stored = timing->stored;
	size_t count = timing->counts.outcomes[OUTCOME_MEASURED], known = 0;
	float *medians = allocate(stored->runs.count, sizeof(*medians));
	double median = stored->median;

	foreach(run, &stored->runs) {
		struct estimate estimate = { run->steady_us, run->error_us };

		if (isnan(run->error_us))
			estimate = estimate_mean(run->steady_us, stored->max,
						 MAX_OF(1, count / stored->runs.count));
		add_run(runs, run->median_us, estimate);
		if (!isnan(run->median_us))
			medians[known++] = (float)run->median_us;
	}
	if (isnan(median))
		median = quantile(medians, known, 0.5);
	free(medians);
	return (struct statistics){
		.count = count,
		.total = isnan(stored->total) ? median * (double)count : stored->total,
		.min = stored->min,
		.median = median,
		.p95 = stored->p95,
		.max = stored->max,
	};
}

struct timing_summary summarize_timing(struct obstack *pool, const struct timing *timing)
{
	size_t count = timing->stored ? timing->stored->runs.count : timing->series.count;
	double *room = pool_allocate(pool, 3 * count * sizeof(*room));
	struct by_run runs = { room, room + count, room + 2 * count };
	struct timing_summary times = {
		.run_medians = runs.medians,
		.run_steady = runs.steady,
		.run_errors = runs.errors,
		.runs = count,
	};

	times.all = timing->stored ? from_stored(timing, &runs) : from_samples(timing, &runs);
	return times;
}
