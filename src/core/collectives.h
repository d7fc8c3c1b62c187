/*
 * The registry of communicators, and HCCL's calls. The runtime calls that HCCL makes inside them
 * are recorded as any others, but no mode is told of them: a rank that we held back would hold
 * back its peers.
 */
#ifndef NPUINJECT_CORE_COLLECTIVES_H
#define NPUINJECT_CORE_COLLECTIVES_H

#include "core/call.h"

/* What the launcher says of this process; -1 for what it does not say. */
void collectives_prepare(int32_t rank, int32_t ranks);

/* From the moment that any communicator is asked for, other devices may reach our memory. */
bool collectives_are_used(void);

/* For OP_JOIN and OP_COLLECTIVE. The first says what is about to be entered. */
void collective_announce(const struct call *call, const struct operation *operation);
void collective_observe(struct call *call, const struct operation *operation);

/* What takes the place of the mode inside them. Either may be NULL. */
const struct mode *collective_stand_in(const struct mode *mode);

static inline bool is_hccl_call(const struct operation *operation)
{
	return operation->kind == OP_JOIN || operation->kind == OP_COLLECTIVE;
}

/* Around HCCL's function itself. */
static inline void collective_open(struct thread *thread)
{
	thread->collective_depth++;
	call_guard(thread, false);
}

static inline void collective_close(struct thread *thread)
{
	call_guard(thread, true);
	thread->collective_depth--;
}

#endif
