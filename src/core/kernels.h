/* The registry of handles, stubs and symbols: which kernel each one means at present. */
#ifndef NPUINJECT_CORE_KERNELS_H
#define NPUINJECT_CORE_KERNELS_H

#include "base/map.h"
#include "core/binaries.h"

extern struct map kernels_by_route[ROUTE_NAME] __attribute__((visibility("hidden")));

struct kernel *kernel_search(const struct kernel_ref *ref);

ALWAYS_INLINE struct kernel *kernel_by_handle(const struct kernel_ref *ref)
{
	if (ref->route == ROUTE_NAME)
		return NULL;
	return (struct kernel *)map_get(&kernels_by_route[ref->route], (uintptr_t)ref->handle,
					ref->key);
}

/* Makes no runtime call, so it is safe for a handle that may be wild. NULL when it is unknown. */
static inline struct kernel *kernel_find(const struct kernel_ref *ref)
{
	return kernel_by_handle(ref) ?: kernel_search(ref);
}

static inline bool kernel_is_for_ai_cpu(const struct kernel *kernel, const struct kernel_ref *ref)
{
	return !kernel->has_tiling_key && (kernel->binary || ref->route == ROUTE_NAME);
}

/* Asks the runtime. Only for a handle that it has just accepted. */
struct kernel *kernel_learn(const struct kernel_ref *ref);

/* As the runtime names one that failed. */
struct kernel *kernel_in_binary(const void *handle, const char *symbol);

/* Notes an accepted load, unload, naming or alias that began at `started`. */
void kernels_observe(const struct operation *operation, uint64_t started);

#endif
