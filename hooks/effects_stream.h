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

#define works_on(stream) on(stream, OPERATION(WORK))
#define orders(step, handle, stream) \
	on(stream, OPERATION_WITH(ORDER, order, ((struct order_operation){ ORDER_##step, handle })))
#define records(handle, stream) on(stream, OPERATION_WITH(RECORD_EVENT, event, handle))
#define awaits(handle, stream) on(stream, OPERATION_WITH(AWAIT_EVENT, event, handle))
#define measures(start, end) \
	OPERATION_WITH(ELAPSED_TIME, interval, ((struct event_pair){ start, end }))
#define syncs_stream(stream) on(stream, OPERATION(SYNC))
#define syncs_context() OPERATION(SYNC)
#define syncs_event(handle) OPERATION_WITH(SYNC_EVENT, event, handle)
#define queries_event(handle, done) OPERATION_WITH(QUERY, query, ((struct query){ handle, done }))
#define queries_stream(stream, done) on(stream, queries_event(NULL, done))
#define waits_are_over(status) ((status) == 0) /* in both layers */

#define creates_event(made) OPERATION_WITH(CREATE_EVENT, event, made)
#define destroys_event(handle) OPERATION_WITH(DESTROY_EVENT, event, handle)
#define creates_stream(made, flagged) \
	(operation->stream = made, OPERATION_WITH(CREATE_STREAM, detached, flagged))
#define destroys_stream(stream, force) on(stream, OPERATION_WITH(DESTROY_STREAM, forced, force))

#define GRAPH_STEP(kind, field, handle, yes) \
	(operation->field = (handle), OPERATION_WITH(kind, begins, yes))
#define binds_stream(stream, to, yes) on(stream, GRAPH_STEP(BIND_STREAM, model, to, yes))
#define captures_into(stream, branch) on(stream, GRAPH_STEP(CAPTURE, model, branch, true))
#define captures(stream, yes) on(stream, GRAPH_STEP(CAPTURE, model, NULL, yes))
#define groups_tasks(stream, made, yes) on(stream, GRAPH_STEP(TASK_GROUP, group, made, yes))
#define updates_tasks(stream, of, yes) on(stream, GRAPH_STEP(TASK_UPDATE, group, of, yes))
#define runs_graph(handle) OPERATION_WITH(RUN_GRAPH, model, handle)
#define destroys_graph(handle) OPERATION_WITH(DESTROY_GRAPH, model, handle)

#define switches_context(how) OPERATION_WITH(SWITCH_CONTEXT, switched, how)
#define destroys_context(handle) OPERATION_WITH(DESTROY_CONTEXT, context, handle)
#define resets(number, force) OPERATION_WITH(RESET, reset, ((struct reset){ number, force }))
#define finalizes() OPERATION(FINALIZE)

#define asks_last_task(task, stream) \
	OPERATION_WITH(LAST_TASK, answer, ((struct task_answer){ task, stream }))
#define asks_last_error(taking) OPERATION_WITH(LAST_ERROR, clears, taking)
#define describes_next_launch(note) OPERATION_WITH(DESCRIBE_LAUNCH, description, note)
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
