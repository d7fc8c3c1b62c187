#ifndef NPUINJECT_CORE_LAUNCH_H
#define NPUINJECT_CORE_LAUNCH_H

#include "core/binaries.h"
#include "core/call.h"

/* Records a launch that a mode made. Fills in call->slot when `timed`. */
void record_own_launch(struct call *call, struct kernel *kernel, uint32_t blocks, bool timed);

#endif
