/* The exported functions: one wrapper, expanded for each row of the table. */
#include "wrappers.h"

#include "cann/real.h"
#include "core/rest.h"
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
	if (session.mode && session.mode->freeing_within &&
	    session.mode->freeing_within(&operation->memory))
		return 0;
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

/* Takes the call in pieces, so that the sprinter never has to hold it in memory. */
__attribute__((noinline)) static void after_sprint(struct thread *thread, enum api api,
						   uint64_t start, uint64_t end, int result,
						   const struct operation *operation)
{
	struct call call = { .thread = thread,
			     .api = api,
			     .result = result,
			     .saved_errno = *thread->errno_at,
			     .start = start,
			     .end = end };

	call_after_launch(&call, operation);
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
 */
#define RECORDER(type, name, types, effect, traits)                                                \
	__attribute__((noinline)) static type record_##name PARAMETERS types                       \
	{                                                                                          \
		__typeof__(name) *real = REAL(name);                                               \
		bool ok __attribute__((unused)) = false, answered;                                 \
		struct operation decoded, *operation = &decoded;                                   \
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
		if (traits & CALLS_BACK)                                                           \
			restore_guard(call.thread);                                                \
		after(&call, effect);                                                              \
		return STATUS_OR(value, call.result);                                              \
	}

/*
 * The recorder again, for a launch when nobody listens. The addresses of `call` and
 * `fleeting` go nowhere, so they stay in registers; one that turns out unusual ends with copies.
 */
#define SPRINTER(type, name, types, effect)                                                       \
	__attribute__((noinline)) static type sprint_##name PARAMETERS types                      \
	{                                                                                         \
		__typeof__(name) *real = real_functions[API_##name];                              \
		struct call call = { .thread = this_thread, .api = API_##name };                  \
		struct operation fleeting, kept, *operation = &fleeting;                          \
		bool ok __attribute__((unused)) = true;                                           \
		type value;                                                                       \
                                                                                                  \
		if (unlikely(thread_is_inside(call.thread) || !real || session.watching))         \
			return record_##name ARGUMENTS types;                                     \
		call_guard(call.thread, true);                                                    \
		call.start = clock_ticks();                                                       \
		value = real ARGUMENTS types;                                                     \
		call.end = clock_ticks();                                                         \
		call.result = STATUS_OF(value);                                                   \
		if (likely(!call.result && call_after_usual_launch(&call, effect)))               \
			return value;                                                             \
		ok = !call.result;                                                                \
		operation = &kept;                                                                \
		after_sprint(call.thread, API_##name, call.start, call.end, call.result, effect); \
		return value;                                                                     \
	}

/*
 * Apart from the others, so that a paused process does not pay for their large frames. Its whole
 * way lies in one cache line.
 */
#define EXPORT(type, name, types, recorder, traits)                                              \
	__attribute__((aligned(64))) type name PARAMETERS types                                  \
	{                                                                                        \
		__typeof__(name) *real = traits & CALLS_BACK ? NULL : rest_shortcut(API_##name); \
		struct thread *thread;                                                           \
		type value;                                                                      \
                                                                                                 \
		if (unlikely(!real || thread_is_inside(thread = this_thread)))                   \
			return recorder ARGUMENTS types;                                         \
		call_guard(thread, true);                                                        \
		value = real ARGUMENTS types;                                                    \
		call_guard(thread, false);                                                       \
		return value;                                                                    \
	}

#define WRAPPER(type, name, types, effect, traits)  \
	RECORDER(type, name, types, effect, traits) \
	EXPORT(type, name, types, record_##name, traits)

#define LAUNCH_WRAPPER(type, name, types, effect, traits) \
	RECORDER(type, name, types, effect, traits)       \
	SPRINTER(type, name, types, effect)               \
	EXPORT(type, name, types, sprint_##name, traits)

#define WRAPPER_FOR_launches(...) , LAUNCH_WRAPPER

#define ENTRY(type, name, types, effect)        \
	ISSUER(type, name, types)               \
	SECOND(WRAPPER_FOR_##effect, WRAPPER, ) \
	(type, name, types, effect, (SECOND(TRAITS_##effect, 0, )))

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
