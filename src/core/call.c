#include "core/call.h"

#include "core/builders.h"
#include "core/collectives.h"
#include "core/entry.h"
#include "core/kernels.h"
#include "core/memory.h"
#include "core/record.h"
#include "core/rest.h"
#include "core/streams.h"
#include "core/tensors.h"
#include "core/window.h"

struct session session = { .lock = PTHREAD_MUTEX_INITIALIZER };

typedef void observer(struct call *call, const struct operation *operation);

static void touched_memory(struct call *call, const struct operation *operation)
{
	struct memory_operation memory = operation->memory;

	if (!call->result) {
		bool placed = memory.action == TRACE_ALLOCATE && context_learn(call->thread);

		memory_observe(&memory, placed ? call->thread->context->device : 0, call->start);
	}
	record_memory_call(call, &memory);
}

static void described_pool(struct call *call, const struct operation *operation)
{
	record_memory_call(call, &operation->memory);
}

static void used_stream(struct call *call, const struct operation *operation)
{
	static const enum trace_stream_action actions[OP_COUNT] = {
		[OP_WORK] = TRACE_STREAM_WORK,		[OP_ORDER] = TRACE_STREAM_ORDER,
		[OP_RECORD_EVENT] = TRACE_STREAM_ORDER, [OP_AWAIT_EVENT] = TRACE_STREAM_ORDER,
		[OP_SYNC] = TRACE_STREAM_SYNC,		[OP_SYNC_EVENT] = TRACE_STREAM_SYNC,
	};

	stream_observe(call, operation);
	record_stream_call(call, actions[operation->kind], link_of(call, operation));
}

static void queried(struct call *call, const struct operation *operation)
{
	if (operation->query.complete)
		used_stream(call, operation);
	else
		record_plain(call);
}

static void made_graph(struct call *call, const struct operation *operation)
{
	graphs_observe(call, operation);
	used_stream(call, operation);
}

static void ran_graph(struct call *call, const struct operation *operation)
{
	graph_replayed(call, operation, call_wants_sample(call));
}

static void changed_context(struct call *call, const struct operation *operation)
{
	context_observe(call, operation);
	record_plain(call);
}

static void registered(struct call *call, const struct operation *operation)
{
	if (!call->result)
		kernels_observe(operation, call->start);
	record_plain(call);
}

static void built_arguments(struct call *call, const struct operation *operation)
{
	if (!call->result)
		builder_apply(&operation->builder);
	record_plain(call);
}

static void touched_tensor(struct call *call, const struct operation *operation)
{
	struct memory_operation bounds = tensors_observe(&operation->tensor, call->start);

	record_memory_call(call, &bounds);
}

static void configured_launch(struct call *call, const struct operation *operation)
{
	if (!call->result)
		call->thread->configured =
			(struct configured_launch){ operation->stream, operation->blocks };
	record_plain(call);
}

static observer *const observers[OP_COUNT] = {
	[OP_MEMORY] = touched_memory,
	[OP_POOL] = described_pool,
	[OP_WORK] = used_stream,
	[OP_ORDER] = made_graph,
	[OP_RECORD_EVENT] = used_stream,
	[OP_AWAIT_EVENT] = made_graph,
	[OP_SYNC] = used_stream,
	[OP_SYNC_EVENT] = used_stream,
	[OP_QUERY] = queried,
	[OP_JOIN] = collective_observe,
	[OP_COLLECTIVE] = collective_observe,
	[OP_LOAD] = registered,
	[OP_UNLOAD] = registered,
	[OP_NAME] = registered,
	[OP_ALIAS] = registered,
	[OP_BUILD_ARGUMENTS] = built_arguments,
	[OP_CONFIGURE_LAUNCH] = configured_launch,
	[OP_TENSOR] = touched_tensor,
	[OP_CREATE_STREAM] = used_stream,
	[OP_DESTROY_STREAM] = used_stream,
	[OP_BIND_STREAM] = made_graph,
	[OP_CAPTURE] = made_graph,
	[OP_TASK_GROUP] = made_graph,
	[OP_TASK_UPDATE] = made_graph,
	[OP_RUN_GRAPH] = ran_graph,
	[OP_DESTROY_GRAPH] = made_graph,
	[OP_SWITCH_CONTEXT] = changed_context,
	[OP_DESTROY_CONTEXT] = changed_context,
	[OP_RESET] = changed_context,
};

void session_watch(uint32_t bit, bool on)
{
	if (on && is_at_rest(session.watching) && !is_at_rest(session.watching | bit))
		session.rests++;
	if (on)
		session.watching |= bit;
	else
		session.watching &= ~bit;
	rest_review();
}

void session_listen(enum listener listener, const struct mode *hooks)
{
	session.listeners[listener] = hooks;
	session_watch(1U << listener, hooks);
}

void call_before(struct call *call, const struct operation *operation)
{
	int saved_errno = *call->thread->errno_at;

	if (session.watching & WATCH_WINDOWS) {
		rest_classify(call->api, operation);
		window_follow(call->thread);
	}
	call->watched = true;
	call->fetched = NULL;
	resets_count(operation, 1);
	entry_announce(call, operation);
	call->answered = false;
	for (size_t at = 0; at < LISTENERS; at++) {
		const struct mode *listener = session.listeners[at];

		if (at == LISTENER_MODE && call->thread->collective_depth)
			listener = collective_stand_in(listener);
		call->heard[at] = listener;
		if (!listener || !listener->on[operation->kind].before)
			continue;
		call->stream =
			operation->on_stream ? stream_find(call->thread, operation->stream) : NULL;
		listener->on[operation->kind].before(call, operation);
	}
	if (is_hccl_call(operation))
		collective_open(call->thread);
	*call->thread->errno_at = saved_errno;
}

void call_tell_listeners(struct call *call, const struct operation *operation)
{
	for (size_t at = LISTENERS; at--;)
		if (call->heard[at] && call->heard[at]->on[operation->kind].after)
			call->heard[at]->on[operation->kind].after(call, operation);
}

void call_after(struct call *call, const struct operation *operation)
{
	observer *observe = observers[operation->kind];

	if (is_hccl_call(operation))
		collective_close(call->thread);
	call->stream = stream_of_finished_call(call, operation);
	if (observe)
		observe(call, operation);
	else
		record_plain(call);
	if (call->watched) {
		call_tell_listeners(call, operation);
		resets_count(operation, -1);
	}
	call_leave(call);
}
