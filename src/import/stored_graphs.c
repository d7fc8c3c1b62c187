#include "import/stored_graphs.h"

#include <math.h>

#include "base/map.h"

static struct obstack *pool_of(struct object object)
{
	return &object.intake->profile->run.pool;
}

static void store_median(struct timing *timing, struct stored_times times, uint64_t samples)
{
	if (isnan(times.median) || !samples)
		return;
	timing->counts.outcomes[OUTCOME_MEASURED] = samples;
	timing_store(timing, &times);
	*VECTOR_ADD(&timing->stored->runs) =
		(struct stored_run){ .median_us = times.median, .steady_us = times.median };
}

/* The report's total counts each of the `runs` that has no sample as the median. */
static void read_timing(struct object object, uint64_t runs, struct timing *timing)
{
	uint64_t samples = count_at(object, "samples");
	struct stored_times times = {
		.min = number_at(object, "min_us"),
		.median = number_at(object, "median_us"),
		.p95 = number_at(object, "p95_us"),
		.max = number_at(object, "max_us"),
	};

	times.total = number_at(object, "total_us") -
		      times.median * (double)(runs - MIN_OF(runs, samples));
	add_tally(object, "skipped", outcome_keys, OUTCOME_OTHER, timing->counts.outcomes);
	timing->counts.outcomes[OUTCOME_MEASURED] = 0;
	store_median(timing, times, samples);
}

static struct graph *read_graph(struct object object)
{
	struct profile *profile = object.intake->profile;
	struct graph graph = {
		.id = (uint32_t)count_at(object, "graph"),
		.pid = (uint32_t)count_at(object, "pid"),
		.rank = id_at(object, "rank"),
		.device = id_at(object, "device"),
		.origin = index_of(text_at(object, "origin") ?: graph_origins[0], graph_origins,
				   GRAPH_UNSEEN),
		.kernels = (uint32_t)count_at(object, "kernels"),
		.streams = (uint32_t)count_at(object, "streams"),
		.task_groups = (uint32_t)count_at(object, "task_groups"),
		.advancing_tasks = (uint32_t)count_at(object, "advancing_tasks"),
		.updates = count_at(object, "updates"),
		.replays = count_at(object, "replays"),
		.refused = count_at(object, "failed"),
		.last_replay = count_at(object, "last_replay"),
		.in_flight = { count_at(object, "first_in_flight"),
			       count_at(object, "last_in_flight") },
	};

	read_timing(object, graph.replays, &graph.timing);
	store_median(&graph.floor, (struct stored_times){ .median = number_at(object, "floor_us") },
		     1);
	profile->counts.outcomes[OUTCOME_MEASURED] +=
		graph.timing.counts.outcomes[OUTCOME_MEASURED];
	profile->graphs.replays += graph.replays;
	return *VECTOR_ADD(&profile->graphs.list) =
		       pool_copy(pool_of(object), &graph, sizeof(graph));
}

/* It stands apart from the report's kernels, with one row. NULL when the globs leave it out. */
static struct kernel *read_kernel(struct object object)
{
	struct kernel *kernel = pool_allocate(pool_of(object), sizeof(*kernel));
	struct kernel_row *row = pool_allocate(pool_of(object), sizeof(*row));
	uint64_t signature = 0;

	kernel->name = kernel->short_name = kept_text(object, "name") ?: "(unknown)";
	kernel->op = kept_text(object, "op") ?: kernel->name;
	kernel->blocks_varied = isnan(number_at(object, "blocks"));
	kernel->rows.items = row;
	kernel->rows.count = 1;
	digits_at(object, "signature", 16, &signature);
	row->key = ROW_KEY((uint32_t)signature, (uint32_t)count_at(object, "blocks"));
	row->tensors.shapes = kept_text(object, "shapes");
	row->variant = kept_text(object, "variant");
	return kernel_matches(object.intake->profile->globs, kernel) ? kernel : NULL;
}

static void read_graph_kernel(struct object object, struct graph *graph)
{
	struct graph_kernel row = { .kernel = read_kernel(object),
				    .tasks = count_at(object, "tasks"),
				    .executions = count_at(object, "executions") };

	if (!graph || !row.kernel)
		return;
	read_timing(object, row.executions, &row.timing);
	*VECTOR_ADD(&graph->rows) = pool_copy(pool_of(object), &row, sizeof(row));
}

static void read_doorbell(struct object object, struct graph *graph)
{
	struct trace_doorbell doorbell = { .value = count_at(object, "index") << 32,
					   .step = (uint16_t)count_at(object, "step"),
					   .context = (uint16_t)count_at(object, "context") };

	digits_at(object, "address", 16, &doorbell.address);
	if (graph)
		*VECTOR_ADD(&graph->doorbells) = doorbell;
}

static void read_cooperation(struct object object)
{
	struct cooperation group = { .kernel = read_kernel(object),
				     .launches = count_at(object, "launches") };

	if (!group.kernel)
		return;
	foreach_at(each, object, "members")
		if (cJSON_IsString(each.json) && group.count < TRACE_MOST_MEMBERS)
			group.members[group.count++] =
				intake_text(object.intake, each.json->valuestring);
	read_timing(object, 0, &group.timing);
	*VECTOR_ADD(&object.intake->profile->graphs.cooperations) =
		pool_copy(pool_of(object), &group, sizeof(group));
}

static struct graph *owner_of(const struct map *graphs, struct object object)
{
	return (struct graph *)map_get(graphs, count_at(object, "graph"), count_at(object, "pid"));
}

void read_stored_graphs(struct object report)
{
	struct object ffts = object_at(report, "ffts");
	struct ffts_totals *totals = &report.intake->profile->graphs.ffts;
	struct map graphs = { .used = 0 };

	foreach_at(each, report, "graphs") {
		struct graph *graph = read_graph(each);

		map_put(&graphs, graph->id, graph->pid, (uintptr_t)graph);
	}
	foreach_at(each, report, "graph_kernels")
		read_graph_kernel(each, owner_of(&graphs, each));
	foreach_at(each, report, "doorbells")
		read_doorbell(each, owner_of(&graphs, each));
	foreach_at(each, report, "cooperating")
		read_cooperation(each);
	totals->tasks += count_at(ffts, "tasks");
	totals->unread += count_at(ffts, "unread");
	add_tally(ffts, "contexts", context_keys, TRACE_CONTEXT_KINDS - 1, totals->contexts);
	map_release(&graphs);
}
