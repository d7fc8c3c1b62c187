/* What HCCL's calls do. Their pointers may be wild until HCCL has accepted the call. */
#ifndef NPUINJECT_CORE_COLLECTIVE_OPERATION_H
#define NPUINJECT_CORE_COLLECTIVE_OPERATION_H

#include "cann/abi.h"
#include "trace/format.h"

/* With neither a root nor a parent, only HCCL can tell afterwards what was joined. */
struct joining {
	const HcclComm *made;
	uint32_t count;
	uint32_t rank;
	uint32_t size;
	const HcclRootInfo *root;
	const HcclComm *parent;
	const uint32_t *members; /* their ranks in the parent */
	uint64_t number;	 /* among the parent's children */
};

/* How many elements a collective is about. */
enum extent {
	EXTENT_COUNT,
	EXTENT_PER_RANK, /* `count` for each rank */
	EXTENT_BY_RANK,	 /* `counts` has one for each rank */
	EXTENT_BY_PAIR,	 /* `counts` has such a row for each rank */
	EXTENT_ITEMS,	 /* there are `count` items */
};

struct collective {
	enum trace_collective_action action;
	int32_t peer;
	HcclComm communicator;
	enum extent extent;
	HcclDataType type;
	uint64_t count;
	const uint64_t *counts;
	const HcclSendRecvItem *items;
};

#endif
