/* What all who run a launch of the program's again have in common. */
#ifndef NPUINJECT_MODES_REPEAT_H
#define NPUINJECT_MODES_REPEAT_H

#include "core/binaries.h"
#include "core/thread.h"

#define CAN_REPLAY STOP_PRECISE

/* Why a snapshot of the device's memory would not undo this launch, as far as is known up front. */
enum trace_stop repeat_obstacle(const struct kernel *kernel, const struct launch *launch);

/* Only in a mode's hooks for that launch. */
int repeat_launch(const struct thread *thread, const struct launch *launch);

/* The last pass, whose results the program keeps. */
bool repeat_for_program(const struct thread *thread, const struct launch *launch);

void repeat_warn_unfinished(const char *kernel_name);
void repeat_warn_unrestored(const char *kernel_name);

#endif
