#include "analysis/totals.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/variant.h"
#include "base/map.h"

/* What has no name comes last. */
static int compare_texts(const char *a, const char *b)
{
	return a && b ? compare_names(a, b) : ORDER_OF(!a, !b);
}

int compare_groups(const void *left, const void *right)
{
	const struct group *first = left, *second = right;
	const struct group_key *a = &first->key, *b = &second->key;

	return FIRST_ORDER(
		ORDER_OF((uintptr_t)a->process, (uintptr_t)b->process),
		ORDER_OF(a->device, b->device), ORDER_OF(a->stream, b->stream),
		compare_texts(a->site, b->site), compare_texts(a->file, b->file),
		compare_texts(a->kernel, b->kernel), compare_texts(a->api, b->api),
		compare_texts(a->op, b->op), compare_texts(a->case_name, b->case_name),
		compare_texts(a->range ? a->range->path : NULL, b->range ? b->range->path : NULL),
		ORDER_OF(first->place, second->place));
}

static void add_totals(struct group *into, const struct group *from)
{
	into->launches += from->launches;
	into->calls += from->calls;
	into->failed += from->failed;
	into->samples += from->samples;
	into->host_us += from->host_us;
	into->device_us += from->device_us;
	into->timed |= from->timed;
}

static struct group totals_of_row(const struct summary_row *item, enum grouping grouping)
{
	const struct kernel *kernel = item->kernel;

	return (struct group){
		.key.op = grouping == BY_OP ? kernel->op ?: kernel->short_name : NULL,
		.key.case_name = grouping == BY_CASE ? kernel->case_name : NULL,
		.place = item->place,
		.calls = item->row->launches,
		.launches = item->row->launches,
		.failed = item->row->failed,
		.host_us = item->row->host_us,
		.timed = item->times,
		.samples = item->times ? item->times->all.count : 0,
		.device_us = item->times ? item->total_us : 0,
	};
}

static bool are_in_one_group(const struct group *a, const struct group *b)
{
	return !compare_texts(a->key.op, b->key.op) &&
	       !compare_texts(a->key.case_name, b->key.case_name);
}

static void add_sum(struct summary *summary, const struct group *parts, size_t count)
{
	struct summary_group sum = { .totals.key = parts->key, .rows = count };

	sum.chosen = pool_allocate(&summary->pool, count * sizeof(*sum.chosen));
	for (const struct group *part = parts; part < parts + count; part++) {
		const struct summary_row *item = &summary->rows.items[part->place];

		add_totals(&sum.totals, part);
		if (item->row->choice == CHOICE_CHOSEN)
			sum.chosen[sum.chosen_count++] = row_title(&summary->pool, item);
	}
	*VECTOR_ADD(&summary->groups) = sum;
}

static void sum_rows(struct summary *summary)
{
	VECTOR(struct group) parts = { 0 };

	foreach(item, &summary->rows)
		if (!item->is_warm_half)
			*VECTOR_ADD(&parts) = totals_of_row(item, summary->profile->grouping);
	VECTOR_SORT(&parts, compare_groups);
	for (size_t first = 0, end; first < parts.count; first = end) {
		for (end = first + 1;
		     end < parts.count && are_in_one_group(parts.items + first, parts.items + end);
		     end++)
			;
		add_sum(summary, parts.items + first, end - first);
	}
	free(parts.items);
}

/* Gives each launch that has no time of its own its row's median. */
static void share_out_medians(struct summary *summary)
{
	struct map times_by_row = { .used = 0 };

	foreach(item, &summary->rows)
		if (!item->is_warm_half)
			map_put(&times_by_row, (uintptr_t)item->row, 0, (uintptr_t)item->times);
	foreach(each, &summary->profile->portions) {
		const struct portion *portion = *each;
		const struct timing_summary *times = (const struct timing_summary *)map_get(
			&times_by_row,
			(uintptr_t)kernel_row_near(portion->kernel, portion->row_key), 0);
		struct group *group = &summary->groups.items[portion->group->place].totals;

		if (times) {
			group->timed = true;
			group->device_us += times->all.median * (double)portion->launches;
		}
	}
	map_release(&times_by_row);
}

static void add_to_outer_ranges(struct summary *summary)
{
	for (uint32_t depth = DEEPEST_RANGE; depth > 1; depth--)
		foreach(group, &summary->groups)
			if (group->totals.outer && group->totals.key.range->depth == depth)
				add_totals(
					&summary->groups.items[group->totals.outer->place].totals,
					&group->totals);
}

void summarize_groups(struct summary *summary)
{
	const struct profile *profile = summary->profile;

	if (profile->grouping == BY_OP || profile->grouping == BY_CASE)
		sum_rows(summary);
	foreach(group, &profile->groups)
		*VECTOR_ADD(&summary->groups) = (struct summary_group){ .totals = **group };
	if (profile->portions.count)
		share_out_medians(summary);
	foreach(group, &summary->groups) {
		group->self_us = group->totals.device_us;
		summary->group_host_us += group->totals.host_us;
	}
	if (profile->grouping == BY_RANGE)
		add_to_outer_ranges(summary);
	VECTOR_SORT(&summary->groups, compare_groups);
}
