/*
 * Device memory. Its bytes are frames of one sparse file, and a page table maps device addresses
 * to them. The host never maps those addresses, so it faults on them; a core maps them on demand.
 */
#ifndef NPUINJECT_SIM_DEVICE_MEMORY_H
#define NPUINJECT_SIM_DEVICE_MEMORY_H

#include <stdatomic.h>
#include <stddef.h>

#include "sim/device/range.h"
#include "sim/settings.h"

/* The largest page of any host, so that addresses are the same on all. */
#define DEVICE_PAGE UINT64_C(0x10000)
#define ANY_DEVICE (-1)
#define MEMORY_FILE_NAME "npusim-%d" /* with its process's id */

/* The runtime's own blocks come and go with the device's progress, so they keep apart. */
enum zone {
	ZONE_PROGRAM,
	ZONE_RUNTIME,
};

struct page {
	uint32_t owner : 8; /* the device plus one; 0 when not mapped */
	uint32_t frame : 24;
	int file; /* as the host knows it; that of imported memory is another process's */
};

/* Shared with the cores. */
struct page_table {
	_Atomic uint64_t unmaps;
	uint64_t peers[MAX_DEVICES]; /* for each device, the others whose memory it reaches */
	struct page pages[];
};

struct extent_in_file {
	int file;
	uint64_t offset, bytes;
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
uint64_t addresses_take(enum zone zone, uint64_t bytes, uint64_t alignment);
void addresses_give(uint64_t address, uint64_t bytes);
uint64_t frames_take(uint64_t bytes);
void frames_give(uint64_t offset, uint64_t bytes);

static inline struct extent_in_file own_frames(uint64_t offset, uint64_t bytes)
{
	return (struct extent_in_file){ device_memory.file, offset, bytes };
}

void memory_map(uint64_t address, struct extent_in_file extent, int device);
void memory_unmap(uint64_t address, uint64_t bytes);

/* Lets the host reach mapped memory at the device's address, or takes that back. */
bool memory_show_host(struct range range, bool shown);
bool memory_is_mapped(uint64_t address, uint64_t bytes, int device);

void memory_set_peer(int device, int peer, bool reached);
void memory_forget_peers(int device);

static inline bool memory_has_peer(int device, int peer)
{
	return device_memory.table->peers[device] >> peer & 1;
}

/* How many of the bytes, which must be mapped, lie in a row in the file, and where. */
struct extent_in_file memory_run(uint64_t address, uint64_t bytes);

/* These fail on an address that is not mapped, on either side. */
bool memory_read(void *to, uint64_t from, uint64_t bytes);
bool memory_write(uint64_t to, const void *from, uint64_t bytes);
bool memory_copy(uint64_t to, uint64_t from, uint64_t bytes);
bool memory_fill(uint64_t to, uint32_t pattern, uint64_t bytes);

#endif
