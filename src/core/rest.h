/*
 * Between windows a process is at rest, and the calls that teach it nothing pass unseen. One load
 * tells a wrapper so, and gives it the function to call.
 */
#ifndef NPUINJECT_CORE_REST_H
#define NPUINJECT_CORE_REST_H

#include "core/call.h"

extern void *_Atomic rest_shortcuts[API_COUNT] __attribute__((visibility("hidden")));

/* The runtime's function, or NULL when the call has to be seen. */
ALWAYS_INLINE void *rest_shortcut(enum api api)
{
	return atomic_load_explicit(&rest_shortcuts[api], memory_order_relaxed);
}

/* Notes whether there is anything to learn from such a call. An entry point's are all alike. */
void rest_classify(enum api api, const struct operation *operation);

/* After a change of session.watching. No call that begins later takes a shortcut that it forbids.
 */
void rest_review(void);

void rest_after_fork_in_child(void);

#endif
