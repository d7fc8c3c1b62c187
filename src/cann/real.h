/* The functions that our wrappers stand in front of. Call none of this under a registry lock. */
#ifndef NPUINJECT_CANN_REAL_H
#define NPUINJECT_CANN_REAL_H

#include <stdatomic.h>

#include "base/macros.h"
#include "cann/abi.h"
#include "cann/api.h"

/* The real function with its own type, or NULL when the loaded CANN lacks it. */
#define REAL(name) ((__typeof__(name) *)real_function(API_##name))

extern void *_Atomic real_functions[API_COUNT] __attribute__((visibility("hidden")));

void *real_resolve(enum api api);

static inline void *real_function(enum api api)
{
	void *function = atomic_load_explicit(&real_functions[api], memory_order_acquire);

	return likely(function) ? function : real_resolve(api);
}

/* Any symbol of the runtime, not remembered. */
void *real_symbol(const char *name);

#endif
