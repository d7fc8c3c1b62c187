/* A copy of device memory, kept on the device, and the way back to it. */
#ifndef NPUINJECT_INJECT_SNAPSHOT_H
#define NPUINJECT_INJECT_SNAPSHOT_H

#include "cann/abi.h"

struct span {
	uint8_t *at;
	size_t bytes;
	uint8_t *copy;
};

struct span_list {
	struct span *each;
	size_t count;
	size_t capacity;
	uint64_t bytes;
};

/* A zeroed one is empty. The device must be idle for all but the calls that take a stream. */
struct snapshot {
	struct span_list saved;
	struct span_list changed;
	void *store;
};

bool snapshot_add(struct snapshot *snapshot, uintptr_t start, size_t bytes);
bool snapshot_take(struct snapshot *snapshot);

/* Reads both copies back to see what has changed since it was taken. */
bool snapshot_find_changes(struct snapshot *snapshot);

int snapshot_queue_undo(const struct snapshot *snapshot, aclrtStream stream);

/* All of it, changed or not. False when something that changed could not be put back. */
bool snapshot_restore(const struct snapshot *snapshot);

/* While queued work may still read the copy, it must be left to the device's reset. */
void snapshot_release(struct snapshot *snapshot, bool device_is_idle);

#endif
