#include "analysis/fold.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/change.h"
#include "analysis/pairing.h"

#define STAND_INS 4096.0 /* about the most samples that stand for a run's */

/* Each row's time stands in for its samples, so a row weighs as it does on the varied side. */
static struct estimate fold_run(const struct summary_row *const *rows, size_t count, size_t run,
				double samples)
{
	VECTOR(float) times = { 0 };
	struct estimate estimate;
	double error = 0;

	for (size_t at = 0; at < count; at++) {
		const struct timing_summary *own = rows[at]->times;
		double share;

		if (!own)
			continue;
		share = fmax(1, (double)own->all.count) / samples;
		for (long left = lround(ceil(share * fmin(samples, STAND_INS))); left > 0; left--)
			*VECTOR_ADD(&times) = (float)own->run_steady[run % own->runs];
		error = hypot(error, share * own->run_errors[run % own->runs]);
	}
	estimate = estimate_run(times.items, times.count);
	estimate.error_us = fmax(estimate.error_us, error);
	free(times.items);
	return estimate;
}

static const struct timing_summary *fold_times(struct obstack *pool,
					       const struct summary_row *const *rows, size_t count)
{
	struct timing_summary times = { 0 };
	double samples = 0, *steady, *errors;

	for (size_t at = 0; at < count; at++)
		if (rows[at]->times) {
			times.runs = MAX_OF(times.runs, rows[at]->times->runs);
			samples += fmax(1, (double)rows[at]->times->all.count);
		}
	if (!times.runs)
		return NULL;
	times.run_steady = steady = pool_allocate(pool, times.runs * sizeof(*steady));
	times.run_errors = errors = pool_allocate(pool, times.runs * sizeof(*errors));
	for (size_t run = 0; run < times.runs; run++) {
		struct estimate estimate = fold_run(rows, count, run, samples);

		steady[run] = estimate.us;
		errors[run] = estimate.error_us;
	}
	return pool_copy(pool, &times, sizeof(times));
}

const struct summary_row *fold_rows(struct obstack *pool, const struct summary_row *const *rows,
				    size_t count, const struct summary_row *varied)
{
	struct summary_row *folded = pool_copy(pool, rows[0], sizeof(*folded));
	struct kernel *kernel = pool_copy(pool, rows[0]->kernel, sizeof(*kernel));
	struct kernel_row *row = pool_copy(pool, rows[0]->row, sizeof(*row));

	row->key = ROW_KEY(0, ROW_BLOCKS(row->key));
	row->tensors = varied->row->tensors;
	row->launches = row->executions = row->failed = row->chosen_launches = 0;
	for (size_t at = 0; at < count; at++) {
		row->launches += compared_launches(rows[at]);
		kernel->blocks_varied |= row_blocks(rows[at]) != row_blocks(rows[0]);
	}
	folded->kernel = kernel;
	folded->row = row;
	folded->variant = varied->variant;
	folded->times = count > 1 ? fold_times(pool, rows, count) : rows[0]->times;
	return folded;
}
