#include "rpc/mailbox.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "cann/calls.h"
#include "object/naming.h"

#define BYTES(words) ((size_t)(words) * sizeof(uint64_t))

/* Old kernels register only memory that the runtime has pinned, and all only whole pages. */
static int open_on_host(struct mailbox *mailbox, const struct chip *chip, int32_t device)
{
	size_t page = (size_t)getpagesize(), bytes = ROUND_UP(BYTES(NPU_RPC_MAILBOX), page);
	int error;

	if (!chip->maps_host_memory || cann_cores_cannot_map(device))
		return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
	error = cann_allocate_host(&mailbox->allocation, bytes + page);
	if (error)
		return error;
	mailbox->place = MAILBOX_HOST;
	mailbox->words = (uint64_t *)ROUND_UP((uintptr_t)mailbox->allocation, page);
	memset(mailbox->words, 0, bytes);
	error = cann_map_host(mailbox->words, bytes, (void **)&mailbox->address);
	if (error)
		cann_free_host(mailbox->allocation);
	return error;
}

static int put(const struct mailbox *mailbox, const uint64_t *from, size_t words)
{
	return mailbox->place == MAILBOX_HOST
		       ? 0
		       : cann_copy(mailbox->address + (from - mailbox->words), from, BYTES(words),
				   ACL_MEMCPY_HOST_TO_DEVICE);
}

static int get(const struct mailbox *mailbox, uint64_t *to, size_t words)
{
	return mailbox->place == MAILBOX_HOST
		       ? 0
		       : cann_copy(to, mailbox->address + (to - mailbox->words), BYTES(words),
				   ACL_MEMCPY_DEVICE_TO_HOST);
}

static int open_on_device(struct mailbox *mailbox)
{
	int error = cann_allocate((void **)&mailbox->address, BYTES(NPU_RPC_MAILBOX));

	if (error)
		return error;
	mailbox->place = MAILBOX_DEVICE;
	mailbox->words = aligned_alloc(BYTES(NPU_RPC_LINE), BYTES(NPU_RPC_MAILBOX));
	mailbox->allocation = mailbox->words;
	error = mailbox->words ? put(mailbox, memset(mailbox->words, 0, BYTES(NPU_RPC_MAILBOX)),
				     NPU_RPC_MAILBOX)
			       : ACL_ERROR_RT_MEMORY_ALLOCATION;
	if (error)
		mailbox_close(mailbox);
	return error;
}

int mailbox_open(struct mailbox *mailbox, const struct chip *chip, int32_t device,
		 enum mailbox_place wanted)
{
	int error = 0;

	if (wanted != MAILBOX_DEVICE)
		error = open_on_host(mailbox, chip, device);
	if (wanted == MAILBOX_DEVICE || (wanted == MAILBOX_AUTO && error))
		error = open_on_device(mailbox);
	return error;
}

void mailbox_close(struct mailbox *mailbox)
{
	if (mailbox->place == MAILBOX_DEVICE) {
		cann_free(mailbox->address);
		free(mailbox->allocation);
	} else if (!cann_unmap_host(mailbox->words)) {
		cann_free_host(mailbox->allocation);
	}
}

int mailbox_fetch_flags(const struct mailbox *mailbox)
{
	return get(mailbox, mailbox->words, NPU_RPC_FLAGS);
}

int mailbox_fetch_slot(const struct mailbox *mailbox, const struct npu_rpc_port *port)
{
	return get(mailbox, port->head, NPU_RPC_SLOT);
}

/* Two copies, since the bytes of one may arrive in any order. */
int mailbox_publish(const struct mailbox *mailbox, const struct npu_rpc_port *port,
		    bool with_packet)
{
	int error = with_packet ? put(mailbox, port->head, NPU_RPC_SLOT) : 0;

	return error ? error : put(mailbox, port->own, NPU_RPC_LINE);
}

int link_locate(void *binary, uint64_t offset, uint64_t **link)
{
	_Alignas(BYTES(NPU_RPC_LINE)) uint64_t line[NPU_RPC_LINE];
	int error = cann_find_global(binary, RPC_LINK_SYMBOL, offset, (void **)link);

	if (!error)
		error = cann_copy(line, *link, sizeof(line), ACL_MEMCPY_DEVICE_TO_HOST);
	/* Another version's object, or not the link at all: a write could land in code. */
	if (!error && line[NPU_LINK_MAGIC] != NPU_RPC_MAGIC)
		return ACL_ERROR_RT_SYMBOL_NOT_FOUND;
	return error;
}

int link_write(uint64_t *link, const struct mailbox *mailbox, uint64_t id, uint64_t patience_ns)
{
	_Alignas(BYTES(NPU_RPC_LINE)) uint64_t line[NPU_RPC_LINE] = {
		[NPU_LINK_MAGIC] = NPU_RPC_MAGIC,
		[NPU_LINK_MAILBOX] = mailbox ? (uintptr_t)mailbox->address : 0,
		[NPU_LINK_ID] = id,
		[NPU_LINK_PATIENCE_NS] = patience_ns,
	};

	return cann_copy(link, line, sizeof(line), ACL_MEMCPY_HOST_TO_DEVICE);
}
