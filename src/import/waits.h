/* The time that a process's threads spent in calls that wait for the device. */
#ifndef NPUINJECT_IMPORT_WAITS_H
#define NPUINJECT_IMPORT_WAITS_H

#include "trace/reader.h"

enum wait_kind {
	WAIT_SYNCHRONIZE,
	WAIT_COPY,
	WAIT_KINDS,
};

struct waiting {
	uint64_t calls;
	uint64_t bytes;
	double total_us;
	double longest_us;
};

static inline void waiting_merge(struct waiting *into, struct waiting more)
{
	into->calls += more.calls;
	into->bytes += more.bytes;
	into->total_us += more.total_us;
	into->longest_us = MAX_OF(into->longest_us, more.longest_us);
}

static inline bool is_synchronize(const struct trace_event *event)
{
	return event->type == TRACE_STREAM_CALL && event->stream_call->action == TRACE_STREAM_SYNC;
}

static inline void waits_add(struct waiting waits[static WAIT_KINDS],
			     const struct trace_event *event, double us)
{
	if (is_synchronize(event))
		waiting_merge(&waits[WAIT_SYNCHRONIZE], (struct waiting){ 1, 0, us, us });
	else if (event->type == TRACE_MEMORY_CALL && event->memory_call->action == TRACE_COPY)
		waiting_merge(&waits[WAIT_COPY],
			      (struct waiting){ 1, event->result ? 0 : event->memory_call->bytes,
						us, us });
}

#endif
