#include "output/graphs.h"

#include <string.h>

#include "output/phrase.h"

enum {
	/* For people. A server captures a graph for each layer and batch size. */
	MOST_LINES = 40,
	MOST_SENTENCES = 10,
};

/* What a narrow terminal drops, last to go first. */
enum {
	ESSENTIAL,
	SPARE_SHARE,
	SPARE_SIZE,
	SPARE_SPREAD,
};

static const struct graph no_graph;

static void describe_owner(struct row *row, const struct summary *summary,
			   const struct graph *graph)
{
	row_add(row, "pid", summary->profile->run.processes.count > 1 ? "Process" : NULL,
		COUNT_VALUE(graph->pid));
	row_add(row, "rank", NULL, VALUE_IF(graph->rank >= 0, INTEGER_VALUE(graph->rank)));
	row_add(row, "graph", "Graph", COUNT_VALUE(graph->id));
}

/* The key has every value; people see the column only if it has one that is not 0. */
static void add_unless_zero(struct row *row, const char *key, const char *title, uint64_t count)
{
	row_add(row, key, NULL, COUNT_VALUE(count));
	row_add_spare(row, NULL, title, SPARE_SIZE, VALUE_IF(count, COUNT_VALUE(count)));
}

static void describe_times(struct row *row, const struct timing *timing,
			   const struct statistics *times)
{
	static uint64_t skipped[OUTCOME_KINDS];
	static const struct tally tally = { outcome_keys, skipped };
	bool timed = times->count;

	memcpy(skipped, timing->counts.outcomes, sizeof(skipped));
	skipped[OUTCOME_MEASURED] = 0;
	add_unless_zero(row, "samples", "Samples", times->count);
	row_add(row, "skipped", NULL, TALLY_VALUE(&tally, OUTCOME_KINDS));
	row_add(row, "median_us", "Median", VALUE_IF(timed, TIME_VALUE(times->median)));
	row_add_spare(row, "min_us", "Min", SPARE_SPREAD, VALUE_IF(timed, TIME_VALUE(times->min)));
	row_add_spare(row, "p95_us", "P95", SPARE_SPREAD, VALUE_IF(timed, TIME_VALUE(times->p95)));
	row_add(row, "max_us", NULL, VALUE_IF(timed, TIME_VALUE(times->max)));
}

/* The host never learns how often a branch was taken. */
static struct value runs_of(const struct graph *graph, uint64_t count)
{
	return VALUE_IF(graph->origin != GRAPH_BRANCH, COUNT_VALUE(count));
}

static void describe_graph(struct row *row, const void *item, const void *summary)
{
	const struct graph_line *line = item;
	const struct graph *graph = line->graph ?: &no_graph;
	const struct replay_range *in_flight = &graph->in_flight;
	bool seen = graph->origin != GRAPH_UNSEEN;

	describe_owner(row, summary, graph);
	row_add(row, "device", NULL, INTEGER_VALUE(graph->device));
	row_add(row, "origin", NULL, TEXT_VALUE(graph_origins[graph->origin]));
	row_add(row, NULL, "Origin",
		VALUE_IF(graph->origin, PROSE_VALUE(graph_origins[graph->origin])));
	row_add(row, "kernels", "Kernels", VALUE_IF(seen, COUNT_VALUE(graph->kernels)));
	row_add_spare(row, "streams", "Streams", SPARE_SIZE,
		      VALUE_IF(seen, COUNT_VALUE(graph->streams)));
	row_add(row, "task_groups", NULL, COUNT_VALUE(graph->task_groups));
	row_add(row, "advancing_tasks", NULL, COUNT_VALUE(graph->advancing_tasks));
	add_unless_zero(row, "updates", "Updates", graph->updates);
	row_add(row, "replays", "Replays", runs_of(graph, graph->replays));
	row_add(row, "last_replay", NULL, COUNT_VALUE(graph->last_replay));
	add_unless_zero(row, "failed", "Failed", graph->refused);
	describe_times(row, &graph->timing, &line->times);
	row_add(row, "total_us", "Total", TIME_VALUE(line->total_us));
	row_add(row, "floor_us", NULL, TIME_VALUE(line->floor_us));
	row_add(row, "first_in_flight", NULL,
		VALUE_IF(in_flight->first, COUNT_VALUE(in_flight->first)));
	row_add(row, "last_in_flight", NULL,
		VALUE_IF(in_flight->first, COUNT_VALUE(in_flight->last)));
}

static void describe_kernel(struct row *row, const void *item, const void *summary)
{
	static const struct kernel no_kernel;
	static const struct graph_kernel no_tasks;
	static const struct kernel_row no_row;
	const struct graph_kernel_line *line = item;
	const struct graph_kernel *tasks = line->tasks ?: &no_tasks;
	const struct kernel *kernel = tasks->kernel ?: &no_kernel;
	const struct kernel_row *launched = line->row ?: &no_row;
	uint64_t key = launched->key;

	describe_owner(row, summary, line->graph ?: &no_graph);
	row_add(row, NULL, "Kernel", TEXT_VALUE(line->label));
	row_add(row, "name", NULL, TEXT_VALUE(kernel->name));
	row_add(row, "op", NULL, TEXT_VALUE(kernel->op));
	row_add(row, NULL, "Shapes", TEXT_VALUE(tensors_shown_shapes(&launched->tensors)));
	row_add(row, "shapes", NULL, TEXT_VALUE(launched->tensors.shapes));
	row_add(row, "variant", "Variant", TEXT_VALUE(line->variant));
	row_add(row, "signature", NULL,
		VALUE_IF(ROW_SIGNATURE(key), HEX_VALUE(ROW_SIGNATURE(key), 8)));
	row_add_spare(row, "blocks", "Blocks", SPARE_SIZE,
		      VALUE_IF(!kernel->blocks_varied, COUNT_VALUE(ROW_BLOCKS(key))));
	row_add_spare(row, "tasks", "Tasks", SPARE_SIZE, COUNT_VALUE(tasks->tasks));
	row_add(row, "executions", "Executions",
		line->graph && line->graph->jumps
			? NO_VALUE
			: runs_of(line->graph ?: &no_graph, tasks->executions));
	describe_times(row, &tasks->timing, &line->times);
	row_add(row, "total_us", "Total", TIME_VALUE(line->total_us));
	row_add_spare(row, NULL, "Share", SPARE_SHARE, SHARE_VALUE(line->share));
}

static struct value index_at(const struct trace_doorbell *doorbell, uint64_t replay)
{
	return VALUE_IF(replay, COUNT_VALUE(doorbell_index_at(doorbell, replay)));
}

static void describe_doorbell(struct row *row, const void *item, const void *summary)
{
	static const struct trace_doorbell none;
	const struct doorbell_line *line = item;
	const struct graph *graph = line->graph ?: &no_graph;
	const struct trace_doorbell *doorbell = line->doorbell ?: &none;

	describe_owner(row, summary, graph);
	row_add(row, "address", "Doorbell", HEX_VALUE(doorbell->address, 16));
	row_add(row, "context", NULL, COUNT_VALUE(doorbell->context));
	row_add(row, "index", "Index", index_at(doorbell, 1));
	row_add(row, "step", "Step", COUNT_VALUE(doorbell->step));
	row_add(row, "last_index", "At last replay", index_at(doorbell, graph->last_replay));
	row_add(row, "first_index_in_flight", "In flight from",
		index_at(doorbell, graph->in_flight.first));
	row_add(row, "last_index_in_flight", "To", index_at(doorbell, graph->in_flight.last));
}

static void describe_cooperation(struct row *row, const void *item, const void *summary)
{
	static const struct cooperation none;
	const struct cooperation_line *line = item;
	const struct cooperation *group = line->group ?: &none;

	(void)summary;
	row_add(row, "name", "Cooperating",
		VALUE_IF(group->kernel, TEXT_VALUE(group->kernel->name)));
	row_add(row, "launches", "Groups", COUNT_VALUE(group->launches));
	describe_times(row, &group->timing, &line->times);
	row_add_spare(row, "members", "Members", SPARE_BELOW,
		      TEXTS_VALUE(group->members, group->count));
}

enum {
	TABLES = 4
};

static const struct {
	const char *key;
	const char *rows;
} names[TABLES] = {
	{ "graphs", "graphs" },
	{ "graph_kernels", "graphs' kernels" },
	{ "doorbells", "doorbells" },
	{ "cooperating", "cooperating launches" },
};

static struct table table_at(const struct summary *summary, size_t at)
{
	const struct graph_summary *lines = &summary->graphs;
	const struct table tables[TABLES] = {
		TABLE_OF(lines->graphs.items, lines->graphs.count, describe_graph, summary),
		TABLE_OF(lines->kernels.items, lines->kernels.count, describe_kernel, summary),
		TABLE_OF(lines->doorbells.items, lines->doorbells.count, describe_doorbell,
			 summary),
		TABLE_OF(lines->cooperations.items, lines->cooperations.count, describe_cooperation,
			 summary),
	};

	return tables[at];
}

void graphs_write_tables(const struct summary *summary, FILE *out,
			 void (*write_table)(const struct table *table, FILE *out))
{
	for (size_t at = 0; at < TABLES; at++) {
		struct table table = table_at(summary, at);

		table.count = MIN_OF(table.count, (size_t)MOST_LINES);
		if (table.count) {
			write_table(&table, out);
			fputc('\n', out);
		}
	}
}

void graphs_put(const struct summary *summary, struct json *json)
{
	const struct ffts_totals *ffts = &summary->profile->graphs.ffts;
	const struct tally contexts = { context_keys, ffts->contexts };
	struct row row = { 0 };

	for (size_t at = 0; at < TABLES; at++) {
		struct table table = table_at(summary, at);

		json_put_table(json, names[at].key, &table);
	}
	row_add(&row, "tasks", NULL, COUNT_VALUE(ffts->tasks));
	row_add(&row, "unread", NULL, COUNT_VALUE(ffts->unread));
	row_add(&row, "contexts", NULL, TALLY_VALUE(&contexts, TRACE_CONTEXT_KINDS));
	if (ffts->tasks)
		json_put_row(json, "ffts", &row);
}

static void explain_untimed(const struct sample_counts *counts, const char *one, const char *many,
			    const struct page *page)
{
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++)
		if (counts->outcomes[outcome] && outcome != OUTCOME_MEASURED)
			page_say(page, "Not timed: %s (%s): %s.",
				 COUNTED(counts->outcomes[outcome], one, many),
				 outcome_keys[outcome], outcome_meanings[outcome]);
}

static void explain_stamps(const struct summary *summary, const struct page *page)
{
	const struct graph_summary *lines = &summary->graphs;
	uint64_t outcomes = 0;
	double floor_us = NAN;
	bool stampable = false;

	foreach(line, &lines->graphs) {
		floor_us = fmax(floor_us, line->floor_us);
		stampable |= line->graph->origin == GRAPH_CAPTURED && line->graph->kernels;
	}
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++)
		outcomes += lines->of_kernels.outcomes[outcome];
	if (!isnan(floor_us))
		page_say(page,
			 "Stamps: their floor is %s. Each time of a kernel in a graph includes it, "
			 "and the graph's own time includes the stamps.",
			 spelled(TIME_VALUE(floor_us)).text);
	else if (!outcomes && stampable && lines->kernels.count && summary->profile->graphs.replays)
		page_say(page, "For the times of the kernels inside a graph, use `npuinject time "
			       "--graph-kernels`.");
	explain_untimed(&lines->of_kernels, "execution in a graph", "executions in graphs", page);
}

static void explain_ffts(const struct ffts_totals *ffts, const struct page *page)
{
	char list[TRACE_CONTEXT_KINDS * sizeof(struct phrase)] = "", *end = list;

	for (size_t kind = 0; kind < TRACE_CONTEXT_KINDS; kind++)
		if (ffts->contexts[kind])
			end = stpcpy(stpcpy(end, *list ? ", " : "; their contexts: "),
				     COUNTED(ffts->contexts[kind], context_keys[kind],
					     context_keys[kind]));
	if (ffts->tasks)
		page_say(page, "FFTS+: %s%s.", COUNTED(ffts->tasks, "task", "tasks"), list);
	if (ffts->unread)
		page_say(page, "FFTS+: the contexts of %s are in device memory, and were not read.",
			 COUNTED(ffts->unread, "task", "tasks"));
}

static void explain_in_flight(const struct summary *summary, const struct page *page)
{
	size_t said = 0;

	foreach(line, &summary->graphs.graphs) {
		const struct graph *graph = line->graph;
		struct phrase first = spelled(COUNT_VALUE(graph->in_flight.first));
		bool several = graph->in_flight.last > graph->in_flight.first;

		if (graph->in_flight.first && said++ < MOST_SENTENCES)
			page_say(page,
				 "In flight when process %u failed or ended: graph %u, replay%s "
				 "%s%s%s.",
				 graph->pid, graph->id, several ? "s" : "", first.text,
				 several ? " to " : "",
				 several ? spelled(COUNT_VALUE(graph->in_flight.last)).text : "");
	}
	if (said > MOST_SENTENCES)
		page_say(page, "In flight: %s.",
			 COUNTED(said - MOST_SENTENCES, "more graph", "more graphs"));
}

void graphs_write_notes(const struct summary *summary, const struct page *page)
{
	const struct graphs *graphs = &summary->profile->graphs;
	uint64_t advancing = 0;

	for (size_t at = 0; at < TABLES; at++)
		if (table_at(summary, at).count > MOST_LINES)
			page_say(page, "--format json has %s of %s.",
				 COUNTED(table_at(summary, at).count - MOST_LINES, "more row",
					 "more rows"),
				 names[at].rows);
	if (graphs->abandoned)
		page_say(page, "%s, and made no graph.",
			 COUNTED(graphs->abandoned, "capture failed", "captures failed"));
	explain_stamps(summary, page);
	explain_untimed(&summary->graphs.of_replays, "replay of a graph", "replays of graphs",
			page);
	explain_ffts(&graphs->ffts, page);
	foreach(line, &summary->graphs.graphs)
		advancing += line->graph->advancing_tasks;
	if (advancing)
		page_say(
			page,
			"Doorbells: the runtime added %s, to raise each index by its step at every "
			"replay.",
			COUNTED(advancing, "task (RDMA_PI_VALUE_MODIFY)",
				"tasks (RDMA_PI_VALUE_MODIFY)"));
	explain_in_flight(summary, page);
}
