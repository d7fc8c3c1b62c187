/* Who owns which memory. */
#ifndef NPUINJECT_SIM_RT_ALLOCATION_H
#define NPUINJECT_SIM_RT_ALLOCATION_H

#include "sim/device/memory.h"
#include "sim/rt/runtime.h"

#define SMALL_PAGE UINT64_C(4096)

enum block_kind {
	BLOCK_DEVICE,
	BLOCK_RUNTIME, /* device memory for code and arguments */
	BLOCK_PINNED,
	BLOCK_MAPPING,
	BLOCK_HOST_VIEW, /* the device's address for registered host memory */
	BLOCK_IMPORT,
};

struct block {
	struct range range;
	enum block_kind kind;
	struct device *device; /* null for pinned memory */
	uint64_t page_bytes;
	uint64_t frames;
	struct physical *physical; /* of a mapping, instead of frames */
	bool shown_to_host;
	LIST_ENTRY(block) link;
};

/* The block that holds the address, or null. */
struct block *block_at(uint64_t address);

/* Registers a copy of the block. */
int block_add(struct block block);
void block_free(struct block *block);
int block_show_host(struct block *block);

/* Gives the block addresses, and frames unless it imports some. It needs its kind and device. */
int block_new(struct block block, uint64_t bytes, const struct extent_in_file *imported,
	      uint64_t *address);
int runtime_block_new(struct device *device, uint64_t bytes, uint64_t *address);
void runtime_block_free(uint64_t address);
void free_device_blocks(struct device *device);

/* Frames that count towards the device's memory. */
int device_frames_take(struct device *device, uint64_t bytes, uint64_t *frames);
void device_frames_give(struct device *device, uint64_t bytes, uint64_t frames);

/* mapped.c */
bool is_registered(uint64_t address, uint64_t bytes);

/* Ends the registrations in host memory that is about to go, or the one that has this view. */
void unregister_within(struct range host);
void release_host_view(uint64_t address);

/* ipc.c: for a block that goes. */
void forget_shared(const struct block *block);

/* virtual.c */
void physical_drop(struct physical *physical);

#endif
