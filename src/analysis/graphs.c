#include "analysis/graphs.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/timing.h"
#include "base/map.h"

static double estimate_total(const struct statistics *times, uint64_t runs)
{
	return times->total + times->median * (double)(runs - MIN_OF(runs, times->count));
}

static void add_outcomes(struct sample_counts *into, const struct timing *timing)
{
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++)
		into->outcomes[outcome] += timing->counts.outcomes[outcome];
}

static void add_kernels(struct summary *summary, const struct graph *graph,
			const struct map *named_rows)
{
	struct graph_summary *lines = &summary->graphs;
	size_t first = lines->kernels.count;
	double all_us = 0;

	foreach(each, &graph->rows) {
		const struct graph_kernel *tasks = *each;
		const struct kernel_row *row = kernel_row_near(tasks->kernel, tasks->key);
		const struct summary_row *named =
			(const struct summary_row *)map_get(named_rows, (uintptr_t)row, 0);
		struct graph_kernel_line line = {
			.graph = graph,
			.tasks = tasks,
			.row = row,
			.label = named ? named->label : tasks->kernel->op,
			.variant = named ? named->variant : row->variant,
			.place = named ? named->place : 0,
			.graph_place = (uint32_t)lines->graphs.count,
			.times = summarize_timing(&summary->pool, &tasks->timing).all,
		};

		line.total_us = estimate_total(&line.times, tasks->executions);
		all_us += isnan(line.total_us) ? 0 : line.total_us;
		add_outcomes(&lines->of_kernels, &tasks->timing);
		*VECTOR_ADD(&lines->kernels) = line;
	}
	for (size_t at = first; at < lines->kernels.count; at++)
		lines->kernels.items[at].share = 100 * lines->kernels.items[at].total_us / all_us;
}

static int rank_kernels(const void *left, const void *right)
{
	const struct graph_kernel_line *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF(a->graph_place, b->graph_place),
			   ORDER_OF(fmax(b->total_us, -1), fmax(a->total_us, -1)),
			   ORDER_OF(b->tasks->executions, a->tasks->executions),
			   ORDER_OF(a->place, b->place));
}

void summarize_graphs(struct summary *summary)
{
	const struct graphs *graphs = &summary->profile->graphs;
	struct graph_summary *lines = &summary->graphs;
	struct obstack *pool = &summary->pool;
	struct map named_rows = { .used = 0 };

	foreach(item, &summary->rows)
		if (graphs->list.count)
			map_put(&named_rows, (uintptr_t)item->row, 0, (uintptr_t)item);
	foreach(each, &graphs->list) {
		const struct graph *graph = *each;
		struct graph_line line = {
			.graph = graph,
			.times = summarize_timing(pool, &graph->timing).all,
			.floor_us = summarize_timing(pool, &graph->floor).all.median,
		};

		/* The globs have left out all that it holds. */
		if (summary->profile->globs && !graph->rows.count)
			continue;
		line.total_us = estimate_total(&line.times, graph->replays);
		add_outcomes(&lines->of_replays, &graph->timing);
		add_kernels(summary, graph, &named_rows);
		*VECTOR_ADD(&lines->graphs) = line;
		foreach(doorbell, &graph->doorbells)
			*VECTOR_ADD(&lines->doorbells) = (struct doorbell_line){ graph, doorbell };
	}
	VECTOR_SORT(&lines->kernels, rank_kernels);
	foreach(group, &graphs->cooperations)
		*VECTOR_ADD(&lines->cooperations) =
			(struct cooperation_line){ *group,
						   summarize_timing(pool, &(*group)->timing).all };
	map_release(&named_rows);
}

void graph_summary_release(struct graph_summary *graphs)
{
	free(graphs->graphs.items);
	free(graphs->kernels.items);
	free(graphs->doorbells.items);
	free(graphs->cooperations.items);
}
