/* The registry of device memory. */
#ifndef NPUINJECT_CORE_MEMORY_H
#define NPUINJECT_CORE_MEMORY_H

#include <stdatomic.h>

#include "core/operation.h"

/* Encloses every device address seen so far, ends included. It only ever widens. */
struct address_range {
	uint64_t lowest;
	uint64_t highest;
};

extern struct address_range device_addresses __attribute__((visibility("hidden")));

static inline struct address_range device_address_range(void)
{
	return (struct address_range){
		__atomic_load_n(&device_addresses.lowest, __ATOMIC_RELAXED),
		__atomic_load_n(&device_addresses.highest, __ATOMIC_RELAXED),
	};
}

static inline bool range_holds(struct address_range range, uint64_t word)
{
	return (word >= range.lowest) & (word <= range.highest);
}

/* Exact where the range is not, but takes the lock. */
bool memory_is_on_device(const void *address);

/* Notes an accepted call that began at `started`, and fills in the direction of a copy. */
void memory_observe(struct memory_operation *memory, uint64_t started);

#endif
