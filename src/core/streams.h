/*
 * The registry of contexts and streams. Entries are never freed, so a pointer to one is always safe
 * to follow. One serves again when the runtime reuses its handle, or a stream's when it has rested.
 */
#ifndef NPUINJECT_CORE_STREAMS_H
#define NPUINJECT_CORE_STREAMS_H

#include "base/map.h"
#include "core/call.h"
#include "core/graphs.h"
#include "core/retired.h"
#include "core/samples.h"
#include "core/watch.h"

struct context {
	aclrtContext handle;
	int32_t device;
	atomic_int references; /* set-device calls less resets, of a device's default context */
	atomic_bool created;   /* by the program, and not yet destroyed */
	_Atomic uint64_t opened_at; /* when either last rose */
	struct stream *default_stream;
	/*
	 * Advances when the context may have ended. Threads that had it then ask the runtime again.
	 */
	_Atomic uint32_t generation;
	_Atomic uint32_t described_generation;
	_Atomic uint32_t endings; /* advances only when it has */
	struct context_samples samples;
	struct context *next;
};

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

/* The thread's current context, or NULL when it has none that we can vouch for. */
static inline struct context *context_of(const struct thread *thread)
{
	struct context *context = thread->context;

	return context && context->generation == thread->context_generation ? context : NULL;
}

static inline struct stream *stream_find(const struct thread *thread, aclrtStream handle)
{
	struct stream *stream;

	if (!handle)
		return context_of(thread) ? thread->context->default_stream : NULL;
	stream = (struct stream *)map_get(&streams_by_handle, (uintptr_t)handle, 0);
	return stream && stream->alive ? stream : NULL;
}

/* Asks the runtime when in doubt, which leaves no trace even if the thread has no context. */
struct context *context_learn(struct thread *thread);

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
void context_observe(struct call *call, const struct operation *operation);

/* Whether a reset, a destroy or a finalize is one that the context may not survive. */
bool operation_ends(const struct operation *operation, const struct context *context);

static inline bool context_is_open(const struct context *context)
{
	return context->references > 0 || context->created;
}

/* When the device was last found with no context left, or 0. */
uint64_t device_closed_at(int32_t device);

/* The lists only grow, at the front, so they can be walked without a lock. */
struct context *contexts_first(void);
struct stream *streams_first(void);

/* Empty until the first context is seen. */
const char *soc_name(void);

#endif
