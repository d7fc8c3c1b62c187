/*
 * --graph-kernels: a stamp is captured on either side of each selected kernel. The closing one
 * waits for the stream's next task, since until then the program may describe its "last task".
 * When that next task is a selected kernel too, one stamp serves both.
 */
#include <stdlib.h>

#include "base/log.h"
#include "cann/calls.h"
#include "core/kernels.h"
#include "core/selection.h"
#include "modes/footprint.h"
#include "modes/modes.h"
#include "modes/sampler.h"
#include "modes/slots.h"

#define STAMPED OUTCOME_MEASURED

/* One stream's stamps in the graph that it is capturing. All under slots_lock(). */
struct lane {
	struct stream *stream;
	uint32_t graph_id;
	unsigned rings;
	struct slots *slots;
	bool open;	       /* the last stamp awaits its partner */
	uint32_t earlier_part; /* the stream's last kernel at that stamp */
	unsigned kernels;      /* since that stamp, in a task group */
	enum trace_outcome group_verdict;
};

static struct map lanes;
static const struct device_kernel *stamp;
static uint32_t tick_ns;

static void load_stamp(const struct context *context)
{
	struct target target = describe_target(context);
	struct relaxation relaxation;

	tick_ns = target.chip.tick_ns;
	if (!tick_ns) {
		log_once("--graph-kernels is refused: the cores of %s have no counter to read. "
			 "Replays are still timed whole",
			 soc_name());
		return;
	}
	relaxation = cann_relax(true);
	stamp = device_kernel_load(&target, JOB_STAMP, CLEAR_OWN);
	cann_end_relaxation(relaxation);
	if (!stamp)
		log_once("--graph-kernels is refused: there is no stamp kernel for %s. "
			 "`npuinject build-kernels` makes one",
			 soc_name());
}

static struct lane *lane_of(struct stream *stream, const struct graph *graph)
{
	struct lane *lane = (struct lane *)map_get(&lanes, (uintptr_t)stream, 0);

	if (!lane && (lane = calloc(1, sizeof(*lane))) &&
	    !map_put(&lanes, (uintptr_t)stream, 0, (uintptr_t)lane)) {
		free(lane);
		return NULL;
	}
	if (lane && lane->graph_id != graph->id)
		*lane = (struct lane){ .stream = stream, .graph_id = graph->id };
	return lane;
}

/* While a task group is open, a task of ours on any stream of its graph would ruin the capture. */
static bool has_open_group(const struct graph *graph)
{
	for (const struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream->in.graph == graph && stream->in.group)
			return true;
	return false;
}

static bool put_stamp(struct lane *lane, uint32_t part)
{
	struct slots *slots = lane->slots;

	slots->parts[slots->ring.used] = part;
	return !stamp_queue(stamp, &slots->ring, lane->stream->handle);
}

/* Whether the stream's last task is now a stamp. */
static bool close_interval(struct lane *lane)
{
	uint32_t part = lane->stream->in.last_kernel;

	if (!lane->open || has_open_group(lane->stream->in.graph))
		return false;
	lane->open = false;
	return put_stamp(lane, part != lane->earlier_part && lane->kernels == 1 ? part : 0);
}

static void add_ring(struct lane *lane)
{
	struct relaxation relaxation = cann_relax(true);

	lane->slots = slots_add(lane->stream->in.graph, lane->rings++, tick_ns);
	cann_end_relaxation(relaxation);
}

/* Two stamps around a kernel that does nothing. */
static bool measure_floor(struct lane *lane)
{
	struct stream *stream = lane->stream;

	return !stamp_queue(stamp, NULL, stream->handle) &&
	       put_stamp(lane, graph_add_part(stream->in.graph, stream,
					      &(struct trace_part){ .kind = PART_FLOOR }));
}

static enum trace_outcome open_interval(struct lane *lane)
{
	bool shared = close_interval(lane), first = !lane->rings;

	if (!stamp)
		return tick_ns ? OUTCOME_NO_STAMP : OUTCOME_NO_COUNTER;
	if (has_open_group(lane->stream->in.graph))
		return OUTCOME_TASK_GROUP;
	if (first || (lane->slots && lane->slots->ring.used + !shared >= lane->slots->ring.width)) {
		add_ring(lane);
		shared = false;
	}
	if (!lane->slots)
		return OUTCOME_NO_STAMP;
	lane->open = (shared || put_stamp(lane, 0)) && (!first || measure_floor(lane));
	lane->earlier_part = lane->stream->in.last_kernel;
	lane->kernels = 0;
	return lane->open ? STAMPED : OUTCOME_RUNTIME_ERROR;
}

static enum trace_outcome why_unstamped(struct thread *thread, const struct launch *launch)
{
	struct kernel *kernel = kernel_find(&launch->kernel);

	if (thread->collective_depth)
		return OUTCOME_COLLECTIVE;
	if (!kernel)
		return OUTCOME_UNTRACKED;
	if (!selection_wants(thread, kernel))
		return OUTCOME_NOT_SELECTED;
	if (launch->raw)
		return OUTCOME_RAW_TASK;
	return kernel_is_for_ai_cpu(kernel, &launch->kernel) ? OUTCOME_AI_CPU : STAMPED;
}

/* A task group's stamps go around it, so they time a kernel only if it is alone there. */
static enum trace_outcome stamp_launch(struct lane *lane, enum trace_outcome verdict)
{
	if (lane->stream->in.group) {
		lane->kernels += verdict == STAMPED ? 1 : 2;
		if (verdict != STAMPED)
			return verdict;
		return lane->kernels == 1 ? lane->group_verdict : OUTCOME_TASK_GROUP;
	}
	if (verdict != STAMPED) {
		close_interval(lane);
		return verdict;
	}
	verdict = open_interval(lane);
	lane->kernels = 1;
	return verdict;
}

static void close_all(const struct graph *graph)
{
	for (struct stream *stream = streams_first(); stream; stream = stream->next) {
		struct lane *lane = stream->in.graph == graph ? lane_of(stream, graph) : NULL;

		if (lane)
			close_interval(lane);
	}
}

static void step(struct lane *lane, struct thread *thread, const struct operation *operation)
{
	struct stream_graph *in = &lane->stream->in;

	if (operation->kind == OP_LAUNCH)
		in->stamping = stamp_launch(lane, why_unstamped(thread, &operation->launch));
	else if (operation->kind == OP_CAPTURE && !operation->begins)
		close_all(in->graph);
	else if (operation->kind == OP_TASK_GROUP && operation->begins && !in->group)
		lane->group_verdict = open_interval(lane);
	else if (operation->kind != OP_CAPTURE)
		close_interval(lane);
}

static void before_task(struct call *call, const struct operation *operation)
{
	struct stream *stream = call->stream;
	const struct graph *graph;
	struct lane *lane;

	if (!stream || !stream->capturing || stream->context != context_learn(call->thread))
		return;
	slots_lock();
	graph = stream->in.graph;
	/*
	 * A branch runs as often as its condition says, which the host never learns. Lanes and
	 * rings know their graph by its id, which it lacks when the trace is full.
	 */
	if (graph && graph->id && graph->origin == GRAPH_CAPTURED &&
	    (lane = lane_of(stream, graph))) {
		footprint_begin();
		step(lane, call->thread, operation);
		footprint_end();
	}
	slots_unlock();
}

static void before_capture(struct call *call, const struct operation *operation)
{
	if (!operation->begins) {
		before_task(call, operation);
	} else if (context_learn(call->thread)) {
		slots_lock();
		footprint_begin();
		load_stamp(call->thread->context);
		footprint_end();
		slots_unlock();
	}
}

static void attend(struct call *call, const struct operation *operation)
{
	if (operation->kind != OP_RUN_GRAPH || !call->thread->cursor.muted)
		slots_attend();
}

static void before_ending(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	slots_suspend();
}

static void after_ending(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	slots_resume();
}

const struct mode stamps_listener = {
	.exiting = slots_suspend,
	.window_ends = slots_flush,
	.on = {
		[OP_LAUNCH].before = before_task,
		[OP_MEMORY].before = before_task,
		[OP_WORK].before = before_task,
		[OP_COLLECTIVE].before = before_task,
		[OP_ORDER].before = before_task,
		[OP_RECORD_EVENT].before = before_task,
		[OP_AWAIT_EVENT].before = before_task,
		[OP_TASK_GROUP].before = before_task,
		[OP_CAPTURE] = { before_capture, attend },
		[OP_RUN_GRAPH].after = attend,
		[OP_DESTROY_GRAPH].after = attend,
		[OP_DESTROY_CONTEXT] = { before_ending, after_ending },
		[OP_RESET] = { before_ending, after_ending },
		[OP_FINALIZE] = { before_ending, after_ending },
	},
};
