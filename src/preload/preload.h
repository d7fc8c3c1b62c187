/* Start-up, fork and exit. */
#ifndef NPUINJECT_PRELOAD_PRELOAD_H
#define NPUINJECT_PRELOAD_PRELOAD_H

#include "core/call.h"

/* For a thread's first call. NULL when it is not to be recorded. */
struct thread *preload_welcome(void);

bool preload_is_recording(void);

/* False when the call must pass straight through. Otherwise end it with a call_after function. */
ALWAYS_INLINE bool call_enter(struct call *call, enum api api)
{
	struct thread *thread = this_thread;

	if (unlikely(thread == &stranger) && !(thread = preload_welcome()))
		return false;
	if (thread_is_inside(thread))
		return false;
	call_guard(thread, true);
	call->thread = thread;
	call->api = api;
	call->watched = false;
	return true;
}

#endif
