/*
 * The half of `memory` that reads guards: behind each launch, and all of them when work has ended.
 */
#include "cann/calls.h"
#include "core/graphs.h"
#include "core/stacks.h"
#include "modes/check/guards.h"
#include "modes/check/probes.h"
#include "modes/check/traffic.h"
#include "modes/check/watch_list.h"
#include "modes/quiet.h"

enum {
	/* Of each list. More take turns, so that a synchronize costs no more than this. */
	BLOCKS_PER_SWEEP = 1024,
	BLOCKS_PER_COPIED_SWEEP = 64,
};

/* What cannot be read behind the work is first in line for the next sweep. True if nothing is. */
static bool probe(struct call *call, struct watch_list *list, enum probing how)
{
	const struct view *view = launch_view();
	bool allowed = view->refusal == NO_REFUSAL;
	size_t probed;

	probed = allowed ? probes_queue(call, call->stream, list->each, list->count, how) : 0;
	blocks_lock();
	watch_note_work(&view->deed, allowed && probed == list->count && view->reach.complete);
	for (size_t at = 0; at < list->count; at++) {
		struct block *block = list->each[at].block;

		if (at < probed) {
			block->clean_through = MAX_OF(block->clean_through, view->deed.serial);
			continue;
		}
		if (block->unprobed.serial <= block->clean_through)
			block->first_unprobed = list->each[at].deed;
		block->unprobed = list->each[at].deed;
		if (block->state == BLOCK_LIVE)
			block_requeue(block, true);
	}
	blocks_unlock();
	if (allowed && probed < list->count)
		tally(TALLY_BACKLOG);
	allowed &= probed == list->count;
	watch_list_drop(list);
	return allowed;
}

static void after_launch(struct call *call, const struct operation *operation)
{
	const struct view *view = launch_view();
	struct watch_list list;
	struct use use;

	(void)operation;
	probes_collect();
	if (call->result || !call->stream)
		return;
	if (stream_defers(call->stream)) {
		watch_note_captured(view);
		return;
	}
	use = (struct use){ view->deed, order_mark(call->stream) };
	list = watch_arguments(view, call->stream, use,
			       traffic_note(call->stream, use.mark, use.deed.serial));
	if (probe(call, &list, PROBE_LAUNCH))
		tally(view->reach.complete ? TALLY_PROBED : TALLY_HIDDEN_ARGUMENTS);
}

/* With no stream, or one that cannot be used, the guards are read by blocking copies. */
static void sweep(struct call *call, struct stream *stream, int32_t device, size_t most_blocks,
		  size_t most_bytes)
{
	struct watch_list list = watch_all(device, most_blocks, most_bytes);
	size_t probed = stream ? probes_queue(call, stream, list.each, list.count, PROBE_SWEEP) : 0;

	watches_read(list.each + probed, list.count - probed);
	watch_list_drop(&list);
}

/* The runtime's codes from here on are the device's; those below are refusals of the call. */
static bool reports_a_failed_task(int result)
{
	return result >= ACL_ERROR_RT_INTERNAL_ERROR && result != ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
}

/* The program has waited as it should, so its clean-up frees nothing in flight. */
static void after_failure(const struct stream *failed, const struct context *or_all_of)
{
	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream->alive && (stream == failed || stream->context == or_all_of)) {
			probes_give_up(stream);
			order_publish(stream);
		}
}

static void after_sync(struct call *call, const struct operation *operation)
{
	static const struct operation work = { .kind = OP_WORK };
	struct context *context = context_of(call->thread);
	struct stream *stream = call->stream;

	if (reports_a_failed_task(call->result))
		after_failure(operation->on_stream ? stream : NULL,
			      operation->on_stream ? NULL : context);
	probes_collect();
	if (call->result || !context || any_capture_is_open() || !traffic_take_news(stream))
		return;
	stream = operation->on_stream ? stream : context->default_stream;
	/* A check that replays a launch changes its guards meanwhile. */
	if (checking(CHECKS_THAT_PAUSE))
		quiet_before(call, &work);
	/* Work on another stream may hold every core until what follows on this one has run. */
	if (stream && stream->context == context && !stream->origin_unknown && traffic_spares(NULL))
		sweep(call, stream, context->device, BLOCKS_PER_SWEEP, GUARD_BYTES);
	else
		sweep(call, NULL, context->device, BLOCKS_PER_COPIED_SWEEP, GUARD_BYTES);
	if (checking(CHECKS_THAT_PAUSE))
		quiet_after(call, &work);
}

static void after_replay(struct call *call, const struct operation *operation)
{
	const struct view *view = launch_view();
	struct watch_list list;

	probes_collect();
	if (call->result || !context_of(call->thread))
		return;
	if (call->stream)
		traffic_note(call->stream, order_mark(call->stream), view->deed.serial);
	list = watch_graphs(&view->deed, call->thread->context->device);
	if (probe(call, &list, PROBE_REPLAY))
		tally(TALLY_REPLAYS);
	if (!operation->on_stream && !any_capture_is_open()) {
		sweep(call, NULL, call->thread->context->device, BLOCKS_PER_SWEEP, GUARD_BYTES);
		tally(TALLY_REPLAYS);
	}
}

/* Work whose buffers we do not see, such as a collective or a reduction. */
static void after_work(struct call *call, const struct operation *operation)
{
	struct deed deed;

	(void)operation;
	if (call->result || !call->stream || stream_defers(call->stream))
		return;
	deed = (struct deed){ .serial = next_serial(),
			      .stream = call->stream->id,
			      .stack = stack_capture() };
	traffic_note(call->stream, order_mark(call->stream), deed.serial);
	blocks_lock();
	watch_note_work(&deed, false);
	blocks_unlock();
}

static void collect(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	probes_collect();
}

static void after_destroying_stream(struct call *call, const struct operation *operation)
{
	(void)operation;
	if (call->stream && !call->result)
		probes_close(call->stream, false);
}

static void before_ending(struct call *call, const struct operation *operation)
{
	bool forced = operation->kind == OP_RESET && operation->reset.forced, all_read = true;

	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream->context && operation_ends(operation, stream->context))
			all_read &= probes_close(stream, !forced);
	if (!context_learn(call->thread))
		return;
	sweep(call, NULL, ending_device(operation), SIZE_MAX, GUARD_BYTES);
	if (all_read)
		quarantine_trim(ending_device(operation), 0);
}

/* Libraries and workers set and reset a device in pairs, while the program's streams run on. */
static void before_reset(struct call *call, const struct operation *operation)
{
	int under_way = resets_under_way(operation->reset.device);

	if (operation->reset.forced || device_references(operation->reset.device) <= under_way)
		before_ending(call, operation);
}

/* The thread that exits may never have had a context, and will not mind being given one. */
static bool find_context(void)
{
	if (context_learn(session.exiting_thread))
		return true;
	for (const struct context *context = contexts_first(); context; context = context->next)
		if (context_is_open(context) && !cann_set_context(context->handle))
			return true;
	return false;
}

static void exiting(void)
{
	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		probes_close(stream, true);
	if (find_context())
		sweep(NULL, NULL, ANY_DEVICE, SIZE_MAX, SIZE_MAX);
}

const struct mode memory_hooks = {
	.exiting = exiting,
	.on = {
		[OP_LAUNCH] = { NULL, after_launch },
		[OP_RUN_GRAPH] = { NULL, after_replay },
		[OP_WORK] = { NULL, after_work },
		[OP_COLLECTIVE] = { NULL, after_work },
		[OP_SYNC] = { NULL, after_sync },
		[OP_MEMORY] = { NULL, collect },
		[OP_SYNC_EVENT] = { NULL, collect },
		[OP_QUERY] = { NULL, collect },
		[OP_BIND_STREAM] = { probes_lock_stream, probes_unlock_stream },
		[OP_CAPTURE] = { probes_lock_stream, probes_unlock_stream },
		[OP_TASK_UPDATE] = { probes_lock_stream, probes_unlock_stream },
		[OP_DESTROY_STREAM] = { NULL, after_destroying_stream },
		[OP_DESTROY_CONTEXT] = { before_ending, NULL },
		[OP_RESET] = { before_reset, NULL },
		[OP_FINALIZE] = { before_ending, NULL },
	},
};
