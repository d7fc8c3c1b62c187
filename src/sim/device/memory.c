#include "sim/device/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"

#define REAL_WINDOW_START UINT64_C(0x12c040000000)
#define REAL_WINDOW_BYTES (UINT64_C(1) << 40)
#define SMALL_WINDOW_BYTES (UINT64_C(1) << 36)
#define LAZY (MAP_ANONYMOUS | MAP_NORESERVE)

struct device_memory device_memory;

static struct arena zones[2], frames;
static uint64_t runtime_zone_start, file_bytes;
static uint32_t buffer[DEVICE_PAGE / sizeof(uint32_t)];

static bool is_vacant(uint64_t address)
{
	void *probe = mmap((void *)address, DEVICE_PAGE, PROT_NONE, MAP_PRIVATE | LAZY, -1, 0);

	if (probe != MAP_FAILED)
		munmap(probe, DEVICE_PAGE);
	return probe == (void *)address;
}

/*
 * Linux places nothing near the real addresses unasked, so they need no reservation, which would
 * cost an emulator gigabytes. A smaller address space gets a reserved window wherever there is
 * room.
 */
static bool place_window(struct range *window)
{
	void *start;

	*window = (struct range){ REAL_WINDOW_START, REAL_WINDOW_START + REAL_WINDOW_BYTES };
	if (is_vacant(window->start) && is_vacant(window->end - DEVICE_PAGE))
		return true;
	start = mmap(NULL, SMALL_WINDOW_BYTES + DEVICE_PAGE, PROT_NONE, MAP_PRIVATE | LAZY, -1, 0);
	window->start = ROUND_UP((uintptr_t)start, DEVICE_PAGE);
	window->end = window->start + SMALL_WINDOW_BYTES;
	return start != MAP_FAILED;
}

bool memory_open(void)
{
	struct device_memory memory = { 0 };
	char name[32];
	uint64_t bytes;

	if (device_memory.table)
		return true;
	snprintf(name, sizeof(name), MEMORY_FILE_NAME, getpid());
	memory.file = (int)syscall(SYS_memfd_create, name, 1 /* MFD_CLOEXEC */);
	if (memory.file < 0 || !place_window(&memory.window))
		goto fail;
	bytes = memory.window.end - memory.window.start;
	memory.table_bytes = sizeof(struct page_table) + bytes / DEVICE_PAGE * sizeof(struct page);
	memory.table =
		mmap(NULL, memory.table_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | LAZY, -1, 0);
	if (memory.table == MAP_FAILED)
		goto fail;

	runtime_zone_start = memory.window.end - bytes / 8;
	zones[ZONE_PROGRAM].untouched = (struct range){ memory.window.start, runtime_zone_start };
	zones[ZONE_RUNTIME].untouched = (struct range){ runtime_zone_start, memory.window.end };
	frames.untouched.end = REAL_WINDOW_BYTES;
	device_memory = memory;
	return true;
fail:
	say("cannot set up device memory: %s", strerror(errno));
	if (memory.file >= 0)
		close(memory.file);
	return false;
}

/* A page that is never mapped follows each block, so that running off its end faults. */
static uint64_t with_fence(uint64_t bytes)
{
	return ROUND_UP(bytes, DEVICE_PAGE) + DEVICE_PAGE;
}

uint64_t addresses_take(enum zone zone, uint64_t bytes, uint64_t alignment)
{
	uint64_t slack = alignment > DEVICE_PAGE ? alignment - DEVICE_PAGE : 0, taken, start;

	if (bytes > REAL_WINDOW_BYTES)
		return NO_RANGE;
	taken = arena_take(&zones[zone], with_fence(bytes) + slack);
	if (taken == NO_RANGE || !slack)
		return taken;
	start = ROUND_UP(taken, alignment);
	if (start > taken)
		arena_give(&zones[zone], taken, start - taken);
	if (start < taken + slack)
		arena_give(&zones[zone], start + with_fence(bytes), taken + slack - start);
	return start;
}

void addresses_give(uint64_t address, uint64_t bytes)
{
	enum zone zone = address < runtime_zone_start ? ZONE_PROGRAM : ZONE_RUNTIME;

	arena_give(&zones[zone], address, with_fence(bytes));
}

static bool grow_file(uint64_t bytes)
{
	struct rlimit limit;

	if (bytes <= file_bytes)
		return true;
	/* Going past the limit would kill the program with SIGXFSZ. */
	if (!getrlimit(RLIMIT_FSIZE, &limit) && bytes > limit.rlim_cur) {
		say_once("device memory is a file, and has reached the limit of `ulimit -f`");
		return false;
	}
	if (ftruncate(device_memory.file, (off_t)bytes))
		return false;
	file_bytes = bytes;
	return true;
}

static bool zero_frames(struct extent_in_file extent)
{
	return !fallocate(extent.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  (off_t)extent.offset, (off_t)extent.bytes);
}

uint64_t frames_take(uint64_t bytes)
{
	uint64_t size = ROUND_UP(bytes, DEVICE_PAGE), offset = arena_take(&frames, size);

	if (offset == NO_RANGE || grow_file(offset + size))
		return offset;
	arena_give(&frames, offset, size);
	return NO_RANGE;
}

void frames_give(uint64_t offset, uint64_t bytes)
{
	zero_frames(own_frames(offset, ROUND_UP(bytes, DEVICE_PAGE)));
	arena_give(&frames, offset, ROUND_UP(bytes, DEVICE_PAGE));
}

static struct page *page_at(uint64_t address)
{
	return &device_memory.table->pages[(address - device_memory.window.start) / DEVICE_PAGE];
}

void memory_map(uint64_t address, struct extent_in_file extent, int device)
{
	for (uint64_t at = 0; at < extent.bytes; at += DEVICE_PAGE)
		*page_at(address + at) =
			(struct page){ device + 1, (extent.offset + at) / DEVICE_PAGE,
				       extent.file };
}

void memory_unmap(uint64_t address, uint64_t bytes)
{
	memset(page_at(address), 0,
	       ROUND_UP(bytes, DEVICE_PAGE) / DEVICE_PAGE * sizeof(struct page));
	device_memory.table->unmaps++;
}

bool memory_is_mapped(uint64_t address, uint64_t bytes, int device)
{
	if (!is_device_address(address) || bytes > device_memory.window.end - address)
		return false;
	for (struct page *page = page_at(address); page <= page_at(address + bytes - 1); page++)
		if (!page->owner || (device != ANY_DEVICE && page->owner != device + 1 &&
				     !memory_has_peer(device, page->owner - 1)))
			return false;
	return true;
}

void memory_set_peer(int device, int peer, bool reached)
{
	uint64_t *peers = &device_memory.table->peers[device];

	*peers = (*peers & ~(UINT64_C(1) << peer)) | (uint64_t)reached << peer;
	device_memory.table->unmaps += !reached;
}

void memory_forget_peers(int device)
{
	device_memory.table->peers[device] = 0;
	device_memory.table->unmaps++;
}

static bool is_followed(const struct page *page)
{
	return page[1].owner == page->owner && page[1].file == page->file &&
	       page[1].frame == page->frame + 1;
}

struct extent_in_file memory_run(uint64_t address, uint64_t bytes)
{
	const struct page *first = page_at(address), *last = page_at(address + bytes - 1);
	uint64_t run = DEVICE_PAGE - address % DEVICE_PAGE;

	for (const struct page *page = first; page < last && is_followed(page); page++)
		run += DEVICE_PAGE;
	return (struct extent_in_file){ first->file,
					first->frame * DEVICE_PAGE + address % DEVICE_PAGE,
					MIN_OF(run, bytes) };
}

bool memory_show_host(struct range range, bool shown)
{
	void *start = (void *)range.start;
	size_t bytes = range.end - range.start;
	struct extent_in_file run = memory_run(range.start, bytes);

	if (!shown)
		return mmap(start, bytes, PROT_NONE, MAP_PRIVATE | MAP_FIXED | LAZY, -1, 0) ==
		       start;
	/* A core must map it for itself, or it would keep it after it is freed. */
	return mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, run.file,
		    (off_t)run.offset) == start &&
	       !madvise(start, bytes, MADV_DONTFORK);
}

/* Through system calls, so that a wild host pointer is an error and not a crash. */
static bool transfer(uint64_t address, char *host, uint64_t bytes, bool write)
{
	if (!memory_is_mapped(address, bytes, ANY_DEVICE))
		return false;
	for (uint64_t done = 0; done < bytes;) {
		struct extent_in_file run = memory_run(address + done, bytes - done);
		ssize_t moved = write ? pwrite(run.file, host + done, run.bytes, (off_t)run.offset)
				      : pread(run.file, host + done, run.bytes, (off_t)run.offset);

		if (moved <= 0)
			return false;
		done += (uint64_t)moved;
	}
	return true;
}

bool memory_read(void *to, uint64_t from, uint64_t bytes)
{
	return transfer(from, to, bytes, false);
}

bool memory_write(uint64_t to, const void *from, uint64_t bytes)
{
	return transfer(to, (char *)from, bytes, true);
}

bool memory_fill(uint64_t to, uint32_t pattern, uint64_t bytes)
{
	bool ok = memory_is_mapped(to, bytes, ANY_DEVICE);

	for (size_t at = 0; pattern && at < ARRAY_SIZE(buffer) && at * sizeof(pattern) < bytes;
	     at++)
		buffer[at] = pattern;
	for (uint64_t done = 0, step; ok && done < bytes; done += step) {
		if (pattern) {
			step = MIN_OF(bytes - done, sizeof(buffer));
			ok = memory_write(to + done, buffer, step);
		} else {
			struct extent_in_file run = memory_run(to + done, bytes - done);

			step = run.bytes;
			ok = zero_frames(run);
		}
	}
	return ok;
}

/* How many bytes from the address on were never written. */
static uint64_t hole_at(uint64_t address, uint64_t bytes)
{
	struct extent_in_file run = memory_run(address, bytes);
	off_t data = lseek(run.file, (off_t)run.offset, SEEK_DATA);

	if (data < 0)
		return errno == ENXIO ? run.bytes : 0;
	return MIN_OF((uint64_t)data - run.offset, run.bytes);
}

/* Holes stay holes, so that copying a buffer the size of L2 takes no real memory. */
bool memory_copy(uint64_t to, uint64_t from, uint64_t bytes)
{
	bool ok = memory_is_mapped(to, bytes, ANY_DEVICE) &&
		  memory_is_mapped(from, bytes, ANY_DEVICE);

	for (uint64_t done = 0, step; ok && done < bytes; done += step) {
		step = hole_at(from + done, bytes - done);
		if (step) {
			ok = memory_fill(to + done, 0, step);
		} else {
			step = MIN_OF(bytes - done, sizeof(buffer));
			ok = memory_read(buffer, from + done, step) &&
			     memory_write(to + done, buffer, step);
		}
	}
	return ok;
}
