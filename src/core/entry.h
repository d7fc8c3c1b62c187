/* What the trace must hold, beyond the calls themselves, to tell where a process stands. */
#ifndef NPUINJECT_CORE_ENTRY_H
#define NPUINJECT_CORE_ENTRY_H

#include "core/call.h"

/* A call is recorded when it returns. One that may never return says beforehand that it began. */
void entry_announce(struct call *call, const struct operation *operation);

/* Not when the trace is full, nor while a paused process is idle or writes elsewhere. */
bool trace_has_latest_calls(void);

/* What the call orders, or shows to have finished, when it succeeds. */
struct trace_link link_of(const struct call *call, const struct operation *operation);

#endif
