#ifndef NPUINJECT_CORE_LAUNCH_H
#define NPUINJECT_CORE_LAUNCH_H

#include "core/binaries.h"
#include "core/call.h"

/* Records a launch that a mode made. Fills in call->slot when `timed`. */
void record_own_launch(struct call *call, struct kernel *kernel, uint32_t blocks, bool timed);

/* A sample for the row, whose slot is put in call->slot; and how the row went. Its head is 0. */
void record_replay(struct call *call, const struct trace_bench *row);
void record_bench(struct thread *thread, const struct trace_bench *row);

#endif
