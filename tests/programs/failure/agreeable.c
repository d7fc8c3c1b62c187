/* An HCCL that accepts every call and does next to nothing. A handle is its rank and size, as
 * digits. */
#include <hccl/hccl.h>
#include <stdio.h>

#include "fixture.h"

#define HANDLE(rank, size) ((HcclComm)(uintptr_t)(100 * (size) + (rank)))

HcclResult HcclGetRankId(HcclComm handle, uint32_t *rank)
{
	*rank = (uintptr_t)handle % 100;
	return HCCL_SUCCESS;
}

HcclResult HcclGetRankSize(HcclComm handle, uint32_t *size)
{
	*size = (uint32_t)((uintptr_t)handle / 100);
	return HCCL_SUCCESS;
}

HcclResult HcclGetCommName(HcclComm handle, char *name)
{
	return snprintf(name, COMM_NAME_MAX_LENGTH, "group_%zu", (size_t)handle / 100) < 0;
}

HcclResult HcclCommInitClusterInfo(const char *table, uint32_t rank, HcclComm *made)
{
	*made = HANDLE(rank, 4);
	return table ? HCCL_SUCCESS : HCCL_E_PTR;
}

HcclResult HcclCommInitAll(uint32_t count, int32_t *devices, HcclComm *made)
{
	for (uint32_t rank = 0; rank < count; rank++)
		made[rank] = HANDLE(devices[rank], count);
	return HCCL_SUCCESS;
}

HcclResult HcclCreateSubCommConfig(HcclComm *parent, uint32_t size, uint32_t *members,
				   uint64_t number, uint32_t rank, HcclCommConfig *config,
				   HcclComm *made)
{
	(void)parent, (void)members, (void)number, (void)config;
	*made = HANDLE(rank, size);
	return HCCL_SUCCESS;
}

/* Submits the FFTS+ task that its caller has put in the place of the buffer. */
HcclResult HcclBroadcast(void *work, uint64_t count, HcclDataType type, uint32_t root,
			 HcclComm handle, aclrtStream stream)
{
	(void)count, (void)type, (void)root, (void)handle;
	return work && rtFftsPlusTaskLaunch(work, stream) ? HCCL_E_RUNTIME : HCCL_SUCCESS;
}

/* What the others are given does not matter, and extra arguments do no harm. */
static HcclResult agree(void)
{
	return HCCL_SUCCESS;
}

#define AGREES(name) __asm__(".globl " #name "\n.set " #name ", agree");

HcclResult (*const agreement)(void) = agree;

AGREES(HcclAllGather)
AGREES(HcclAllGatherV)
AGREES(HcclAllReduce)
AGREES(HcclAlltoAll)
AGREES(HcclAlltoAllV)
AGREES(HcclAlltoAllVC)
AGREES(HcclBarrier)
AGREES(HcclBatchSendRecv)
AGREES(HcclCommDestroy)
AGREES(HcclRecv)
AGREES(HcclReduce)
AGREES(HcclReduceScatter)
AGREES(HcclReduceScatterV)
AGREES(HcclScatter)
AGREES(HcclSend)
