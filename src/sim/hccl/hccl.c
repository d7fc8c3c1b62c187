/*
 * Enough of HCCL to wait for peers. Like the real one it is a client of the runtime: a collective
 * queues tasks and returns, and it is the stream that waits.
 */
#include <hccl/hccl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/macros.h"
#include "sim/hccl/meeting.h"

struct communicator {
	struct meeting *meeting;
	uint32_t rank;
	uint32_t size;
	uint64_t name;
	union element {
		int32_t whole;
		float real;
	} * staging; /* pinned */
	void *token; /* on the device, for barriers */
};

/*
 * As much of an all-reduce as fits in a seat. A graph may run it again, so it is kept, for reuse.
 */
struct piece {
	struct communicator *communicator;
	size_t count;
	HcclDataType type;
	HcclReduceOp reduction;
	struct piece *next;
};

HcclResult HcclGetRootInfo(HcclRootInfo *root)
{
	int32_t device;

	if (!root)
		return HCCL_E_PTR;
	return aclrtGetDevice(&device) ? HCCL_E_RUNTIME : meeting_convene(root);
}

static void release(struct communicator *communicator)
{
	if (communicator->staging)
		aclrtFreeHost(communicator->staging);
	if (communicator->token)
		aclrtFree(communicator->token);
	free(communicator);
}

HcclResult HcclCommInitRootInfo(uint32_t size, const HcclRootInfo *root, uint32_t rank,
				HcclComm *handle)
{
	struct communicator *made;
	HcclResult result = HCCL_E_RUNTIME;

	if (!root || !handle)
		return HCCL_E_PTR;
	made = calloc(1, sizeof(*made));
	if (!made)
		return HCCL_E_MEMORY;
	if (!aclrtMalloc(&made->token, sizeof(union element), ACL_MEM_MALLOC_NORMAL_ONLY) &&
	    !aclrtMallocHost((void **)&made->staging, SEAT_BYTES))
		result = meeting_enter(root, rank, size, &made->meeting);
	if (result) {
		release(made);
		return result;
	}
	made->rank = rank;
	made->size = size;
	made->name = hash_bytes(root, sizeof(*root));
	*handle = made;
	return HCCL_SUCCESS;
}

HcclResult HcclCommInitRootInfoConfig(uint32_t size, const HcclRootInfo *root, uint32_t rank,
				      const HcclCommConfig *config, HcclComm *handle)
{
	return config ? HcclCommInitRootInfo(size, root, rank, handle) : HCCL_E_PTR;
}

HcclResult HcclCommDestroy(HcclComm handle)
{
	struct communicator *communicator = handle;

	if (!communicator)
		return HCCL_E_PTR;
	meeting_leave(communicator->meeting);
	release(communicator);
	return HCCL_SUCCESS;
}

HcclResult HcclGetRankId(HcclComm handle, uint32_t *rank)
{
	if (!handle || !rank)
		return HCCL_E_PTR;
	*rank = ((const struct communicator *)handle)->rank;
	return HCCL_SUCCESS;
}

HcclResult HcclGetRankSize(HcclComm handle, uint32_t *size)
{
	if (!handle || !size)
		return HCCL_E_PTR;
	*size = ((const struct communicator *)handle)->size;
	return HCCL_SUCCESS;
}

HcclResult HcclGetCommName(HcclComm handle, char *name)
{
	if (!handle || !name)
		return HCCL_E_PTR;
	snprintf(name, COMM_NAME_MAX_LENGTH, "npusim_%016" PRIx64,
		 ((const struct communicator *)handle)->name);
	return HCCL_SUCCESS;
}

/* Integers wrap, as on the device. */
static union element combine(union element left, union element right, const struct piece *piece)
{
	bool real = piece->type == HCCL_DATA_TYPE_FP32;
	bool less = real ? left.real < right.real : left.whole < right.whole;
	bool sum = piece->reduction == HCCL_REDUCE_SUM;

	if (piece->reduction == HCCL_REDUCE_MAX || piece->reduction == HCCL_REDUCE_MIN)
		return less == (piece->reduction == HCCL_REDUCE_MIN) ? left : right;
	if (real)
		left.real = sum ? left.real + right.real : left.real * right.real;
	else if (sum)
		__builtin_add_overflow(left.whole, right.whole, &left.whole);
	else
		__builtin_mul_overflow(left.whole, right.whole, &left.whole);
	return left;
}

/* In order of rank, so that all get the same bits. */
static void reduce(void *argument)
{
	const struct piece *piece = argument;
	const struct communicator *communicator = piece->communicator;
	struct meeting *meeting = communicator->meeting;
	union element *result = communicator->staging;

	memcpy(meeting->seats[communicator->rank], result, piece->count * sizeof(*result));
	meeting_await_all(meeting);
	memcpy(result, meeting->seats[0], piece->count * sizeof(*result));
	for (uint32_t rank = 1; rank < communicator->size; rank++) {
		const union element *theirs = (const union element *)meeting->seats[rank];

		for (size_t at = 0; at < piece->count; at++)
			result[at] = combine(result[at], theirs[at], piece);
	}
	meeting_await_all(meeting);
}

static struct piece *piece_like(struct piece wanted)
{
	static __thread struct piece *made;
	struct piece *piece = made;

	while (piece &&
	       (piece->communicator != wanted.communicator || piece->count != wanted.count ||
		piece->type != wanted.type || piece->reduction != wanted.reduction))
		piece = piece->next;
	if (!piece && (piece = malloc(sizeof(*piece)))) {
		*piece = wanted;
		piece->next = made;
		made = piece;
	}
	return piece;
}

/* In its AI CPU mode HCCL launches a kernel for each collective. This one has no code. */
static bool launch_driver(const struct communicator *communicator, aclrtStream stream)
{
	rtKernelLaunchNames_t names = { "libccl_kernel.so", "hccl_all_reduce", "AllReduce" };
	uint64_t rank = communicator->rank;

	return !rtAicpuKernelLaunchWithFlag(
		&names, 1, &(rtArgsEx_t){ .args = &rank, .argsSize = sizeof(rank) }, NULL, stream,
		0);
}

static bool queue(const union element *from, union element *to, struct piece *piece,
		  aclrtStream stream)
{
	void *staging = piece->communicator->staging;
	size_t bytes = piece->count * sizeof(*from);

	return !aclrtMemcpyAsync(staging, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_HOST, stream) &&
	       !aclrtLaunchHostFunc(stream, reduce, piece) &&
	       !aclrtMemcpyAsync(to, bytes, staging, bytes, ACL_MEMCPY_HOST_TO_DEVICE, stream);
}

HcclResult HcclAllReduce(void *from, void *to, uint64_t count, HcclDataType type,
			 HcclReduceOp reduction, HcclComm handle, aclrtStream stream)
{
	const uint64_t most = SEAT_BYTES / sizeof(union element);

	if (!from || !to || !handle || !stream)
		return HCCL_E_PTR;
	if ((type != HCCL_DATA_TYPE_INT32 && type != HCCL_DATA_TYPE_FP32) ||
	    (uint32_t)reduction > HCCL_REDUCE_MIN)
		return HCCL_E_NOT_SUPPORT;
	if (count && !launch_driver(handle, stream))
		return HCCL_E_RUNTIME;
	for (uint64_t at = 0; at < count; at += most) {
		struct piece *piece = piece_like(
			(struct piece){ handle, MIN_OF(count - at, most), type, reduction, NULL });

		if (!piece)
			return HCCL_E_MEMORY;
		if (!queue((union element *)from + at, (union element *)to + at, piece, stream))
			return HCCL_E_RUNTIME;
	}
	return HCCL_SUCCESS;
}

HcclResult HcclBarrier(HcclComm handle, aclrtStream stream)
{
	const struct communicator *communicator = handle;

	if (!communicator)
		return HCCL_E_PTR;
	return HcclAllReduce(communicator->token, communicator->token, 1, HCCL_DATA_TYPE_INT32,
			     HCCL_REDUCE_MAX, handle, stream);
}
