/* The registry of device memory. */
#ifndef NPUINJECT_CORE_MEMORY_H
#define NPUINJECT_CORE_MEMORY_H

#include <stdatomic.h>

#include "core/operation.h"

/* Encloses every device address seen so far, ends included. It only ever widens. */
struct address_range {
	uint64_t lowest;
	uint64_t width;
};

extern _Atomic uint64_t lowest_device_address __attribute__((visibility("hidden")));
extern _Atomic uint64_t highest_device_address __attribute__((visibility("hidden")));

/* Before the first allocation it holds one address, which no program uses. */
#define NO_ADDRESS (UINT64_C(0xdead) << 48)

static inline struct address_range device_address_range(void)
{
	uint64_t lowest = lowest_device_address;

	return (struct address_range){ lowest,
				       lowest == NO_ADDRESS ? 0 : highest_device_address - lowest };
}

static inline bool range_holds(struct address_range range, uint64_t word)
{
	return word - range.lowest <= range.width;
}

/* Exact where the range is not, but takes the lock. */
bool memory_is_on_device(const void *address);

/* Notes an accepted call that began at `started`, and fills in the direction of a copy. */
void memory_observe(struct memory_operation *memory, uint64_t started);

#endif
