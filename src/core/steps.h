/*
 * Which step the job is in. Of the three ways to tell, --step-kernel silences the other two, and
 * npuinject_step() silences the ranges.
 */
#ifndef NPUINJECT_CORE_STEPS_H
#define NPUINJECT_CORE_STEPS_H

#include <stdbool.h>
#include <stdint.h>

/* Steps are counted before this too, but only now is the window told. */
void steps_prepare(void);

/* NO_STEP until the first sign of one. */
int64_t steps_current(void);

void steps_advance(void);

/* For each mstx range that begins. True when it is "step <N>". */
bool steps_note_range(const char *name);

#endif
