/* Virtual memory: addresses and physical memory taken apart, and mapped to each other. */
#include <stdlib.h>
#include <string.h>

#include "sim/rt/allocation.h"
#include "sim/rt/share.h"

#define GRANULE (UINT64_C(2) << 20)

struct physical {
	unsigned references; /* the handle and each mapping */
	struct device *device;
	uint64_t frames, bytes;
	struct share *share;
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

static bool is_imported(const struct physical *physical)
{
	return physical->share && physical->share->imported;
}

/* Memory that an importer still holds stays taken. */
void physical_drop(struct physical *physical)
{
	bool own = !is_imported(physical);

	if (--physical->references)
		return;
	if (share_drop(physical->share) && own)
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
	struct extent_in_file extent;

	REQUIRE(!handle_check(HANDLE_PHYSICAL, handle) && !offset && !flags);
	REQUIRE(bytes == physical->bytes && range.start % GRANULE == 0);
	REQUIRE(reserved && range.end <= reserved->end && is_unmapped(range));
	physical->references++;
	extent = own_frames(physical->frames, bytes);
	if (is_imported(physical))
		extent.file = physical->share->file;
	memory_map(range.start, extent, physical->device->id);
	return block_add((struct block){ range, BLOCK_MAPPING, physical->device,
					 .page_bytes = GRANULE, .physical = physical });
}

/* A mapping starts out open to its own device. */
rtError_t sim_rtMemSetAccess(void *pointer, size_t bytes, rtMemAccessDesc *list, size_t count)
{
	const aclrtMemAccessDesc *wanted = (aclrtMemAccessDesc *)list;
	struct block *block = block_at((uintptr_t)pointer);

	REQUIRE(block && block->kind == BLOCK_MAPPING && wanted && count);
	REQUIRE(block->range.start == (uintptr_t)pointer &&
		block->range.end - block->range.start == bytes);
	for (; count--; wanted++) {
		bool for_host = wanted->location.type == ACL_MEM_LOCATION_TYPE_HOST;

		REQUIRE(for_host || wanted->location.type == ACL_MEM_LOCATION_TYPE_DEVICE);
		if (wanted->flags != ACL_RT_MEM_ACCESS_FLAGS_READWRITE ||
		    (!for_host && wanted->location.id != (uint32_t)block->device->id))
			return not_modelled(
				"restricting a mapping, or opening it to another device,");
		if (for_host)
			TRY(block_show_host(block));
	}
	return 0;
}

/* Either kind of handle starts with the key. Here the other server is always this one. */
static int check_handle_type(const void *shared, rtMemSharedHandleType type)
{
	REQUIRE(shared && (type == ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT ||
			   type == ACL_MEM_SHARE_HANDLE_TYPE_FABRIC));
	REQUIRE_OR(type == ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT || chip_has(HAS_FABRIC),
		   ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	return 0;
}

static uint64_t key_in(const void *shared)
{
	uint64_t key;

	memcpy(&key, shared, sizeof(key));
	return key;
}

rtError_t sim_rtMemExportToShareableHandleV2(rtDrvMemHandle handle, rtMemSharedHandleType type,
					     uint64_t flags, void *shared)
{
	struct physical *physical = handle;

	TRY(check_handle_type(shared, type));
	REQUIRE(!handle_check(HANDLE_PHYSICAL, physical) && !physical->share &&
		flags <= ACL_RT_VMM_EXPORT_FLAG_DISABLE_PID_VALIDATION);
	TRY(share_export(EXPORT_PHYSICAL, physical->device, flags, &physical->share));
	physical->share->page->memory =
		(struct shared_frames){ physical->frames, physical->bytes, GRANULE };
	memcpy(shared, &physical->share->key, sizeof(uint64_t));
	return 0;
}

rtError_t sim_rtMemSetPidToShareableHandleV2(const void *shared, rtMemSharedHandleType type,
					     int *importers, uint32_t count)
{
	TRY(check_handle_type(shared, type));
	return share_allow(share_exported_as(key_in(shared)), importers, count);
}

rtError_t sim_rtMemImportFromShareableHandleV2(const void *shared, rtMemSharedHandleType type,
					       uint64_t flags, int32_t id, rtDrvMemHandle *handle)
{
	struct physical *physical;
	struct share *share;

	TRY(check_handle_type(shared, type));
	REQUIRE(handle && !flags);
	TRY(check_device_id(id));
	REQUIRE_OR(devices[id].contexts, ACL_ERROR_RT_CONTEXT_NULL);
	TRY(share_import(EXPORT_PHYSICAL, key_in(shared), &share));
	physical = *handle = handle_new(HANDLE_PHYSICAL, sizeof(*physical));
	if (!physical) {
		share_drop(share);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	*physical = (struct physical){ 1, &devices[id], share->page->memory.offset,
				       share->page->memory.bytes, share };
	if (share->page->device != id)
		memory_set_peer(id, share->page->device, true);
	return 0;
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
MODEL(rtMemExportToShareableHandle,
      sim_rtMemExportToShareableHandleV2(a0, ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT, a2, a3))
MODEL(rtMemSetPidToShareableHandle,
      sim_rtMemSetPidToShareableHandleV2(&a0, ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT, a1, a2))
MODEL(rtMemImportFromShareableHandle,
      sim_rtMemImportFromShareableHandleV2(&a0, ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT, 0, a1, a2))
SAME_MODEL(rtsMemExportToShareableHandle, rtMemExportToShareableHandle)
SAME_MODEL(rtsMemSetPidToShareableHandle, rtMemSetPidToShareableHandle)
SAME_MODEL(rtsMemImportFromShareableHandle, rtMemImportFromShareableHandle)
