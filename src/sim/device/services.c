/* How a kernel reaches memory: the core's scalar cache, and DMA. */
#include <string.h>

#include "sim/device/core.h"

enum {
	GARBAGE = 0xa5,
	/* A block that reads the same and writes nothing this many times in a row is waiting. */
	POLLS = 4,
	STRAGGLE_NS = 2000000,
};

/*
 * The blocks of one wave run at the same time on hardware, so each may fetch a line before any
 * other has written it back. These are the lines as they were then. A block that has waited sees
 * what the others did, and any sees what was done on its own core.
 */
static struct original {
	const uint8_t *address;
	uint64_t wave, writer;
	uint8_t bytes[NPU_CACHE_LINE];
} originals[CACHE_LINES];

void services_begin_block(void)
{
	running->epoch++;
	running->dirty = running->local_in_use = false;
	running->reads = running->last_reads = running->polls = 0;
}

static uintptr_t line_number(const void *address)
{
	return (uintptr_t)address / NPU_CACHE_LINE;
}

static uint64_t now_ns(void)
{
	return box->job.start_ns + *running->work_ns;
}

/* Before the bytes are there, so that whoever sees them also sees the time. */
static void note_write(const void *address, uint32_t bytes)
{
	struct recent_store *store = &board->stores[line_number(address) % RECENT_STORES];

	running->polls = running->polling = 0;
	blocks_progress();
	core_access(address, bytes, true);
	atomic_store_explicit(&store->ns, now_ns(), memory_order_relaxed);
	atomic_store_explicit(&store->after_waiting, running->has_waited, memory_order_relaxed);
	atomic_store_explicit(&store->address, line_number(address), memory_order_release);
}

/* Between kernels that wait for each other, a value is not read before it was written. */
static void follow_writer(const void *address)
{
	struct recent_store *store = &board->stores[line_number(address) % RECENT_STORES];
	uint64_t written_ns = store->ns;

	if (store->address == line_number(address) && written_ns > now_ns() &&
	    (running->has_waited || store->after_waiting))
		npusim_work_ns(written_ns - now_ns());
}

static void look_for_polling(void)
{
	bool repeats = running->reads == running->last_reads;

	running->last_reads = running->reads;
	running->reads = 0;
	running->polls = repeats ? running->polls + 1 : 0;
	running->polling &= repeats;
	if (running->polls == POLLS)
		blocks_poll();
}

static bool is_dirty(const struct line *line)
{
	return line->epoch == running->epoch && line->dirty;
}

static void write_back(struct line *line)
{
	struct original *original = &originals[line_number(line->address) % CACHE_LINES];

	if (!is_dirty(line))
		return;
	note_write(line->address, NPU_CACHE_LINE);
	if (original->address != line->address || original->wave != running->wave)
		memcpy(original->bytes, line->address, NPU_CACHE_LINE);
	original->address = line->address;
	original->wave = running->wave;
	original->writer = running->core;
	memcpy(line->address, line->bytes, NPU_CACHE_LINE);
	line->dirty = false;
}

static struct line *fetch(const void *address, uint32_t bytes)
{
	uint8_t *start = (uint8_t *)address - (uintptr_t)address % NPU_CACHE_LINE;
	struct line *line = &running->cache[line_number(start) % CACHE_LINES];
	const struct original *original = &originals[line_number(start) % CACHE_LINES];
	bool raced;

	if ((uintptr_t)address & (bytes - 1))
		core_fail(FAULT_ALIGNMENT, (uintptr_t)address);
	running->reads += (uintptr_t)address;
	if (line->epoch == running->epoch && line->address == start)
		return line;
	write_back(line);
	core_access(start, NPU_CACHE_LINE, false);
	raced = original->address == start && original->wave == running->wave &&
		original->writer != running->core && !running->has_waited;
	*line = (struct line){ .address = start, .epoch = running->epoch };
	memcpy(line->bytes, raced ? original->bytes : start, NPU_CACHE_LINE);
	follow_writer(start);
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
	line->dirty = running->dirty = true;
}

/* Lowest address first, and so slowly that whoever watches sees each line arrive alone. */
static void straggle(void)
{
	for (bool first = true;; first = false) {
		struct line *lowest = NULL;

		for (struct line *line = running->cache; line < running->cache + CACHE_LINES;
		     line++)
			if (is_dirty(line) && (!lowest || line->address < lowest->address))
				lowest = line;
		if (!lowest)
			return;
		if (!first)
			syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = STRAGGLE_NS }, NULL);
		write_back(lowest);
	}
}

void npusim_flush(void)
{
	if (is_broken(BROKEN_ORDER))
		straggle();
	for (size_t at = 0; running->dirty && !is_broken(BROKEN_WRITE_BACK) && at < CACHE_LINES;
	     at++)
		write_back(&running->cache[at]);
	running->dirty = false;
	running->epoch += !is_broken(BROKEN_INVALIDATE);
	atomic_thread_fence(memory_order_seq_cst);
	look_for_polling();
}

void *npusim_local(uint32_t offset)
{
	if (offset >= NPU_LOCAL_BYTES || offset % NPU_DMA_ALIGN)
		core_fail(FAULT_DMA, offset);
	if (!running->local_in_use)
		memset(running->local, GARBAGE, NPU_LOCAL_BYTES);
	running->local_in_use = true;
	return running->local + offset;
}

static void check_transfer(const void *global, const void *on_core, uint32_t bytes)
{
	uintptr_t offset = (uintptr_t)on_core - (uintptr_t)running->local;

	if (!bytes || (bytes | offset) % NPU_DMA_ALIGN || offset > NPU_LOCAL_BYTES ||
	    bytes > NPU_LOCAL_BYTES - offset)
		core_fail(FAULT_DMA, (uintptr_t)global);
}

void npusim_dma_in(void *to, const void *from, uint32_t bytes)
{
	bool may_be_flag = bytes <= NPU_CACHE_LINE;

	check_transfer(from, to, bytes);
	running->polling &= may_be_flag;
	core_access(from, bytes, false);
	memcpy(to, from, bytes);
	follow_writer(from);
	running->reads += (uintptr_t)from;
	if (may_be_flag)
		look_for_polling();
}

void npusim_dma_out(void *to, const void *from, uint32_t bytes)
{
	check_transfer(to, from, bytes);
	note_write(to, bytes);
	memcpy(to, from, bytes);
}

void npusim_dma_touch(const void *from, uint32_t bytes)
{
	check_transfer(from, running->local, bytes);
	running->polling = false;
	running->reads += (uintptr_t)from;
	core_access(from, bytes, false);
}
