#include "import/graph.h"

#include <math.h>
#include <stdlib.h>

#include "import/in_flight.h"
#include "import/profile.h"

const char *const graph_origins[] = { "captured", "branch", "built", "unseen" };

const char *const context_keys[TRACE_CONTEXT_KINDS] = {
#define X(number, key) key,
	TRACE_CONTEXT_TYPES(X)
#undef X
		[TRACE_CONTEXT_KINDS - 1] = "other",
};

/* What a task is after so many replays. */
struct version {
	uint64_t after_replays;
	struct graph_kernel *row; /* NULL when the globs leave it out */
};

struct file_task {
	const struct trace_part *part;
	struct graph_kernel *row;
	unsigned stamping;
	VECTOR(struct version) updated;
};

struct file_graph {
	struct graph *graph; /* NULL for a parent's */
	uint32_t last_kernel;
	VECTOR(uint32_t) updated_tasks;
};

static struct file_graph *graph_at(const struct graph_reader *reading, uint32_t id)
{
	return id < reading->graphs.count && reading->graphs.items[id].graph
		       ? &reading->graphs.items[id]
		       : NULL;
}

static struct file_task *task_at(const struct graph_reader *reading, uint32_t id, uint32_t graph)
{
	const struct trace_part *part =
		id < reading->tasks.count ? reading->tasks.items[id].part : NULL;

	return part && part->graph == graph ? &reading->tasks.items[id] : NULL;
}

static struct graph_kernel *row_of(struct graph_reader *reading, struct graph *graph,
				   const struct trace_part_kernel *launched)
{
	struct kernel *kernel =
		reading->resolve(reading->loader, launched->id, launched->case_name);
	const uint64_t key[] = { (uintptr_t)graph, (uintptr_t)kernel,
				 ROW_KEY(launched->signature, launched->blocks) };
	struct obstack *pool = &reading->profile->run.pool;
	struct index_entry *entry;

	if (!kernel)
		return NULL;
	entry = index_find(&reading->rows, pool, key, sizeof(key));
	if (!entry->value)
		entry->value = *VECTOR_ADD(&graph->rows) =
			pool_copy(pool, &(struct graph_kernel){ .kernel = kernel, .key = key[2] },
				  sizeof(struct graph_kernel));
	return entry->value;
}

static void add_kernel(struct graph_reader *reading, struct file_graph *in,
		       const struct trace_part *part)
{
	struct file_task *task = &reading->tasks.items[part->id];
	struct file_task *previous = task_at(reading, in->last_kernel, part->graph);

	*task = (struct file_task){ .part = part,
				    .row = row_of(reading, in->graph, &part->kernel),
				    .stamping = MIN_OF(part->stamping, OUTCOME_OTHER) };
	if (task->row)
		task->row->tasks++;
	/* It was alone in its group when it was stamped. */
	if (previous && part->task_group && previous->part->task_group == part->task_group &&
	    previous->stamping == OUTCOME_MEASURED)
		previous->stamping = OUTCOME_TASK_GROUP;
	in->graph->kernels++;
	in->graph->task_groups = MAX_OF(in->graph->task_groups, part->task_group);
	in->last_kernel = part->id;
}

static void add_version(struct graph_reader *reading, struct file_graph *in,
			const struct trace_part *part)
{
	struct file_task *task = task_at(reading, part->kernel.replaces, part->graph);

	if (!task)
		return;
	if (!task->updated.count)
		*VECTOR_ADD(&in->updated_tasks) = part->kernel.replaces;
	*VECTOR_ADD(&task->updated) = (struct version){ part->kernel.after_replays,
							row_of(reading, in->graph, &part->kernel) };
}

static void add_part(struct graph_reader *reading, const struct trace_part *part)
{
	struct file_graph *in = graph_at(reading, part->graph);

	if (!in)
		return;
	in->graph->streams += part->kind == PART_STREAM;
	in->graph->advancing_tasks += part->kind == PART_ADVANCE;
	in->graph->abandoned |= part->kind == PART_ABANDONED;
	in->graph->jumps |= part->kind == PART_JUMP;
	if (part->kind == PART_DOORBELL)
		*VECTOR_ADD(&in->graph->doorbells) = part->doorbell;
	else if (part->kind == PART_FLOOR)
		reading->tasks.items[part->id].part = part;
	else if (part->kind == PART_KERNEL)
		(part->kernel.replaces ? add_version : add_kernel)(reading, in, part);
}

static struct graph *add_graph(struct graph_reader *reading, const struct trace_graph *record)
{
	const struct trace_header *header = &reading->process->header;
	struct graph graph = {
		.id = record->id,
		.pid = header->pid,
		.rank = header->rank,
		.device = record->device,
		.origin = MIN_OF(record->origin, (uint32_t)GRAPH_UNSEEN),
	};

	return *VECTOR_ADD(&reading->profile->graphs.list) =
		       pool_copy(&reading->profile->run.pool, &graph, sizeof(graph));
}

void graph_reader_open(struct graph_reader *reading)
{
	struct trace_reader *reader = reading->reader;
	uint32_t parts = trace_largest_id(reader, TRACE_PART);

	/* Only where a row's other samples are taken as they are: in place, with L2 as it was. */
	reading->stamps_join_rows = condition_is(trace_fact(reader, TRACE_FACT_MODE), "time") &&
				    condition_is(trace_fact(reader, TRACE_FACT_CACHE), "keep");
	for (uint32_t id = 0, last = trace_largest_id(reader, TRACE_GRAPH); id <= last; id++) {
		const struct trace_graph *record = trace_own_graph(reader, id);

		*VECTOR_ADD(&reading->graphs) = (struct file_graph){
			.graph = record ? add_graph(reading, record) : NULL,
		};
	}
	reading->tasks.count = parts + 1;
	reading->tasks.items = allocate(reading->tasks.count, sizeof(*reading->tasks.items));
	for (uint32_t id = 1; id <= parts; id++) {
		const struct trace_part *part = trace_part(reader, id);

		if (part)
			add_part(reading, part);
	}
}

static struct graph_kernel *row_in_replay(const struct file_task *task, uint64_t replay)
{
	size_t low = 0, high = task->updated.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (task->updated.items[middle].after_replays < replay)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? task->updated.items[low - 1].row : task->row;
}

static void count_executions(const struct file_task *task, struct graph_kernel *row, uint64_t count)
{
	if (!row)
		return;
	row->executions += count;
	/* Each of these is taken back when its stamps are read. */
	if (task->stamping)
		row->timing.counts.outcomes[task->stamping == OUTCOME_MEASURED ? OUTCOME_UNFINISHED
									       : task->stamping] +=
			count;
}

static void add_replay(struct graph_reader *reading, const struct trace_event *event,
		       const struct sample *sample)
{
	struct file_graph *in = graph_at(reading, event->graph_replay->graph);
	uint64_t number = event->graph_replay->number;

	if (!in)
		return;
	in->graph->refused += event->result != 0;
	if (event->result)
		return;
	in->graph->replays++;
	in->graph->last_replay = MAX_OF(in->graph->last_replay, number);
	if (event->type == TRACE_TIMED_GRAPH_REPLAY)
		timing_add(&in->graph->timing, sample, reading->process->header.repetition);
	foreach(id, &in->updated_tasks) {
		const struct file_task *task = &reading->tasks.items[*id];

		count_executions(task, row_in_replay(task, number), 1);
	}
}

static void add_stamped(struct graph_reader *reading, struct graph_kernel *row,
			const struct sample *sample)
{
	uint32_t repetition = reading->process->header.repetition;
	struct kernel_row *joined;

	timing_add(&row->timing, sample, repetition);
	if (!reading->stamps_join_rows)
		return;
	joined = kernel_row(&reading->profile->kernels, row->kernel, row->key);
	joined->timing = joined->timing ?: allocate(1, sizeof(*joined->timing));
	timing_add(joined->timing, sample, repetition);
	sample_counts_add(&reading->profile->counts, sample);
}

static void add_stamps(struct graph_reader *reading, const struct trace_stamps *stamps)
{
	struct file_graph *in = graph_at(reading, stamps->graph);

	for (size_t at = 0; in && at < TRACE_ITEMS(stamps, kernels); at++) {
		const struct trace_stamped *stamped = &stamps->kernels[at];
		const struct file_task *task = task_at(reading, stamped->part, stamps->graph);
		struct graph_kernel *row = task ? row_in_replay(task, stamps->replay) : NULL;
		struct sample sample = { .outcome = OUTCOME_MEASURED,
					 .device_us = stamped->device_us };

		if (!task || !isfinite(sample.device_us) || sample.device_us < 0)
			continue;
		if (stamps->overruns && row)
			row->timing.counts.outcomes[OUTCOME_OVERRUN] += stamps->overruns;
		else if (row)
			add_stamped(reading, row, &sample);
		else if (!stamps->overruns && task->part->kind == PART_FLOOR)
			timing_add(&in->graph->floor, &sample, reading->process->header.repetition);
	}
}

void count_contexts(uint64_t counts[static TRACE_CONTEXT_KINDS], const struct trace_ffts *task)
{
	for (size_t kind = 0; kind < TRACE_CONTEXT_KINDS; kind++)
		counts[context_keys[kind] ? kind : TRACE_CONTEXT_KINDS - 1] += task->by_kind[kind];
}

static void add_ffts(struct ffts_totals *totals, const struct trace_ffts *task)
{
	totals->tasks++;
	totals->unread += task->on_device != 0;
	count_contexts(totals->contexts, task);
}

static struct cooperation *cooperation_of(struct profile *profile, const struct kernel *kernel)
{
	struct cooperation *added;

	foreach(known, &profile->graphs.cooperations)
		if ((*known)->kernel == kernel)
			return *known;
	added = pool_allocate(&profile->run.pool, sizeof(*added));
	added->kernel = kernel;
	return *VECTOR_ADD(&profile->graphs.cooperations) = added;
}

const char *member_title(struct obstack *pool, struct trace_reader *reader,
			 const struct trace_member *member)
{
	const struct trace_kernel *kernel = trace_kernel(reader, member->kernel);

	return pool_format(pool, "%s (%u block%s)", kernel ? kernel->name : "(unknown)",
			   member->blocks, member->blocks == 1 ? "" : "s");
}

static void add_cooperation(struct graph_reader *reading, const struct trace_cooperation *record)
{
	struct cooperation *group;
	struct kernel *kernel;

	if (!record->count || record->count > TRACE_MOST_MEMBERS)
		return;
	kernel = reading->resolve(reading->loader, record->members[record->count - 1].kernel,
				  reading->reader->case_name);
	if (!kernel)
		return;
	group = cooperation_of(reading->profile, kernel);
	if (group->launches++)
		return;
	for (; group->count < record->count; group->count++)
		group->members[group->count] =
			member_title(&reading->profile->run.pool, reading->reader,
				     &record->members[group->count]);
}

void graph_reader_add_group_sample(struct graph_reader *reading, const struct kernel *kernel,
				   const struct sample *sample)
{
	timing_add(&cooperation_of(reading->profile, kernel)->timing, sample,
		   reading->process->header.repetition);
}

void graph_reader_add(struct graph_reader *reading, const struct trace_event *event,
		      const struct sample *sample)
{
	struct file_graph *in;

	if (trace_is_graph_replay(event))
		add_replay(reading, event, sample);
	else if (event->type == TRACE_STAMPS)
		add_stamps(reading, event->stamps);
	else if (event->type == TRACE_FFTS)
		add_ffts(&reading->profile->graphs.ffts, event->ffts);
	else if (event->type == TRACE_COOPERATION)
		add_cooperation(reading, event->cooperation);
	else if ((in = graph_at(reading, event->task_update->graph)))
		in->graph->updates++;
}

static void note_in_flight(void *context, uint32_t graph, uint64_t replay)
{
	struct file_graph *in = graph_at(context, graph);
	struct replay_range *range = in ? &in->graph->in_flight : NULL;

	if (range)
		*range = (struct replay_range){ MIN_OF(range->first ?: UINT64_MAX, replay),
						MAX_OF(range->last, replay) };
}

static void close_graph(struct graph_reader *reading, struct graph *graph)
{
	foreach(each, &graph->rows) {
		struct graph_kernel *row = *each;
		uint64_t *outcomes = row->timing.counts.outcomes;

		if (graph->jumps)
			row->executions = 0;
		outcomes[OUTCOME_UNFINISHED] -=
			MIN_OF(outcomes[OUTCOME_UNFINISHED],
			       outcomes[OUTCOME_MEASURED] + outcomes[OUTCOME_OVERRUN]);
		kernel_row(&reading->profile->kernels, row->kernel, row->key)->executions +=
			row->executions;
	}
	reading->profile->graphs.replays += graph->replays;
}

void graph_reader_close(struct graph_reader *reading)
{
	bool replayed = false;

	foreach(task, &reading->tasks) {
		if (task->part && !task->updated.count)
			count_executions(task, task->row,
					 graph_at(reading, task->part->graph)->graph->replays);
		free(task->updated.items);
	}
	foreach(in, &reading->graphs) {
		if (in->graph)
			close_graph(reading, in->graph);
		replayed |= in->graph && in->graph->replays;
		free(in->updated_tasks.items);
	}
	if (replayed)
		each_replay_in_flight(reading->reader, reading->process->path, note_in_flight,
				      reading);
	free(reading->tasks.items);
	free(reading->graphs.items);
	index_release(&reading->rows);
}

static int compare_rows(const void *left, const void *right)
{
	const struct graph_kernel *a = *(struct graph_kernel *const *)left;
	const struct graph_kernel *b = *(struct graph_kernel *const *)right;

	return FIRST_ORDER(ORDER_OF((uintptr_t)a->kernel, (uintptr_t)b->kernel),
			   ORDER_OF(a->key, b->key));
}

/* A kernel that has turned out to be varied has one row. */
static void merge_varied_rows(struct graph *graph)
{
	size_t kept = 0;

	VECTOR_SORT(&graph->rows, compare_rows);
	foreach(each, &graph->rows) {
		struct graph_kernel *row = *each, *last = kept ? graph->rows.items[kept - 1] : NULL;

		if (!last || last->kernel != row->kernel || !row->kernel->varied) {
			graph->rows.items[kept++] = row;
			continue;
		}
		last->tasks += row->tasks;
		last->executions += row->executions;
		timing_merge(&last->timing, &row->timing);
		timing_release(&row->timing);
	}
	graph->rows.count = kept;
}

static void release_graph(struct graph *graph)
{
	foreach(row, &graph->rows)
		timing_release(&(*row)->timing);
	timing_release(&graph->timing);
	timing_release(&graph->floor);
	free(graph->rows.items);
	free(graph->doorbells.items);
}

void graphs_finish(struct graphs *graphs)
{
	size_t kept = 0;

	foreach(graph, &graphs->list) {
		graphs->abandoned += (*graph)->abandoned;
		merge_varied_rows(*graph);
		if ((*graph)->abandoned)
			release_graph(*graph);
		else
			graphs->list.items[kept++] = *graph;
	}
	graphs->list.count = kept;
}

void graphs_release(struct graphs *graphs)
{
	foreach(graph, &graphs->list)
		release_graph(*graph);
	foreach(group, &graphs->cooperations)
		timing_release(&(*group)->timing);
	free(graphs->list.items);
	free(graphs->cooperations.items);
}
