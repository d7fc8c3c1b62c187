/*
 * Device memory. Its bytes are frames of one sparse file, and a page table maps device addresses
 * to them. The host never maps those addresses, so it faults on them; a core maps them on demand.
 */
#ifndef NPUINJECT_SIM_DEVICE_MEMORY_H
#define NPUINJECT_SIM_DEVICE_MEMORY_H

#include <stdatomic.h>
#include <stddef.h>

#include "sim/device/range.h"

/* The largest page of any host, so that addresses are the same on all. */
#define DEVICE_PAGE UINT64_C(0x10000)
#define ANY_DEVICE (-1)

/* The runtime's own blocks come and go with the device's progress, so they keep apart. */
enum zone {
	ZONE_PROGRAM,
	ZONE_RUNTIME,
};

struct page {
	uint32_t owner : 8; /* the device plus one; 0 when not mapped */
	uint32_t frame : 24;
};

/* Shared with the cores. */
struct page_table {
	_Atomic uint64_t unmaps;
	struct page pages[];
};

struct device_memory {
	int file;
	struct range window;
	struct page_table *table;
	size_t table_bytes;
};

extern struct device_memory device_memory;

bool memory_open(void);

static inline bool is_device_address(uint64_t address)
{
	return address >= device_memory.window.start && address < device_memory.window.end;
}

/* These four take sizes of any alignment. The two that take return NO_RANGE when they cannot. */
uint64_t addresses_take(enum zone zone, uint64_t bytes);
void addresses_give(uint64_t address, uint64_t bytes);
uint64_t frames_take(uint64_t bytes);
void frames_give(uint64_t offset, uint64_t bytes);

void memory_map(uint64_t address, uint64_t bytes, uint64_t offset, int device);
void memory_unmap(uint64_t address, uint64_t bytes);
bool memory_is_mapped(uint64_t address, uint64_t bytes, int device);

/* How many of the bytes, which must be mapped, lie in a row in the file, and where. */
uint64_t memory_run(uint64_t address, uint64_t bytes, uint64_t *offset);

/* These fail on an address that is not mapped, on either side. */
bool memory_read(void *to, uint64_t from, uint64_t bytes);
bool memory_write(uint64_t to, const void *from, uint64_t bytes);
bool memory_copy(uint64_t to, uint64_t from, uint64_t bytes);
bool memory_fill(uint64_t to, uint32_t pattern, uint64_t bytes);

#endif
