/*
 * The registry of contexts, and from them, which devices are open. Entries are never freed, so a
 * pointer to one is always safe to follow. One serves again when the runtime reuses its handle,
 * or when it has rested.
 */
#ifndef NPUINJECT_CORE_CONTEXTS_H
#define NPUINJECT_CORE_CONTEXTS_H

#include "core/call.h"
#include "core/retired.h"
#include "core/samples.h"

struct context {
	_Atomic(aclrtContext) handle;
	_Atomic int32_t device;
	atomic_int references; /* set-device calls less resets, of a device's default context */
	atomic_bool created;   /* by the program, and not yet destroyed */
	_Atomic uint64_t opened_at; /* when either last rose */
	struct stream *default_stream;
	/*
	 * Advances when the context may have ended. Threads that had it then ask the runtime again.
	 */
	_Atomic uint32_t generation;
	_Atomic uint32_t described_generation;
	_Atomic uint32_t endings; /* advances only when it has */
	struct context_samples samples;
	struct retiree retiree;
	struct context *next;
};

/* The thread's current context, or NULL when it has none that we can vouch for. */
static inline struct context *context_of(const struct thread *thread)
{
	struct context *context = thread->context;

	return context && context->generation == thread->context_generation ? context : NULL;
}

/* Asks the runtime when in doubt, which leaves no trace even if the thread has no context. */
struct context *context_learn(struct thread *thread);

void context_observe(struct call *call, const struct operation *operation);

/* Whether a reset, a destroy or a finalize is one that the context may not survive. */
bool operation_ends(const struct operation *operation, const struct context *context);

/* Two threads that reset a device at once must not each count on the other's reference. */
void resets_count(const struct operation *operation, int change);
int resets_under_way(int32_t device);

/* Before such a call: whether the context is open, and sure to be so afterwards. */
bool context_survives(const struct operation *operation, const struct context *context);

static inline bool context_is_open(const struct context *context)
{
	return context->references > 0 || context->created;
}

/* When the device was last found with no context left, or 0. */
uint64_t device_closed_at(int32_t device);

/* The list only grows, at the front, so it can be walked without a lock. */
struct context *contexts_first(void);

/* Empty until the first context is seen. */
const char *soc_name(void);

#endif
