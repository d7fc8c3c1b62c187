/* The reason that goes with a verdict. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/comparison.h"
#include "analysis/pairing.h"
#include "analysis/variant.h"

static void explain_limit(struct obstack *pool, const struct pair *pair, const char *relation)
{
	const struct threshold *threshold = &pair->threshold;

	if (threshold->us > pair->us[BASE] * threshold->percent / 100)
		obstack_printf(pool, "%s %g us", relation, threshold->us);
	else
		obstack_printf(pool, "%s %.3g%%", relation, threshold->percent);
}

static void explain_unsure(struct obstack *pool, const struct pair *pair)
{
	unsigned more = pair->change.more_runs;

	if (isnan(pair->us[BASE]) && isnan(pair->us[NEW]))
		obstack_printf(pool, "not timed on either side");
	else if (isnan(pair->us[BASE]) || isnan(pair->us[NEW]))
		obstack_printf(pool, "not timed in the %s",
			       isnan(pair->us[BASE]) ? "baseline" : "new run");
	else if (more)
		obstack_printf(pool, "%u more run%s a side would settle it", more,
			       more == 1 ? "" : "s");
	else
		obstack_printf(pool, "%d more runs a side would not settle it", MOST_MORE_RUNS);
}

static void explain_verdict(struct obstack *pool, const struct pair *pair)
{
	const char *what = pair->case_is_one_sided ? "its case is " : "";

	switch (pair->change.verdict) {
	case VERDICT_SLOWER:
	case VERDICT_FASTER:
		return explain_limit(pool, pair, "beyond the noise and");
	case VERDICT_SAME:
		return explain_limit(pool, pair, "within");
	case VERDICT_UNSURE:
		return explain_unsure(pool, pair);
	default:
		obstack_printf(pool, "%snot in the %s", what,
			       pair->rows[NEW] ? "baseline" : "new run");
	}
}

static void explain_differences(struct comparison *comparison, const struct pair *pair)
{
	struct obstack *pool = &comparison->pool;
	const struct summary_row *base = pair->rows[BASE], *new = pair->rows[NEW];
	const struct kernel *was = base->kernel, *is = new->kernel;

	if (pair->launches[BASE] != pair->launches[NEW])
		obstack_printf(pool, "; launched %s often, %.10g -> %.10g",
			       pair->launches[NEW] > pair->launches[BASE] ? "more" : "less",
			       round(pair->launches[BASE] * 10) / 10,
			       round(pair->launches[NEW] * 10) / 10);
	if (was->has_tiling_key && is->has_tiling_key && was->tiling_key != is->tiling_key)
		obstack_printf(pool, "; tiling key %" PRIu64 " -> %" PRIu64, was->tiling_key,
			       is->tiling_key);
	else if (was->prebuilt && is->prebuilt &&
		 strcmp(was->prebuilt->key, is->prebuilt->key) != 0)
		obstack_printf(pool, "; tiling key %s -> %s", was->prebuilt->key,
			       is->prebuilt->key);
	else if (compare_across(was->symbol, is->symbol))
		obstack_printf(pool, "; was %s", was->name);
	if (row_blocks(base) && row_blocks(new) && row_blocks(base) != row_blocks(new))
		obstack_printf(pool, "; blocks %" PRIu32 " -> %" PRIu32, row_blocks(base),
			       row_blocks(new));
	if (compare_names(base->row->tensors.types, new->row->tensors.types))
		obstack_printf(pool, "; other types");
	else if (ROW_SIGNATURE(base->row->key) != ROW_SIGNATURE(new->row->key))
		obstack_printf(pool, "; other arguments");
	/* Unless one of the two was on offer on both sides, it may only have been rebuilt. */
	if (was->binary != is->binary && new->row->choice == CHOICE_CHOSEN &&
	    (map_get(&comparison->candidates, 1 + NEW, was->binary) ||
	     map_get(&comparison->candidates, 1 + BASE, is->binary)))
		obstack_printf(pool, "; the autotuner chose another binary");
}

void explain_pair(struct comparison *comparison, struct pair *pair)
{
	struct obstack *pool = &comparison->pool;
	size_t verdict_length;

	if (pair->threshold.ignored)
		obstack_printf(pool, "ignored; ");
	explain_verdict(pool, pair);
	if (pair->untimed.gap)
		obstack_printf(pool, "%s: %s", pair->rows[BASE] ? "" : ", and not timed",
			       untimed_advice(pair->untimed.outcome));
	verdict_length = obstack_object_size(pool);
	if (pair->rows[BASE] && pair->rows[NEW])
		explain_differences(comparison, pair);
	pair->differs = obstack_object_size(pool) > verdict_length;
	pair->reason = pool_finish_text(pool);
}
