#include "core/graphs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cann/calls.h"
#include "core/draft.h"
#include "core/ffts.h"
#include "core/record.h"
#include "core/selection.h"
#include "core/signature.h"

/* Kernels that the program may later replace, one for one, by launching again. */
struct task_group {
	struct graph *graph;
	aclrtTaskGrp handle;
	uint32_t number;
	uint32_t count;
	struct grouped_task {
		uint32_t part;
		uint32_t kernel; /* these two as of the last update */
		uint32_t blocks;
	} * tasks;
	struct task_group *next;
};

enum {
	NAME_SIZE = sizeof("graph 4294967295")
};

static struct map graphs_by_handle, groups_by_handle;
static struct graph *_Atomic graphs;
static struct retired retired = RETIRED_INITIALIZER(retired);
static atomic_int capturing_streams;
static uint32_t graphs_defined, parts_defined;

static mode_hook launched;

struct graph *graph_find(const void *handle)
{
	struct graph *graph = (struct graph *)map_get(&graphs_by_handle, (uintptr_t)handle, 0);

	return graph && graph->alive ? graph : NULL;
}

bool any_capture_is_open(void)
{
	return capturing_streams > 0;
}

/* Launches pay for our interest only while some stream makes or edits a graph. */
static void count_busy_streams(int change)
{
	static const struct mode listener = { .on[OP_LAUNCH].after = launched };
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static int busy;

	if (!change)
		return;
	pthread_mutex_lock(&lock);
	busy += change;
	session_listen(LISTENER_GRAPHS, busy ? &listener : NULL);
	pthread_mutex_unlock(&lock);
}

static void set_graph(struct stream *stream, struct graph *graph, bool capturing)
{
	struct graph *before = atomic_exchange(&stream->in.graph, graph);

	if (before)
		before->streams--;
	if (graph)
		graph->streams++;
	stream->in.group = NULL;
	capturing_streams += capturing - atomic_exchange(&stream->capturing, capturing);
	count_busy_streams(!!graph - !!before);
}

static void set_updating(struct stream *stream, bool updating, struct task_group *group)
{
	stream->in.group = group;
	stream->in.updated = 0;
	count_busy_streams(updating - atomic_exchange(&stream->updating, updating));
}

void graphs_forget_stream(struct stream *stream)
{
	set_graph(stream, NULL, false);
	set_updating(stream, false, NULL);
}

static void release_streams(const struct graph *graph)
{
	for (struct stream *stream = streams_first(); stream && graph->streams;
	     stream = stream->next)
		if (stream->in.graph == graph)
			set_graph(stream, NULL, false);
}

/* With the registries locked. */
static void free_groups(struct graph *graph)
{
	for (struct task_group *group; (group = graph->groups); free(group)) {
		graph->groups = group->next;
		if (map_get(&groups_by_handle, (uintptr_t)group->handle, 0) == (uintptr_t)group)
			map_put(&groups_by_handle, (uintptr_t)group->handle, 0, 0);
		for (struct stream *stream = streams_first(); stream; stream = stream->next)
			if (stream->in.group == group)
				stream->in.group = NULL;
		free(group->tasks);
	}
}

/* Another thread may have been given the handle since the call that ended it began. */
static void end_graph(struct graph *graph, uint64_t call_start)
{
	registries_lock();
	if (graph->made_at < call_start) {
		release_streams(graph);
		graph->alive = false;
		retired_add(&retired, &graph->retiree, graph);
		free_groups(graph);
	}
	registries_unlock();
}

void graphs_forget_context(const struct context *context)
{
	for (struct graph *graph = graphs; graph; graph = graph->next)
		if (graph->alive && graph->context == context)
			end_graph(graph, UINT64_MAX);
}

void graphs_after_fork_in_child(void)
{
	for (struct graph *graph = graphs; graph; graph = graph->next)
		graph->id = 0;
	graphs_defined = parts_defined = 0;
}

static struct graph *new_graph(void)
{
	struct graph *graph = calloc(1, sizeof(*graph));

	if (!graph || !(graph->whole = malloc(sizeof(*graph->whole) + NAME_SIZE))) {
		free(graph);
		return NULL;
	}
	graph->next = graphs;
	graphs = graph;
	return graph;
}

static struct graph *entry_of(const void *handle)
{
	struct graph *graph = (struct graph *)map_get(&graphs_by_handle, (uintptr_t)handle, 0);

	if (!graph && (graph = retired_oldest(&retired)))
		map_put(&graphs_by_handle, (uintptr_t)graph->handle, 0, 0);
	if (!graph && !(graph = new_graph()))
		return NULL;
	retired_remove(&retired, &graph->retiree);
	graph->handle = handle;
	map_put(&graphs_by_handle, (uintptr_t)handle, 0, (uintptr_t)graph);
	return graph;
}

static struct graph *begin_graph(const void *handle, struct context *context,
				 enum trace_graph_origin origin)
{
	struct trace_graph record = { .device = context->device,
				      .origin = origin,
				      .pid = (uint32_t)getpid() };
	struct graph *graph;

	registries_lock();
	graph = entry_of(handle);
	if (graph) {
		free_groups(graph);
		record.id = graphs_defined + 1;
		graph->id = trace_define(TRACE_GRAPH, &record, sizeof(record), NULL, 0)
				    ? ++graphs_defined
				    : 0;
		memset(graph->whole, 0, sizeof(*graph->whole));
		graph->whole->is_graph = true;
		snprintf(graph->whole->name, NAME_SIZE, "graph %" PRIu32, graph->id);
		graph->origin = origin;
		graph->context = context;
		graph->made_at = clock_ticks();
		graph->replays = graph->unrecorded = graph->recorded_through = 0;
		graph->has_step_kernel = false;
		graph->alive = true;
	}
	registries_unlock();
	return graph;
}

uint32_t graph_add_part(const struct graph *graph, const struct stream *stream,
			struct trace_part *part)
{
	part->graph = graph->id;
	part->stream = stream->id;
	registries_lock();
	part->id = parts_defined + 1;
	if (graph->id && parts_defined < TRACE_MOST_PARTS &&
	    trace_define(TRACE_PART, part, sizeof(*part), NULL, 0))
		parts_defined++;
	else
		part->id = 0;
	registries_unlock();
	return part->id;
}

static void enter(struct stream *stream, const void *handle, enum trace_graph_origin origin)
{
	struct graph *graph = graph_find(handle);

	if (graph && graph == stream->in.graph)
		return;
	if (!graph || !graph->streams)
		graph = begin_graph(handle, stream->context, origin);
	set_graph(stream, graph, origin != GRAPH_BUILT);
	if (graph)
		graph_add_part(graph, stream, &(struct trace_part){ .kind = PART_STREAM });
}

/* Which waits join a capture depends on the event's flags and history, so the runtime is asked. */
static void enter_if_capturing(struct stream *stream, enum trace_graph_origin origin, bool certain)
{
	aclmdlRI handle = NULL;

	if (stream->handle && !session.runtime_inherited)
		cann_capture_of(stream->handle, &handle);
	if (handle || certain)
		enter(stream, handle, origin);
}

/* Most failures of the call that ends a capture end it all the same. */
static bool capture_survives(const struct stream *stream, int result)
{
	aclmdlRI handle = NULL;

	return result && !session.runtime_inherited && !cann_capture_of(stream->handle, &handle) &&
	       handle;
}

static void end_capture(struct stream *stream, int result)
{
	struct graph *graph = stream->in.graph;

	if (!stream->capturing || capture_survives(stream, result))
		return;
	set_graph(stream, NULL, false);
	if (graph && result) {
		graph_add_part(graph, stream, &(struct trace_part){ .kind = PART_ABANDONED });
		end_graph(graph, UINT64_MAX);
	} else if (graph) {
		release_streams(graph);
	}
}

static void begin_group(struct stream *stream)
{
	struct graph *graph = stream->in.graph;
	struct task_group *group = graph ? calloc(1, sizeof(*group)) : NULL;

	if (!group)
		return;
	registries_lock();
	group->graph = graph;
	group->next = graph->groups;
	group->number = group->next ? group->next->number + 1 : 1;
	stream->in.group = graph->groups = group;
	registries_unlock();
}

static void end_group(struct stream *stream, aclrtTaskGrp handle)
{
	registries_lock();
	if (stream->in.group && handle) {
		stream->in.group->handle = handle;
		map_put(&groups_by_handle, (uintptr_t)handle, 0, (uintptr_t)stream->in.group);
	}
	stream->in.group = NULL;
	registries_unlock();
}

static void observe_stream(struct stream *stream, const struct operation *operation, int result)
{
	bool begun = operation->begins && !result;

	switch (operation->kind) {
	case OP_AWAIT_EVENT:
		if (!result && !stream->capturing && any_capture_is_open())
			enter_if_capturing(stream, GRAPH_CAPTURED, false);
		break;
	case OP_ORDER:
		if (!result && operation->order.step == ORDER_JUMP && stream->in.graph)
			graph_add_part(stream->in.graph, stream,
				       &(struct trace_part){ .kind = PART_JUMP });
		break;
	case OP_CAPTURE:
		if (begun)
			enter_if_capturing(stream, operation->model ? GRAPH_BRANCH : GRAPH_CAPTURED,
					   true);
		else if (!operation->begins)
			end_capture(stream, result);
		break;
	case OP_BIND_STREAM:
		if (!result)
			stream->bound = begun;
		if (begun)
			enter(stream, operation->model, GRAPH_BUILT);
		else if (!result)
			set_graph(stream, NULL, false);
		break;
	case OP_TASK_GROUP:
		if (begun)
			begin_group(stream);
		else if (!operation->begins && stream->capturing)
			end_group(stream, operation->group);
		break;
	default:
		if (begun)
			set_updating(stream, true,
				     (struct task_group *)map_get(&groups_by_handle,
								  (uintptr_t)operation->group, 0));
		else if (!operation->begins && stream->updating)
			set_updating(stream, false, NULL);
	}
}

void graphs_observe(struct call *call, const struct operation *operation)
{
	struct graph *graph;

	if (call->stream)
		observe_stream(call->stream, operation, call->result);
	else if (operation->kind == OP_DESTROY_GRAPH && !call->result &&
		 (graph = graph_find(operation->model)))
		end_graph(graph, call->start);
}

static uint64_t count_replay(struct graph *graph, bool recorded)
{
	uint64_t number = ++graph->replays;

	if (recorded && graph->recorded_through != number - 1)
		graph->unrecorded = number - 1;
	if (recorded)
		atomic_store_explicit(&graph->recorded_through, number, memory_order_release);
	return number;
}

void graph_replayed(struct call *call, const struct operation *operation, bool timed)
{
	struct graph *graph = graph_find(operation->model);
	struct trace_timed_graph_replay *record;
	uint64_t number = 0;
	struct draft draft;

	if (!graph && !call->result && context_learn(call->thread))
		graph = begin_graph(operation->model, call->thread->context, GRAPH_UNSEEN);
	if (graph && !call->result) {
		number = count_replay(graph, !call->thread->cursor.muted);
		release_streams(graph); /* a built one is complete now */
	}
	call->slot = (struct trace_slot){ 0 };
	if (!draft_begin(&draft, call, timed ? sizeof(*record) : sizeof(record->replay))) {
		trace_count_loss(false);
		return;
	}
	record = (struct trace_timed_graph_replay *)draft.record;
	record->replay.graph = graph ? graph->id : 0;
	record->replay.stream = stream_id(call);
	record->replay.number = number;
	if (timed)
		call->slot = trace_slot_open(&call->thread->cursor, &record->sample);
	draft_publish(&draft, call, timed ? TRACE_TIMED_GRAPH_REPLAY : TRACE_GRAPH_REPLAY);
}

static void add_to_group(struct task_group *group, const struct trace_part *part)
{
	struct grouped_task *tasks = realloc(group->tasks, (group->count + 1) * sizeof(*tasks));

	if (!tasks)
		return;
	tasks[group->count++] =
		(struct grouped_task){ part->id, part->kernel.id, part->kernel.blocks };
	group->tasks = tasks;
}

static void capture(struct stream *stream, const struct launch *launch, struct trace_part *part)
{
	struct graph *graph = stream->in.graph;
	struct task_group *group = stream->in.group;

	if (!graph)
		return;
	part->stamping = (uint8_t)stream->in.stamping;
	part->task_group = group ? group->number : 0;
	stream->in.last_kernel = graph_add_part(graph, stream, part);
	stream->in.stamping = 0;
	if (group)
		add_to_group(group, part);
	if (launch->raw && launch->ffts && stream->capturing)
		ffts_add_parts(graph, stream, launch->ffts);
}

/* Servers update the arguments at every step, so only another kernel or size makes a new part. */
static void update(struct call *call, struct trace_part *part)
{
	struct stream_graph *in = &call->stream->in;
	struct grouped_task *task;
	struct graph *graph;

	if (!in->group || in->updated >= in->group->count)
		return;
	task = &in->group->tasks[in->updated++];
	graph = in->group->graph;
	if (task->kernel != part->kernel.id || task->blocks != part->kernel.blocks) {
		task->kernel = part->kernel.id;
		task->blocks = part->kernel.blocks;
		part->kernel.replaces = task->part;
		part->kernel.after_replays = graph->replays;
		graph_add_part(graph, call->stream, part);
	}
	record_whole(call, TRACE_TASK_UPDATE,
		     &(struct trace_task_update){ .graph = graph->id, .part = task->part }.call,
		     sizeof(struct trace_task_update));
}

static void launched(struct call *call, const struct operation *operation)
{
	const struct launch *launch = &operation->launch;
	struct trace_part part = { .kind = PART_KERNEL };
	struct stream *stream = call->stream;
	struct kernel *kernel;

	if (call->result || !stream || !(stream->in.graph || stream->updating))
		return;
	kernel = kernel_find(&launch->kernel);
	part.kernel = (struct trace_part_kernel){
		.id = kernel ? kernel_id(kernel) : 0,
		.blocks = launch->blocks,
		.signature = kernel ? signature_in_full(kernel, launch) : 0,
		.case_name = call->thread->cursor.case_name,
	};
	if (kernel && stream->in.graph)
		selection_adopt(stream->in.graph->whole, kernel);
	if (stream->updating)
		update(call, &part);
	else
		capture(stream, launch, &part);
}
