/* The registry of device memory. */
#ifndef NPUINJECT_CORE_MEMORY_H
#define NPUINJECT_CORE_MEMORY_H

#include <stdatomic.h>

#include "core/operation.h"

/* Encloses every device address seen so far, ends included. It only ever widens. */
struct address_range {
	uint64_t minus_lowest; /* negated, which makes the test of a word one instruction shorter */
	uint64_t width;
};

extern _Atomic uint64_t device_range_minus_lowest __attribute__((visibility("hidden")));
extern _Atomic uint64_t device_range_width __attribute__((visibility("hidden")));

static inline struct address_range device_address_range(void)
{
	uint64_t minus_lowest = device_range_minus_lowest;

	return (struct address_range){ minus_lowest, device_range_width };
}

static inline bool range_holds(struct address_range range, uint64_t word)
{
	return word + range.minus_lowest <= range.width;
}

struct allocation {
	uintptr_t start;
	uintptr_t end;
	uint64_t noted_at;
	int32_t device; /* HOST_MEMORY for the runtime's pinned or mapped host memory */
	bool mapping;	/* a buffer may run on into the next one */
};

enum {
	HOST_MEMORY = -1
};

/* These are exact where the range is not, but take the lock. */
bool memory_find(uintptr_t address, struct allocation *found);
bool memory_is_on_device(const void *address);

struct freed_allocation {
	struct allocation was;
	uint64_t at; /* when the free began */
};

/* The latest that held the address, among the last thousand or so to be freed. */
bool memory_find_freed(uintptr_t address, struct freed_allocation *found);

/*
 * A copy of the device's allocations in order of address, to be freed; NULL if there is no memory.
 */
struct allocation *memory_list(int32_t device, size_t *count);

/*
 * Notes an accepted call on the device that began at `started`. Fills in the direction of a copy.
 */
void memory_observe(struct memory_operation *memory, int32_t device, uint64_t started);

/* The device was found closed, so what was noted before then has gone. */
void memory_forget_device(int32_t device, uint64_t closed_at);

#endif
