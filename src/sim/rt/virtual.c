/* Virtual memory: addresses and physical memory taken apart, and mapped to each other. */
#include <stdlib.h>

#include "sim/rt/allocation.h"

#define GRANULE (UINT64_C(2) << 20)

struct physical {
	unsigned references; /* the handle and each mapping */
	struct device *device;
	uint64_t frames, bytes;
};

static struct range_set reservations;

static int reserve(void **pointer, size_t bytes, size_t alignment, const void *wanted)
{
	struct range *reservation;
	struct context *context;
	uint64_t start;

	REQUIRE(pointer && bytes && bytes < UINT64_MAX / 2 && !alignment);
	REQUIRE_OR(!wanted, ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	TRY(current_context(&context));
	bytes = ROUND_UP(bytes, GRANULE);
	start = addresses_take(ZONE_PROGRAM, bytes, GRANULE);
	REQUIRE_MEMORY(start != NO_RANGE);
	reservation = malloc(sizeof(*reservation));
	if (reservation)
		*reservation = (struct range){ start, start + bytes };
	if (!reservation || !range_set_add(&reservations, reservation)) {
		free(reservation);
		addresses_give(start, bytes);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	*pointer = (void *)start;
	return 0;
}

static bool is_unmapped(struct range range)
{
	for (uint64_t address = range.start; address < range.end; address += GRANULE)
		if (block_at(address))
			return false;
	return true;
}

rtError_t sim_rtReleaseMemAddress(void *pointer)
{
	uint64_t start = (uintptr_t)pointer;
	struct range *range = range_set_find(&reservations, start, start + 1);

	REQUIRE(range && range->start == start && is_unmapped(*range));
	range_set_remove(&reservations, range);
	addresses_give(start, range->end - start);
	free(range);
	return 0;
}

static int malloc_physical(rtDrvMemHandle *handle, size_t bytes)
{
	struct physical wanted = { .references = 1, .bytes = bytes }, *physical;

	REQUIRE(handle && bytes && bytes % GRANULE == 0);
	TRY(current_device(&wanted.device));
	TRY(device_frames_take(wanted.device, bytes, &wanted.frames));
	physical = handle_new(HANDLE_PHYSICAL, sizeof(*physical));
	if (!physical) {
		device_frames_give(wanted.device, bytes, wanted.frames);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	*physical = wanted;
	*handle = physical;
	return 0;
}

rtError_t sim_rtMallocPhysical(rtDrvMemHandle *handle, size_t bytes, rtDrvMemProp_t *properties,
			       uint64_t flags)
{
	REQUIRE(properties && !flags);
	REQUIRE_OR(properties->side == ACL_MEM_LOCATION_TYPE_DEVICE,
		   ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	TRY(check_device_id(properties->devid));
	return malloc_physical(handle, bytes);
}

void physical_drop(struct physical *physical)
{
	if (--physical->references)
		return;
	device_frames_give(physical->device, physical->bytes, physical->frames);
	free(physical);
}

rtError_t sim_rtFreePhysical(rtDrvMemHandle handle)
{
	REQUIRE(handle && !handle_check(HANDLE_PHYSICAL, handle));
	handle_remove(HANDLE_PHYSICAL, handle);
	physical_drop(handle);
	return 0;
}

rtError_t sim_rtMapMem(void *pointer, size_t bytes, size_t offset, rtDrvMemHandle handle,
		       uint64_t flags)
{
	struct range range = { (uintptr_t)pointer, (uintptr_t)pointer + bytes };
	const struct range *reserved = range_set_find(&reservations, range.start, range.start + 1);
	struct physical *physical = handle;

	REQUIRE(!handle_check(HANDLE_PHYSICAL, handle) && !offset && !flags);
	REQUIRE(bytes == physical->bytes && range.start % GRANULE == 0);
	REQUIRE(reserved && range.end <= reserved->end && is_unmapped(range));
	physical->references++;
	memory_map(range.start, own_frames(physical->frames, bytes), physical->device->id);
	return block_add((struct block){ range, BLOCK_MAPPING, physical->device,
					 .page_bytes = GRANULE, .physical = physical });
}

rtError_t sim_rtMemGetAllocationGranularity(rtDrvMemProp_t *properties,
					    rtDrvMemGranularityOptions option, size_t *granularity)
{
	REQUIRE(properties && granularity && option <= ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED);
	*granularity = GRANULE;
	return 0;
}

MODEL(rtReserveMemAddress, reserve(a0, a1, a2, a3))
MODEL(rtsMemReserveAddress, reserve(a0, a1, 0, a3))
MODEL(rtsMemFreeAddress, sim_rtReleaseMemAddress(a0 ? *a0 : NULL))
MODEL(rtsMemMallocPhysical, malloc_physical(a0, a1))
MODEL(rtsMemFreePhysical, sim_rtFreePhysical(a0 ? *a0 : NULL))
SAME_MODEL(rtsMemMap, rtMapMem)
SAME_MODEL(rtsMemGetAllocationGranularity, rtMemGetAllocationGranularity)
