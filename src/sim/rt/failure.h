/* Telling the program of a task that failed. */
#ifndef NPUINJECT_SIM_RT_FAILURE_H
#define NPUINJECT_SIM_RT_FAILURE_H

#include "sim/rt/stream.h"

/* Fills in which task it was, and what its type knows. */
void identify_failure(struct task *task, rtExceptionInfo_t *info);

#endif
