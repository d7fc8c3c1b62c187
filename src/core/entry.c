#include "core/entry.h"

#include "core/collectives.h"
#include "core/record.h"
#include "core/streams.h"
#include "core/window.h"

bool trace_has_latest_calls(void)
{
	return !trace_lost_calls() &&
	       (!session.options.paused || (session.watching & WATCH_AWAKE && !window_now().annex));
}

/* The trace knows a stream's device and not its context, so the two must come to the same. */
static struct trace_link link_of_context_sync(const struct thread *thread)
{
	const struct context *own = context_of(thread);

	for (const struct stream *stream = streams_first(); own && stream; stream = stream->next)
		if (stream->alive && stream->context != own &&
		    stream->context->device == own->device)
			own = NULL;
	return own ? (struct trace_link){ .kind = LINK_DEVICE_DONE,
					  .object = (uint64_t)own->device }
		   : (struct trace_link){ 0 };
}

static struct trace_link link_to(enum trace_link_kind kind, const void *object)
{
	return (struct trace_link){ .kind = kind, .object = (uintptr_t)object };
}

struct trace_link link_of(const struct call *call, const struct operation *operation)
{
	static const uint8_t orders[] = {
		[ORDER_AWAIT_NOTIFY] = LINK_AWAIT_NOTIFY,
		[ORDER_AWAIT_COUNT] = LINK_AWAIT_NOTIFY,
		[ORDER_AWAIT_VALUE] = LINK_AWAIT_VALUE,
		[ORDER_CALLBACK] = LINK_CALLBACK,
	};

	switch (operation->kind) {
	case OP_RECORD_EVENT:
		return link_to(LINK_RECORD_EVENT, operation->event);
	case OP_AWAIT_EVENT:
		return link_to(LINK_AWAIT_EVENT, operation->event);
	case OP_ORDER:
		return link_to(operation->order.step < ARRAY_SIZE(orders)
				       ? orders[operation->order.step]
				       : LINK_NONE,
			       operation->order.handle);
	case OP_SYNC_EVENT:
		return link_to(LINK_EVENT_DONE, operation->event);
	case OP_QUERY:
		if (!operation->query.complete)
			break;
		return link_to(operation->on_stream ? LINK_STREAM_DONE : LINK_EVENT_DONE,
			       operation->query.event);
	case OP_SYNC:
		return operation->on_stream ? link_to(LINK_NONE, NULL)
					    : link_of_context_sync(call->thread);
	/* Nothing is left on the stream to wait for: what was captured never ran there. */
	case OP_CAPTURE:
		return link_to(operation->begins ? LINK_NONE : LINK_STREAM_DONE, NULL);
	case OP_CREATE_STREAM:
		return link_to(LINK_STREAM_DONE, NULL);
	default:
		break;
	}
	return link_to(LINK_NONE, NULL);
}

static bool waits(const struct operation *operation)
{
	switch (operation->kind) {
	case OP_SYNC:
	case OP_SYNC_EVENT:
	case OP_DESTROY_STREAM:
	case OP_DESTROY_CONTEXT:
	case OP_RESET:
		return true;
	case OP_MEMORY:
		return operation->memory.syncs_context;
	default:
		return is_hccl_call(operation);
	}
}

static struct trace_link link_of_entry(const struct call *call, const struct operation *operation)
{
	if (operation->kind == OP_SYNC_EVENT)
		return link_of(call, operation);
	if (operation->kind == OP_RESET)
		return (struct trace_link){ .kind = LINK_DEVICE_DONE,
					    .object = (uint64_t)operation->reset.device };
	if (!operation->on_stream && waits(operation) && context_of(call->thread))
		return (struct trace_link){ .kind = LINK_DEVICE_DONE,
					    .object = (uint64_t)call->thread->context->device };
	return link_to(LINK_NONE, NULL);
}

/* A query never waits, and the other two stay on the host. */
static bool could_block(const struct operation *operation)
{
	return operation->kind != OP_QUERY && operation->kind != OP_TENSOR &&
	       operation->kind != OP_BUILD_ARGUMENTS;
}

/* A launch blocks too, when the queue is full, but to say so each time is for those who ask. */
void entry_announce(struct call *call, const struct operation *operation)
{
	struct trace_link link;

	if (!waits(operation) && !(session.options.hang_timeout && could_block(operation)))
		return;
	call->stream = operation->on_stream ? stream_find(call->thread, operation->stream) : NULL;
	if (is_hccl_call(operation)) {
		collective_announce(call, operation);
		return;
	}
	link = link_of_entry(call, operation);
	record_entry(call, TRACE_ENTRY, &link, link.kind ? sizeof(link) : 0);
}
