/* Effects on streams, contexts and the calling thread. */
#ifndef NPUINJECT_HOOKS_EFFECTS_STREAM_H
#define NPUINJECT_HOOKS_EFFECTS_STREAM_H

#include "effect.h"

/* Flags of streams whose tasks are kept for later, or are not the device queue's to run. */
#define ACL_STREAM_DETACHED \
	(ACL_STREAM_PERSISTENT | ACL_STREAM_CPU_SCHEDULE | ACL_STREAM_DEVICE_USE_ONLY)
#define RT_STREAM_DETACHED                                                      \
	(RT_STREAM_PERSISTENT | RT_STREAM_AICPU | RT_STREAM_FORBIDDEN_DEFAULT | \
	 RT_STREAM_CP_PROCESS_USE)

#define works_on(stream) on(stream, OPERATION(WORK, ))
#define orders(stream) on(stream, OPERATION(ORDER, ))
#define records(event_, stream) on(stream, OPERATION(RECORD_EVENT, .event = event_))
#define awaits(event_, stream) on(stream, OPERATION(AWAIT_EVENT, .event = event_))
#define syncs_stream(stream) on(stream, OPERATION(SYNC, ))
#define syncs_context() OPERATION(SYNC, )
#define syncs_event(event_) OPERATION(SYNC_EVENT, .event = event_)

#define creates_stream(stream_, detached_) \
	OPERATION(CREATE_STREAM, .stream = stream_, .detached = detached_)
#define destroys_stream(stream, forced_) on(stream, OPERATION(DESTROY_STREAM, .forced = forced_))
#define binds_stream(stream, begins_) on(stream, OPERATION(BIND_STREAM, .begins = begins_))
#define captures(stream, begins_) on(stream, OPERATION(CAPTURE, .begins = begins_))
#define updates_tasks(stream, begins_) on(stream, OPERATION(TASK_UPDATE, .begins = begins_))

#define switches_context() OPERATION(SWITCH_CONTEXT, )
#define destroys_context(context_) OPERATION(DESTROY_CONTEXT, .context = context_)
#define resets(device_) OPERATION(RESET, .device = device_)
#define finalizes() OPERATION(FINALIZE, )

#define asks_last_task(task, stream) OPERATION(LAST_TASK, .answer = { task, stream })
#define asks_last_error(clears_) OPERATION(LAST_ERROR, .clears = clears_)
#define describes_next_launch(description_) OPERATION(DESCRIBE_LAUNCH, .description = description_)
#define runs_callbacks() plain() /* and wrappers.c lifts the guard */

static inline bool config_detaches(const rtStreamCreateConfig_t *config)
{
	for (size_t at = 0; config && config->attrs && at < config->numAttrs; at++)
		if (config->attrs[at].id == RT_STREAM_CREATE_ATTR_FLAGS &&
		    config->attrs[at].value.flags & RT_STREAM_DETACHED)
			return true;
	return false;
}

#endif
