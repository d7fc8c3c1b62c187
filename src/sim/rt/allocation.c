#include "sim/rt/allocation.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "sim/policy.h"

enum {
	ALIGNMENT = 32,
	HUGE_PAGE = 2 << 20,
	GIANT_PAGE = 1 << 30,
	LARGEST_ON_SMALL_PAGES = 1 << 20,
	GARBAGE_BYTES = 4096,
};

#define GARBAGE UINT32_C(0xa5a5a5a5)

static struct range_set blocks;

struct block *block_at(uint64_t address)
{
	return (struct block *)range_set_find(&blocks, address, address + 1);
}

int device_frames_take(struct device *device, uint64_t bytes, uint64_t *frames)
{
	REQUIRE_MEMORY(bytes <= settings.memory_bytes - device->memory_used);
	*frames = frames_take(bytes);
	REQUIRE_MEMORY(*frames != NO_RANGE);
	device->memory_used += bytes;
	return 0;
}

void device_frames_give(struct device *device, uint64_t bytes, uint64_t frames)
{
	device->memory_used -= bytes;
	frames_give(frames, bytes);
}

/* Small pages are shared between allocations, and larger ones are not. */
static uint64_t charged_bytes(const struct block *block)
{
	uint64_t bytes = block->range.end - block->range.start;

	return block->page_bytes > SMALL_PAGE ? ROUND_UP(bytes, block->page_bytes) : bytes;
}

static void release(const struct block *block)
{
	uint64_t start = block->range.start, bytes = block->range.end - start;

	if (!block->device) {
		unregister_within(block->range);
		munmap((void *)start, bytes);
		return;
	}
	if (block->kind == BLOCK_HOST_VIEW)
		release_host_view(start);
	if (block->shown_to_host)
		memory_show_host(block->range, false);
	forget_shared(block);
	memory_unmap(start, bytes);
	l2_invalidate(&block->device->l2,
		      (struct range){ start, start + ROUND_UP(bytes, DEVICE_PAGE) });
	if (block->kind == BLOCK_MAPPING) {
		physical_drop(block->physical);
		return;
	}
	addresses_give(start, bytes);
	if (block->kind == BLOCK_DEVICE)
		device_frames_give(block->device, charged_bytes(block), block->frames);
	else if (block->kind != BLOCK_IMPORT)
		frames_give(block->frames, bytes);
}

int block_add(struct block block)
{
	struct block *kept = malloc(sizeof(*kept));

	if (kept)
		*kept = block;
	if (!kept || !range_set_add(&blocks, &kept->range)) {
		free(kept);
		release(&block);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	if (block.device)
		LIST_INSERT_HEAD(&block.device->blocks, kept, link);
	return 0;
}

void block_free(struct block *block)
{
	range_set_remove(&blocks, &block->range);
	if (block->device)
		LIST_REMOVE(block, link);
	release(block);
	free(block);
}

int block_show_host(struct block *block)
{
	block->shown_to_host = true;
	REQUIRE_MEMORY(memory_show_host(block->range, true));
	return 0;
}

int block_new(struct block block, uint64_t bytes, const struct extent_in_file *imported,
	      uint64_t *address)
{
	enum zone zone = block.kind == BLOCK_RUNTIME ? ZONE_RUNTIME : ZONE_PROGRAM;
	uint64_t start = addresses_take(zone, bytes, block.page_bytes);

	REQUIRE_MEMORY(start != NO_RANGE);
	block.range = (struct range){ start, start + bytes };
	block.frames = NO_RANGE;
	if (block.kind == BLOCK_DEVICE)
		device_frames_take(block.device, charged_bytes(&block), &block.frames);
	else if (!imported)
		block.frames = frames_take(bytes);
	if (block.frames == NO_RANGE && !imported) {
		addresses_give(start, bytes);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	memory_map(start, imported ? *imported : own_frames(block.frames, bytes), block.device->id);
	TRY(block_add(block));
	*address = start;
	return 0;
}

int runtime_block_new(struct device *device, uint64_t bytes, uint64_t *address)
{
	return block_new((struct block){ .kind = BLOCK_RUNTIME, device, .page_bytes = SMALL_PAGE },
			 bytes, NULL, address);
}

void runtime_block_free(uint64_t address)
{
	struct block *block = block_at(address);

	if (block)
		block_free(block);
}

void free_device_blocks(struct device *device)
{
	/* Freeing one may free another. */
	while (!LIST_EMPTY(&device->blocks))
		block_free(LIST_FIRST(&device->blocks)); /* NOLINT(clang-analyzer-unix.Malloc) */
}

static uint64_t page_for(rtMemType_t type, uint64_t bytes)
{
	if (type & (RT_MEMORY_POLICY_HUGE1G_PAGE_ONLY | RT_MEMORY_POLICY_HUGE1G_PAGE_ONLY_P2P))
		return GIANT_PAGE;
	if (type & (RT_MEMORY_POLICY_HUGE_PAGE_ONLY | RT_MEMORY_POLICY_HUGE_PAGE_ONLY_P2P))
		return HUGE_PAGE;
	if (type & (RT_MEMORY_POLICY_DEFAULT_PAGE_ONLY | RT_MEMORY_POLICY_DEFAULT_PAGE_ONLY_P2P))
		return SMALL_PAGE;
	return bytes > LARGEST_ON_SMALL_PAGES ? HUGE_PAGE : SMALL_PAGE;
}

/* Real memory is not cleared. Garbage at the start shows that, and the rest can stay sparse. */
static int malloc_device(void **pointer, uint64_t bytes, rtMemType_t type)
{
	struct block block = { .kind = BLOCK_DEVICE };
	uint64_t address;
	int result;

	REQUIRE(pointer && bytes);
	TRY(current_device(&block.device));
	REQUIRE_MEMORY(bytes <= settings.memory_bytes);
	bytes = ROUND_UP(bytes, ALIGNMENT);
	block.page_bytes = page_for(type, bytes);
	result = block_new(block, bytes, NULL, &address);
	/* Huge pages that were only preferred give way to small ones. */
	if (result && block.page_bytes > page_for(type, 0)) {
		block.page_bytes = SMALL_PAGE;
		result = block_new(block, bytes, NULL, &address);
	}
	TRY(result);
	memory_fill(address, GARBAGE, MIN_OF(bytes, GARBAGE_BYTES));
	*pointer = (void *)address;
	return 0;
}

rtError_t sim_rtMemAllocManaged(void **pointer, uint64_t bytes, uint32_t flag, uint16_t module)
{
	struct block *block;
	int result;

	(void)module;
	REQUIRE(pointer && bytes);
	if (flag != ACL_RT_MEM_ATTACH_GLOBAL)
		return not_modelled("managed memory other than the unified kind");
	REQUIRE_FEATURE(HAS_MANAGED_MEMORY);
	REQUIRE_MEMORY(bytes <= settings.memory_bytes);
	TRY(malloc_device(pointer, ROUND_UP(bytes, HUGE_PAGE), RT_MEMORY_POLICY_HUGE_PAGE_ONLY));
	block = block_at((uintptr_t)*pointer);
	result = block_show_host(block);
	if (result)
		block_free(block);
	return result;
}

static int malloc_host(void **pointer, uint64_t bytes)
{
	struct device *device;
	char *start;

	REQUIRE(pointer && bytes);
	TRY(current_device(&device));
	start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE_MEMORY(start != MAP_FAILED);
	memset(start, (uint8_t)GARBAGE, MIN_OF(bytes, GARBAGE_BYTES));
	TRY(block_add((struct block){ .range = { (uintptr_t)start, (uintptr_t)start + bytes },
				      .kind = BLOCK_PINNED,
				      .page_bytes = SMALL_PAGE }));
	*pointer = start;
	return 0;
}

/* At once, whatever is pending on the streams. */
static int free_at(const void *pointer, enum block_kind kind)
{
	struct block *block = block_at((uintptr_t)pointer);

	REQUIRE(block && block->kind == kind && block->range.start == (uintptr_t)pointer);
	block_free(block);
	return 0;
}

static int synchronize_and_free(const void *pointer, enum block_kind kind)
{
	REQUIRE(pointer);
	TRY(sim_rtDeviceSynchronize());
	return free_at(pointer, kind);
}

rtError_t sim_rtMemGetInfo(size_t *available, size_t *total)
{
	struct device *device;

	REQUIRE(available && total);
	TRY(current_device(&device));
	*total = settings.memory_bytes;
	*available = settings.memory_bytes - device->memory_used;
	return 0;
}

rtError_t sim_rtMemGetAddressRange(void *pointer, void **base, size_t *bytes)
{
	const struct block *block = block_at((uintptr_t)pointer);

	REQUIRE(block && (base || bytes));
	if (base)
		*base = (void *)block->range.start;
	if (bytes)
		*bytes = block->range.end - block->range.start;
	return 0;
}

rtError_t sim_rtsPointerGetAttributes(const void *pointer, rtPtrAttributes_t *result)
{
	aclrtPtrAttributes *attributes = (aclrtPtrAttributes *)result;
	const struct block *block = block_at((uintptr_t)pointer);

	REQUIRE(pointer && attributes);
	*attributes = (aclrtPtrAttributes){ .location.type = ACL_MEM_LOCATION_TYPE_UNREGISTERED };
	if (!block)
		return 0;
	attributes->pageSize = (uint32_t)block->page_bytes;
	attributes->location.type =
		block->device ? ACL_MEM_LOCATION_TYPE_DEVICE : ACL_MEM_LOCATION_TYPE_HOST;
	if (block->kind == BLOCK_DEVICE && block->shown_to_host)
		attributes->location.type = (aclrtMemLocationType)ACL_MEM_LOCATION_TYPE_MANAGED;
	attributes->location.id = block->device ? (uint32_t)block->device->id : 0;
	return 0;
}

MODEL(rtMalloc, malloc_device(a0, a1, a2))
MODEL(rtMallocCached, malloc_device(a0, a1, a2))
MODEL(rtMemAlloc, malloc_device(a0, a1, memory_type_for(a2)))
MODEL(rtsMalloc, malloc_device(a0, a1, memory_type_for(a2)))
MODEL(rtDvppMalloc, malloc_device(a0, a1, 0))
MODEL(rtDvppMallocWithFlag, malloc_device(a0, a1, a2))
MODEL(rtMallocHost, malloc_host(a0, a1))
MODEL(rtsMallocHost, malloc_host(a0, a1))
MODEL(rtFree, free_at(a0, BLOCK_DEVICE))
SAME_MODEL(rtsFree, rtFree)
SAME_MODEL(rtMemFreeManaged, rtFree)
SAME_MODEL(rtDvppFree, rtFree)
MODEL(rtFreeHost, free_at(a0, BLOCK_PINNED))
SAME_MODEL(rtsFreeHost, rtFreeHost)
MODEL(rtFreeWithDevSync, synchronize_and_free(a0, BLOCK_DEVICE))
MODEL(rtFreeHostWithDevSync, synchronize_and_free(a0, BLOCK_PINNED))
MODEL(rtUnmapMem, free_at(a0, BLOCK_MAPPING))
SAME_MODEL(rtsMemUnmap, rtUnmapMem)
MODEL(rtMemGetInfoEx, sim_rtMemGetInfo(a1, a2))
MODEL(rtsMemGetInfo, sim_rtMemGetInfo(a1, a2))
