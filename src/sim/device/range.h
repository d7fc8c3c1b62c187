/* Ranges of addresses: sets that find the one at an address, and a first-fit allocator. */
#ifndef NPUINJECT_SIM_DEVICE_RANGE_H
#define NPUINJECT_SIM_DEVICE_RANGE_H

#include <stdbool.h>
#include <stdint.h>

#define NO_RANGE UINT64_MAX

struct range {
	uint64_t start, end;
};

/* Holds its callers' ranges, which must not overlap. A member may shrink or grow in place. */
struct range_set {
	void *root;
};

bool range_set_add(struct range_set *set, struct range *range);
void range_set_remove(struct range_set *set, const struct range *range);

/* Any member that overlaps the given range, or null. */
struct range *range_set_find(const struct range_set *set, uint64_t start, uint64_t end);

/* Hands out the lowest free part of a range, so that a program's addresses repeat. */
struct arena {
	struct range untouched;
	struct gap *gaps;
};

uint64_t arena_take(struct arena *arena, uint64_t size);
void arena_give(struct arena *arena, uint64_t start, uint64_t size);

#endif
