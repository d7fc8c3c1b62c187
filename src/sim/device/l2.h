/*
 * A fully associative cache that drops what was used least recently. It holds extents and no data,
 * so its cost follows the number of separate ranges, not their size.
 */
#ifndef NPUINJECT_SIM_DEVICE_L2_H
#define NPUINJECT_SIM_DEVICE_L2_H

#include <sys/queue.h>

#include "sim/device/range.h"

struct l2 {
	uint64_t capacity, used;
	struct range_set by_address;
	TAILQ_HEAD(extent_list, extent) by_age; /* oldest first */
};

struct traffic {
	uint64_t hit_bytes, miss_bytes; /* of reads */
	uint64_t written_bytes;
};

void l2_init(struct l2 *l2, uint64_t capacity);
void l2_access(struct l2 *l2, struct range range, bool write, struct traffic *traffic);

/* Returns how many of the bytes were there. */
uint64_t l2_invalidate(struct l2 *l2, struct range range);

/* How long the traffic keeps a task waiting. */
uint64_t traffic_ns(const struct traffic *traffic);

#endif
