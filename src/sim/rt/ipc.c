/* Device memory that others can reach: another device, or another process. */
#include <stdlib.h>

#include "sim/rt/allocation.h"
#include "sim/rt/share.h"

struct shared_memory {
	LIST_ENTRY(shared_memory) link;
	struct share *share;
	uint64_t address; /* in the block that is exported or imported */
};

static LIST_HEAD(, shared_memory) shared;

static void forget(struct shared_memory *memory)
{
	LIST_REMOVE(memory, link);
	share_drop(memory->share);
	free(memory);
}

void forget_shared(const struct block *block)
{
	for (struct shared_memory *each = LIST_FIRST(&shared), *next; each; each = next) {
		next = LIST_NEXT(each, link);
		if (each->address >= block->range.start && each->address < block->range.end)
			forget(each);
	}
}

/* A process may import what it has exported, and then closes the import first. */
static struct shared_memory *memory_named(const char *key)
{
	struct shared_memory *memory = key ? LIST_FIRST(&shared) : NULL;

	while (memory && memory->share->key != key_read(key))
		memory = LIST_NEXT(memory, link);
	return memory;
}

static int keep(struct share *share, uint64_t address)
{
	struct shared_memory *memory = malloc(sizeof(*memory));

	if (!memory) {
		share_drop(share);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	*memory = (struct shared_memory){ .share = share, address };
	LIST_INSERT_HEAD(&shared, memory, link);
	return 0;
}

rtError_t sim_rtsIpcMemGetExportKey(const void *pointer, size_t bytes, char *key, uint32_t room,
				    uint64_t flags)
{
	uint64_t address = (uintptr_t)pointer;
	const struct block *block = block_at(address);
	struct share *share;

	REQUIRE_OR(chip_has(HAS_IPC), quietly_unsupported());
	REQUIRE(bytes && key && room >= KEY_BYTES &&
		flags <= ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION);
	TRY(current_context(&(struct context *){ NULL }));
	REQUIRE(block && block->kind == BLOCK_DEVICE && bytes <= block->range.end - address);
	REQUIRE(address % block->page_bytes == 0);
	TRY(share_export(EXPORT_MEMORY, block->device, flags, &share));
	share->page->memory =
		(struct shared_frames){ memory_run(address, 1).offset, bytes, block->page_bytes };
	key_write(key, share->key);
	return keep(share, address);
}

rtError_t sim_rtsIpcMemSetImportPid(const char *key, int32_t *importers, int count)
{
	const struct shared_memory *memory = memory_named(key);

	REQUIRE(memory);
	return share_allow(memory->share, importers, count);
}

static int map_import(const struct share *share, struct device *device, bool enables_peer,
		      uint64_t *address)
{
	struct shared_frames frames = share->page->memory;
	uint64_t lead = frames.offset % DEVICE_PAGE;
	struct extent_in_file extent = { share->file, frames.offset - lead, lead + frames.bytes };
	int owner = share->page->device;

	if (enables_peer && owner != device->id)
		memory_set_peer(device->id, owner, true);
	REQUIRE_OR(owner == device->id || memory_has_peer(device->id, owner),
		   ACL_ERROR_RT_DRV_INTERNAL_ERROR);
	TRY(block_new((struct block){ .kind = BLOCK_IMPORT, device, frames.page_bytes },
		      extent.bytes, &extent, address));
	*address += lead;
	return 0;
}

rtError_t sim_rtsIpcMemImportByKey(void **pointer, const char *key, uint64_t flags)
{
	struct device *device;
	struct share *share;
	uint64_t address;
	int result;

	REQUIRE_OR(chip_has(HAS_IPC), quietly_unsupported());
	REQUIRE(pointer && key && flags <= ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS);
	TRY(current_device(&device));
	TRY(share_import(EXPORT_MEMORY, key_read(key), &share));
	result = map_import(share, device, flags, &address);
	if (result) {
		share_drop(share);
		return result;
	}
	*pointer = (void *)address;
	return keep(share, address);
}

rtError_t sim_rtIpcCloseMemory(const void *pointer)
{
	struct block *block = block_at((uintptr_t)pointer);

	REQUIRE(block && block->kind == BLOCK_IMPORT);
	block_free(block);
	return 0;
}

rtError_t sim_rtsIpcMemClose(const char *key)
{
	struct shared_memory *memory = memory_named(key);

	REQUIRE_FEATURE(HAS_IPC);
	REQUIRE(memory);
	if (memory->share->imported)
		return sim_rtIpcCloseMemory((void *)memory->address);
	forget(memory);
	return 0;
}

static int check_pair(int64_t id, int64_t peer)
{
	TRY(check_device_id(id));
	return check_device_id(peer);
}

static int set_peer(uint32_t id, uint32_t peer, bool reached)
{
	TRY(check_pair(id, peer));
	TRY(current_context(&(struct context *){ NULL }));
	memory_set_peer((int)id, (int)peer, reached);
	return 0;
}

rtError_t sim_rtDeviceCanAccessPeer(int32_t *can, uint32_t id, uint32_t peer)
{
	REQUIRE(can);
	TRY(check_pair(id, peer));
	*can = chip_has(HAS_IPC);
	return 0;
}

rtError_t sim_rtsGetP2PStatus(uint32_t id, uint32_t peer, uint32_t *status)
{
	REQUIRE(status);
	TRY(check_pair(id, peer));
	*status = any_device_was_opened() && memory_has_peer((int)id, (int)peer);
	return 0;
}

MODEL(rtEnableP2P, set_peer(a0, a1, true))
MODEL(rtDisableP2P, set_peer(a0, a1, false))
MODEL(rtIpcSetMemoryName, sim_rtsIpcMemGetExportKey(a0, a1, a2, a3, 0))
MODEL(rtIpcOpenMemory, sim_rtsIpcMemImportByKey(a0, a1, 0))
SAME_MODEL(rtSetIpcMemPid, rtsIpcMemSetImportPid)
SAME_MODEL(rtIpcDestroyMemoryName, rtsIpcMemClose)
