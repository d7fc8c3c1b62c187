/*
 * Device memory that others can reach: another device, or another process. An export is a record
 * in the exporter's memory file, and its key says where; the importer opens that file through
 * /proc.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "sim/rt/allocation.h"

enum {
	KEY_BYTES = 65,
	MAX_IMPORTERS = 64,
};

/* The fields of a key, in hexadecimal. */
enum {
	KEY_PROCESS,
	KEY_FILE,
	KEY_OFFSET,
	KEY_NONCE,
	KEY_FIELDS,
};

struct export
{
	uint64_t nonce;
	uint64_t offset, bytes, page_bytes;
	int device;
	bool open_to_all;
	uint32_t importer_count;
	int32_t importers[MAX_IMPORTERS];
};

struct share {
	LIST_ENTRY(share) link;
	char key[KEY_BYTES];
	uint64_t address; /* in the block that is exported or imported */
	uint64_t record;  /* of an export */
	int file;	  /* of an import */
};

static LIST_HEAD(, share) shares;

static void forget(struct share *share)
{
	LIST_REMOVE(share, link);
	if (share->record)
		runtime_block_free(share->record);
	else
		close(share->file);
	free(share);
}

void forget_shared(const struct block *block)
{
	/* Forgetting an export frees a block, but one that is shared by nobody. */
	for (struct share *share = LIST_FIRST(&shares), *next; share; share = next) {
		next = LIST_NEXT(share, link);
		if (share->address >= block->range.start && share->address < block->range.end)
			forget(share);
	}
}

/* A process may import what it has exported, and then closes the import first. */
static struct share *share_named(const char *key)
{
	struct share *share = LIST_FIRST(&shares);

	while (share && (!key || strcmp(share->key, key) != 0))
		share = LIST_NEXT(share, link);
	return share;
}

static int keep(struct share wanted, const char *key)
{
	struct share *share = malloc(sizeof(*share));

	REQUIRE_MEMORY(share);
	*share = wanted;
	snprintf(share->key, sizeof(share->key), "%s", key);
	LIST_INSERT_HEAD(&shares, share, link);
	return 0;
}

rtError_t sim_rtsIpcMemGetExportKey(const void *pointer, size_t bytes, char *key, uint32_t room,
				    uint64_t flags)
{
	struct share share = { .address = (uintptr_t)pointer };
	const struct block *block = block_at(share.address);
	struct export export;

	REQUIRE_OR(chip_has(HAS_IPC), quietly_unsupported());
	REQUIRE(bytes && key && room >= KEY_BYTES &&
		flags <= ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION);
	TRY(current_context(&(struct context *){ NULL }));
	REQUIRE(block && block->kind == BLOCK_DEVICE && bytes <= block->range.end - share.address);
	REQUIRE(share.address % block->page_bytes == 0);
	export = (struct export){
		.nonce = clock_ns(CLOCK_MONOTONIC),
		.offset = memory_run(share.address, 1).offset,
		.bytes = bytes,
		.page_bytes = block->page_bytes,
		.device = block->device->id,
		.open_to_all = flags,
	};
	TRY(runtime_block_new(block->device, sizeof(export), &share.record));
	memory_write(share.record, &export, sizeof(export));
	snprintf(key, room, "%x-%x-%" PRIx64 "-%" PRIx64, getpid(), device_memory.file,
		 memory_run(share.record, 1).offset, export.nonce);
	return keep(share, key);
}

rtError_t sim_rtsIpcMemSetImportPid(const char *key, int32_t *importers, int count)
{
	const struct share *share = share_named(key);
	struct export export;

	REQUIRE(share && share->record && importers && count > 0);
	REQUIRE(memory_read(&export, share->record, sizeof(export)));
	REQUIRE(export.importer_count + (uint32_t)count <= MAX_IMPORTERS);
	memcpy(export.importers + export.importer_count, importers, count * sizeof(*importers));
	export.importer_count += count;
	memory_write(share->record, &export, sizeof(export));
	return 0;
}

static bool is_allowed(const struct export *export)
{
	for (uint32_t at = 0; at < MIN_OF(export->importer_count, MAX_IMPORTERS); at++)
		if (export->importers[at] == getpid())
			return true;
	return export->open_to_all;
}

static int import(struct share *share, const uint64_t *key, uint64_t flags)
{
	struct block block = { .kind = BLOCK_IMPORT };
	struct extent_in_file extent;
	struct export export;
	uint64_t lead;

	TRY(current_device(&block.device));
	REQUIRE(pread(share->file, &export, sizeof(export), (off_t)key[KEY_OFFSET]) ==
		sizeof(export));
	REQUIRE(export.nonce == key[KEY_NONCE] && !check_device_id(export.device));
	REQUIRE_OR(is_allowed(&export), ACL_ERROR_RT_DRV_INTERNAL_ERROR);
	if (flags && export.device != block.device->id)
		memory_set_peer(block.device->id, export.device, true);
	REQUIRE_OR(export.device == block.device->id ||
			   memory_has_peer(block.device->id, export.device),
		   ACL_ERROR_RT_DRV_INTERNAL_ERROR);
	lead = export.offset % DEVICE_PAGE;
	extent = (struct extent_in_file){ share->file, export.offset - lead, lead + export.bytes };
	block.page_bytes = export.page_bytes;
	TRY(block_new(block, extent.bytes, &extent, &share->address));
	share->address += lead;
	return 0;
}

rtError_t sim_rtsIpcMemImportByKey(void **pointer, const char *key, uint64_t flags)
{
	struct share share = { 0 };
	uint64_t fields[KEY_FIELDS];
	char path[64], *rest = (char *)key;
	int result;

	REQUIRE_OR(chip_has(HAS_IPC), quietly_unsupported());
	REQUIRE(pointer && key && flags <= ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS);
	for (size_t at = 0; at < KEY_FIELDS; at++) {
		fields[at] = strtoull(rest, &rest, 16);
		REQUIRE(*rest++ == (at == KEY_NONCE ? '\0' : '-'));
	}
	snprintf(path, sizeof(path), "/proc/%" PRIu64 "/fd/%" PRIu64, fields[KEY_PROCESS],
		 fields[KEY_FILE]);
	share.file = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
	REQUIRE(share.file >= 0);
	result = import(&share, fields, flags);
	if (result) {
		close(share.file);
		return result;
	}
	*pointer = (void *)share.address;
	return keep(share, key);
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
	struct share *share = share_named(key);

	REQUIRE_FEATURE(HAS_IPC);
	REQUIRE(share);
	if (!share->record)
		return sim_rtIpcCloseMemory((void *)share->address);
	forget(share);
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
