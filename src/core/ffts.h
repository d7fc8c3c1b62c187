/* What an FFTS+ task holds. Only for one that the runtime has accepted, and so has checked. */
#ifndef NPUINJECT_CORE_FFTS_H
#define NPUINJECT_CORE_FFTS_H

#include "core/graphs.h"

/* Finds the next RDMA write from context `*at` on. Contexts in device memory have none. */
bool ffts_next_doorbell(const rtFftsPlusTaskInfo_t *task, size_t *at,
			struct trace_doorbell *doorbell);

/* After the launch's own record. */
void ffts_record(const struct call *call, const rtFftsPlusTaskInfo_t *task);

/* For a captured task: its doorbells, and the task that the runtime adds to advance them. */
void ffts_add_parts(const struct graph *graph, const struct stream *stream,
		    const rtFftsPlusTaskInfo_t *task);

#endif
