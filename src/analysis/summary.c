#include "analysis/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/pairing.h"
#include "analysis/timing.h"
#include "analysis/totals.h"
#include "analysis/variant.h"
#include "import/source.h"

static uint64_t launches_that_ran(const struct kernel_row *row)
{
	uint64_t left = row->launches - row->failed;

	for (unsigned outcome = 0; row->timing && outcome < OUTCOME_KINDS; outcome++)
		if (outcome_is_deferred(outcome))
			left -= MIN_OF(left, row->timing->counts.outcomes[outcome]);
	return left + row->executions;
}

/* In `bench` the samples are of replays, so no launch has one of its own. */
static double estimate_total(struct summary *summary, const struct summary_row *item)
{
	const struct statistics *samples = &item->times->all;
	bool replayed = condition_is(summary->profile->conditions.mode, "bench");
	uint64_t untimed = launches_that_ran(item->row);

	if (!replayed)
		untimed -= MIN_OF(untimed, samples->count);
	if (!item->is_warm_half)
		summary->estimated_launches += untimed;
	return (replayed ? 0 : samples->total) + (untimed ? samples->median * (double)untimed : 0);
}

static void add_row(struct summary *summary, const struct kernel *kernel,
		    const struct kernel_row *row, const struct timing *timing)
{
	const struct conditions *conditions = &summary->profile->conditions;
	struct summary_row *added = VECTOR_ADD(&summary->rows);

	*added = (struct summary_row){
		.kernel = kernel,
		.row = row,
		.timing = timing,
		.cache = conditions->cache,
		.is_warm_half = timing && timing == row->warm,
		.total_us = NAN,
		.label = kernel->op ?: kernel->short_name,
		.weight = row->host_us,
	};
	if (condition_is(conditions->cache, "both"))
		added->cache = added->is_warm_half ? "keep" : "clear";
	if (timing && (timing->series.count || timing->stored)) {
		struct timing_summary times = summarize_timing(&summary->pool, timing);

		added->times = pool_copy(&summary->pool, &times, sizeof(times));
		added->weight = added->total_us = estimate_total(summary, added);
	} else if (!added->is_warm_half && launches_that_ran(row)) {
		summary->missing_rows++;
		summary->missing_launches += launches_that_ran(row);
	}
	if (row->warm && !added->is_warm_half)
		added[-1].weight = added->weight; /* the halves stay together */
	if (!added->is_warm_half) {
		summary->host_us += row->host_us;
		summary->device_us += added->times ? added->total_us : 0;
	}
}

void summary_make(struct summary *summary, const struct profile *profile)
{
	*summary = (struct summary){ .profile = profile, .runs = profile_runs(profile) };
	pool_open(&summary->pool);
	summary->floor = summarize_timing(&summary->pool, &profile->floor).all;
	foreach(kernel, &profile->kernels.list)
		foreach(row, &(*kernel)->rows) {
			if (row->warm)
				add_row(summary, *kernel, row, row->warm);
			add_row(summary, *kernel, row, row->timing);
		}
	VECTOR_SORT(&summary->rows, compare_identities);
	foreach(row, &summary->rows)
		row->place = (uint32_t)(row - summary->rows.items);
	name_variants(&summary->pool, summary->rows.items, summary->rows.count);
	summary->has_order = !condition_is(profile->conditions.mode, "record");
	if (summary->has_order)
		number_appearances(summary);
	summarize_groups(summary);
	summarize_graphs(summary);
}

static int rank_rows(const void *left, const void *right)
{
	const struct summary_row *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF(!a->times, !b->times), ORDER_OF(b->weight, a->weight),
			   ORDER_OF(a->place, b->place));
}

static int rank_groups_by_host(const void *left, const void *right)
{
	const struct summary_group *a = left, *b = right;
	int order = ORDER_OF(b->totals.host_us, a->totals.host_us);

	return order ? order : compare_groups(left, right);
}

static int rank_groups(const void *left, const void *right)
{
	const struct summary_group *a = left, *b = right;
	int order = ORDER_OF(b->totals.device_us, a->totals.device_us);

	return order ? order : rank_groups_by_host(left, right);
}

void summary_rank(struct summary *summary, size_t top)
{
	VECTOR_SORT(&summary->rows, rank_rows);
	VECTOR_SORT(&summary->groups,
		    summary->profile->grouping == BY_API ? rank_groups_by_host : rank_groups);
	summary->rows_left_out = summary->rows.count - MIN_OF(summary->rows.count, top);
	summary->rows.count -= summary->rows_left_out;
	summary->groups_left_out = summary->groups.count - MIN_OF(summary->groups.count, top);
	summary->groups.count -= summary->groups_left_out;
}

void summary_release(struct summary *summary)
{
	activity_release(&summary->activity);
	ranks_release(&summary->ranks);
	free(summary->rows.items);
	free(summary->groups.items);
	graph_summary_release(&summary->graphs);
	pool_close(&summary->pool);
}
