/*
 * Host call stacks. Each distinct one is written once, as addresses that the command names later.
 */
#ifndef NPUINJECT_CORE_STACKS_H
#define NPUINJECT_CORE_STACKS_H

#include <stdint.h>

/* Loads the unwinder. Call it before stack_capture(), with no lock held. */
void stacks_prepare(void);

/* The id of the calling thread's stack, without our own frames; 0 when there is none. */
uint32_t stack_capture(void);

#endif
