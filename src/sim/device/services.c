/* How a kernel reaches memory: the core's scalar cache, and DMA. */
#include <string.h>

#include "sim/device/core.h"

enum {
	CACHE_LINES = 256,
	GARBAGE = 0xa5,
};

struct line {
	uint8_t *address;
	uint64_t owner;
	bool dirty;
	uint8_t bytes[NPU_CACHE_LINE];
};

/* A line counts only under the current owner, so that a new owner empties the whole array. */
static struct line cache[CACHE_LINES];
static uint64_t cache_owner;
static bool cache_dirty;

/*
 * The blocks of one wave run at the same time on hardware, so each may fetch a line before any
 * other has written it back. These are the lines as they were then.
 */
static struct line originals[CACHE_LINES];
static uint64_t wave_owner, block_owner;
static uint32_t current_wave;

static _Alignas(NPU_DMA_ALIGN) uint8_t local[NPU_LOCAL_BYTES];
static bool local_in_use;

void services_begin_kernel(void)
{
	current_wave = UINT32_MAX;
}

void services_begin_block(uint32_t wave)
{
	block_owner = ++cache_owner;
	cache_dirty = false;
	if (wave != current_wave)
		wave_owner = block_owner;
	current_wave = wave;
	local_in_use = false;
}

static size_t slot_of(const uint8_t *address)
{
	return (uintptr_t)address / NPU_CACHE_LINE % CACHE_LINES;
}

static void write_back(const struct line *line)
{
	struct line *original = &originals[slot_of(line->address)];

	if (line->owner != cache_owner || !line->dirty)
		return;
	core_access(line->address, NPU_CACHE_LINE, true);
	if (original->address != line->address || original->owner < wave_owner)
		memcpy(original->bytes, line->address, NPU_CACHE_LINE);
	original->address = line->address;
	original->owner = block_owner;
	memcpy(line->address, line->bytes, NPU_CACHE_LINE);
}

static struct line *fetch(const void *address, uint32_t bytes)
{
	uint8_t *start = (uint8_t *)address - (uintptr_t)address % NPU_CACHE_LINE;
	struct line *line = &cache[slot_of(start)];
	const struct line *original = &originals[slot_of(start)];
	bool raced;

	if ((uintptr_t)address & (bytes - 1))
		core_fail(FAULT_ALIGNMENT, (uintptr_t)address);
	if (line->owner == cache_owner && line->address == start)
		return line;
	write_back(line);
	core_access(start, NPU_CACHE_LINE, false);
	raced = original->address == start && original->owner >= wave_owner &&
		original->owner != block_owner;
	*line = (struct line){ .address = start, .owner = cache_owner };
	memcpy(line->bytes, raced ? original->bytes : start, NPU_CACHE_LINE);
	return line;
}

void npusim_load(void *value, const void *address, uint32_t bytes)
{
	memcpy(value, fetch(address, bytes)->bytes + (uintptr_t)address % NPU_CACHE_LINE, bytes);
}

void npusim_store(void *address, const void *value, uint32_t bytes)
{
	struct line *line = fetch(address, bytes);

	memcpy(line->bytes + (uintptr_t)address % NPU_CACHE_LINE, value, bytes);
	line->dirty = cache_dirty = true;
}

void npusim_flush(void)
{
	for (size_t at = 0; cache_dirty && at < CACHE_LINES; at++)
		write_back(&cache[at]);
	cache_dirty = false;
	cache_owner++;
}

void *npusim_local(uint32_t offset)
{
	if (offset >= sizeof(local) || offset % NPU_DMA_ALIGN)
		core_fail(FAULT_DMA, offset);
	if (!local_in_use)
		memset(local, GARBAGE, sizeof(local));
	local_in_use = true;
	return local + offset;
}

static void transfer(const void *global, const void *on_core, uint32_t bytes, bool write)
{
	uintptr_t offset = (uintptr_t)on_core - (uintptr_t)local;

	if (!bytes || (bytes | offset) % NPU_DMA_ALIGN || offset > sizeof(local) ||
	    bytes > sizeof(local) - offset)
		core_fail(FAULT_DMA, (uintptr_t)global);
	core_access(global, bytes, write);
}

void npusim_dma_in(void *to, const void *from, uint32_t bytes)
{
	transfer(from, to, bytes, false);
	memcpy(to, from, bytes);
}

void npusim_dma_out(void *to, const void *from, uint32_t bytes)
{
	transfer(to, from, bytes, true);
	memcpy(to, from, bytes);
}

void npusim_dma_touch(const void *from, uint32_t bytes)
{
	transfer(from, local, bytes, false);
}
