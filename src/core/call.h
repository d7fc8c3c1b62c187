/* The way of one call through the registries, the trace and the mode. */
#ifndef NPUINJECT_CORE_CALL_H
#define NPUINJECT_CORE_CALL_H

#include "cann/api.h"
#include "core/session.h"
#include "core/thread.h"

struct call {
	struct thread *thread;
	enum api api;
	int result; /* the mode may change what the program is told */
	int saved_errno;
	bool watched; /* call_before() has run, and has filled in `heard` */
	uint64_t start;
	uint64_t end;
	/*
	 * From the mode's `before`: a launch's arguments, if it has fetched them from the device.
	 */
	const struct launch *fetched;
	bool answered; /* by the `before` of a memory operation, which has set `result` */
	/* For the mode's `after`. */
	struct stream *stream;	/* of an operation on a stream; NULL if it is unknown */
	struct trace_slot slot; /* of a launch */
	const struct mode *heard[LISTENERS];
};

static inline void call_guard(struct thread *thread, bool inside)
{
	atomic_store_explicit(&thread->inside, inside, memory_order_relaxed);
}

/* Lifts the guard, and leaves errno as the runtime left it. */
static inline void call_leave(const struct call *call)
{
	*call->thread->errno_at = call->saved_errno;
	call_guard(call->thread, false);
}

static inline bool call_wants_sample(const struct call *call)
{
	return unlikely(call->watched) && call->heard[LISTENER_MODE] &&
	       call->heard[LISTENER_MODE]->takes_samples;
}

/* Only when session.watching, or the call may block. */
void call_before(struct call *call, const struct operation *operation);

/* Only when call->watched. */
void call_tell_listeners(struct call *call, const struct operation *operation);

/* Each of these records the call, and leaves it. */
void call_after(struct call *call, const struct operation *operation);
void call_after_plain(struct call *call);
void call_after_launch(struct call *call, const struct operation *operation);

#endif
