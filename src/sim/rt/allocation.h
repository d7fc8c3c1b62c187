/* Who owns which memory. */
#ifndef NPUINJECT_SIM_RT_ALLOCATION_H
#define NPUINJECT_SIM_RT_ALLOCATION_H

#include "sim/device/memory.h"
#include "sim/rt/runtime.h"

enum block_kind {
	BLOCK_DEVICE,
	BLOCK_RUNTIME, /* device memory for code and arguments */
	BLOCK_PINNED,
	BLOCK_MAPPING,
};

struct block {
	struct range range;
	enum block_kind kind;
	struct device *device; /* null for pinned memory */
	uint64_t frames;
	struct physical *physical; /* of a mapping, instead of frames */
	LIST_ENTRY(block) link;
};

/* The block that holds the address, or null. */
struct block *block_at(uint64_t address);

/* Registers a copy of the block. */
int block_add(struct block block);
void block_free(struct block *block);

int runtime_block_new(struct device *device, uint64_t bytes, uint64_t *address);
void runtime_block_free(uint64_t address);
void free_device_blocks(struct device *device);

/* Frames that count towards the device's memory. */
int device_frames_take(struct device *device, uint64_t bytes, uint64_t *frames);
void device_frames_give(struct device *device, uint64_t bytes, uint64_t frames);

/* virtual.c */
void physical_drop(struct physical *physical);

#endif
