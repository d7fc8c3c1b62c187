/*
 * The registry of streams. Entries are never freed, so a pointer to one is always safe to follow.
 * One serves again when the runtime reuses its handle, or when it has rested.
 */
#ifndef NPUINJECT_CORE_STREAMS_H
#define NPUINJECT_CORE_STREAMS_H

#include "base/map.h"
#include "core/call.h"
#include "core/contexts.h"
#include "core/graphs.h"
#include "core/retired.h"
#include "core/samples.h"
#include "core/watch.h"

struct stream {
	uint32_t id; /* in the trace */
	int32_t runtime_id;
	atomic_bool alive;
	bool origin_unknown; /* we did not see it made, so its flags could be any */
	atomic_bool detached;
	atomic_bool bound;
	atomic_bool capturing;
	atomic_bool updating;
	_Atomic(aclrtStream) handle;
	struct context *_Atomic context;
	uint64_t described_at; /* under the registries' lock */
	struct stream_graph in;
	struct stream_samples samples;
	struct stream_watch watch;
	struct retiree retiree;
	struct stream *next;
};

extern struct map streams_by_handle __attribute__((visibility("hidden")));

static inline struct stream *stream_find(const struct thread *thread, aclrtStream handle)
{
	struct stream *stream;

	if (!handle)
		return context_of(thread) ? thread->context->default_stream : NULL;
	stream = (struct stream *)map_get(&streams_by_handle, (uintptr_t)handle, 0);
	return stream && stream->alive ? stream : NULL;
}

/* Asks the runtime. Only after a call on that stream succeeded, since the handle could be wild. */
struct stream *stream_learn(struct thread *thread, aclrtStream handle);

ALWAYS_INLINE struct stream *stream_of_finished_call(const struct call *call,
						     const struct operation *operation)
{
	struct stream *stream =
		operation->on_stream ? stream_find(call->thread, operation->stream) : NULL;

	if (unlikely(!stream) && operation->on_stream && !call->result &&
	    operation->kind != OP_DESTROY_STREAM)
		return stream_learn(call->thread, operation->stream);
	return stream;
}

void stream_observe(struct call *call, const struct operation *operation);

/* For the registry of contexts. The first asks the runtime, so the context must be current. */
void streams_describe_default(struct context *context);
void streams_forget_context(const struct context *context);

/* The list only grows, at the front, so it can be walked without a lock. */
struct stream *streams_first(void);

#endif
