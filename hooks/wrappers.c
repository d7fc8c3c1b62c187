/* The exported functions: one wrapper, expanded for each row of the table. */
#include "wrappers.h"

#include "cann/real.h"
#include "core/usual.h"
#include "core/window.h"
#include "effects.h"
#include "parameters.h"
#include "preload/preload.h"

/* A few functions return a pointer or a number, which is no verdict on the call. */
#define STATUS_OF(value) _Generic((value), int : (value), default : 0)
#define STATUS_OR(value, status) _Generic((value), int : (status), default : (value))

/* False inside another such call: it is the rt half of the same one. */
static bool lift_guard(struct thread *thread)
{
	bool outermost = !thread->running_callbacks;

	thread->running_callbacks = true;
	call_guard(thread, false);
	return outermost;
}

static void restore_guard(struct thread *thread)
{
	thread->running_callbacks = false;
	call_guard(thread, true);
}

static int free_within(struct operation *operation, int (*issue)(const void *const *),
		       const void *const *saved)
{
	operation->memory.saved = saved;
	if (session.mode && session.mode->freeing_within)
		session.mode->freeing_within(&operation->memory);
	return issue(saved);
}

/* True when the mode has answered the call itself. */
ALWAYS_INLINE bool before(struct call *call, struct operation *operation,
			  int (*issue)(const void *const *), const void *const *saved)
{
	if (operation->kind == OP_LAUNCH) {
		operation->launch.issue = issue;
		operation->launch.saved = saved;
	}
	if (operation->kind == OP_MEMORY) {
		operation->memory.issue = issue;
		operation->memory.saved = saved;
	}
	if (operation->kind != OP_PLAIN || session.watching & WATCH_WINDOWS)
		call_before(call, operation);
	return operation->kind == OP_MEMORY && call->answered;
}

ALWAYS_INLINE void after(struct call *call, const struct operation *operation)
{
	call->saved_errno = *call->thread->errno_at;
	if (operation->kind == OP_PLAIN)
		call_after_plain(call);
	else if (operation->kind == OP_LAUNCH)
		call_after_launch(call, operation);
	else
		call_after(call, operation);
}

/* The thread, with its guard set, when the process is paused and may let this call pass unseen. */
ALWAYS_INLINE struct thread *enter_unseen(enum api api)
{
	struct thread *thread;

	if (likely(!window_lets_pass(session.watching, api)) || !(thread = this_thread) ||
	    atomic_load_explicit(&thread->inside, memory_order_relaxed))
		return NULL;
	call_guard(thread, true);
	return thread;
}

/* Makes a call again, for a mode. */
#define ISSUER(type, name, types)                                                 \
	static int issue_##name(__attribute__((unused)) const void *const *saved) \
	{                                                                         \
		type value = REAL(name) SAVED types;                              \
                                                                                  \
		return STATUS_OF(value);                                          \
	}

/*
 * A weak reference finds our wrapper even where CANN lacks the function, and gets an error code.
 * A usual launch is decoded into `fleeting`, whose address goes nowhere, so it stays in registers.
 */
#define RECORDER(type, name, types, effect, traits)                                                \
	__attribute__((noinline)) static type record_##name PARAMETERS types                       \
	{                                                                                          \
		__typeof__(name) *real = REAL(name);                                               \
		bool ok __attribute__((unused)) = false, answered;                                 \
		struct operation kept, fleeting, *operation = &kept;                               \
		struct call call;                                                                  \
		type value = 0;                                                                    \
                                                                                                   \
		if (unlikely(!real))                                                               \
			return STATUS_OR(value, ACL_ERROR_RT_FEATURE_NOT_SUPPORT);                 \
		if (!call_enter(&call, API_##name) ||                                              \
		    (traits & CALLS_BACK && !lift_guard(call.thread)))                             \
			return traits & FREES ? STATUS_OR(value, free_within(effect, issue_##name, \
									     COPIES types))        \
					      : real ARGUMENTS types;                              \
		/* Not an if, whose block would end the life of the copies. */                     \
		answered = (traits & MAY_BLOCK || unlikely(session.watching)) &&                   \
			   before(&call, effect, issue_##name, COPIES types);                      \
		call.start = clock_ticks();                                                        \
		value = answered ? STATUS_OR(value, call.result) : real ARGUMENTS types;           \
		call.end = clock_ticks();                                                          \
		call.result = STATUS_OF(value);                                                    \
		ok = !call.result;                                                                 \
		if (traits & LAUNCHES) {                                                           \
			operation = &fleeting;                                                     \
			if (call_after_usual_launch(&call, effect))                                \
				return value;                                                      \
			operation = &kept;                                                         \
		}                                                                                  \
		if (traits & CALLS_BACK)                                                           \
			restore_guard(call.thread);                                                \
		after(&call, effect);                                                              \
		return STATUS_OR(value, call.result);                                              \
	}

/* Apart from the recorder, so that a paused process does not pay for its large frame. */
#define EXPORT(type, name, types, traits)                                                      \
	type name PARAMETERS types                                                             \
	{                                                                                      \
		struct thread *thread = traits & CALLS_BACK ? NULL : enter_unseen(API_##name); \
		type value;                                                                    \
                                                                                               \
		if (!thread)                                                                   \
			return record_##name ARGUMENTS types;                                  \
		value = ((__typeof__(name) *)real_functions[API_##name])ARGUMENTS types;       \
		call_guard(thread, false);                                                     \
		return value;                                                                  \
	}

#define ENTRY(type, name, types, effect)                                    \
	ISSUER(type, name, types)                                           \
	RECORDER(type, name, types, effect, (SECOND(TRAITS_##effect, 0, ))) \
	EXPORT(type, name, types, (SECOND(TRAITS_##effect, 0, )))

#define PROCEDURE(name, types)                                                 \
	void name PARAMETERS types                                             \
	{                                                                      \
		struct call call = { 0 };                                      \
		bool recorded = REAL(name) && call_enter(&call, API_##name);   \
                                                                               \
		if (recorded)                                                  \
			window_follow(call.thread);                            \
		call.start = clock_ticks();                                    \
		if (REAL(name))                                                \
			REAL(name) ARGUMENTS types;                            \
		call.end = clock_ticks();                                      \
		if (recorded)                                                  \
			after(&call, &(struct operation){ .kind = OP_PLAIN }); \
	}

#include "cann/entry_points.def"

void *const wrappers[API_COUNT] = {
#define ENTRY(type, name, types, effect) (void *)name,
#include "cann/entry_points.def"
};
