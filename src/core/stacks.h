/*
 * Host call stacks. Each distinct one is written once, as addresses that the command names later.
 */
#ifndef NPUINJECT_CORE_STACKS_H
#define NPUINJECT_CORE_STACKS_H

#include "base/macros.h"
#include "core/session.h"

/* A window turns this on and off while other threads are making calls. */
ALWAYS_INLINE bool stacks_are_on(void)
{
	return __atomic_load_n(&session.options.stacks, __ATOMIC_RELAXED);
}

static inline void stacks_turn(bool on)
{
	__atomic_store_n(&session.options.stacks, on, __ATOMIC_RELAXED);
}

/* Loads the unwinder. Call it before stack_capture(), with no lock held. */
void stacks_prepare(void);

/* The id of the calling thread's stack, without our own frames; 0 when there is none. */
uint32_t stack_capture(void);

#endif
