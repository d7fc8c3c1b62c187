/* Effects of HCCL's calls. */
#ifndef NPUINJECT_HOOKS_EFFECTS_COLLECTIVE_H
#define NPUINJECT_HOOKS_EFFECTS_COLLECTIVE_H

#include "effect.h"

#define joins(handles, count_, ...)   \
	OPERATION_WITH(JOIN, joining, \
		       ((struct joining){ .made = handles, .count = count_, __VA_ARGS__ }))

#define COLLECTIVE(action_, comm, peer_, ...)                           \
	OPERATION_WITH(COLLECTIVE, collective,                          \
		       ((struct collective){ .action = TRACE_##action_, \
					     .communicator = comm,      \
					     .peer = (int32_t)(peer_),  \
					     __VA_ARGS__ }))
#define collects(comm, stream, root, ...) on(stream, COLLECTIVE(COLLECT, comm, root, __VA_ARGS__))
#define exchanges(comm, stream, peer, ...) on(stream, COLLECTIVE(EXCHANGE, comm, peer, __VA_ARGS__))
#define leaves(comm) COLLECTIVE(LEAVE, comm, NO_PEER, )

#define elements(count_, type_) .extent = EXTENT_COUNT, .count = count_, .type = type_
#define elements_per_rank(count_, type_) .extent = EXTENT_PER_RANK, .count = count_, .type = type_
#define counts_by_rank(array, type_) .extent = EXTENT_BY_RANK, .counts = array, .type = type_
#define counts_by_pair(matrix, type_) .extent = EXTENT_BY_PAIR, .counts = matrix, .type = type_
#define batch_items(array, count_) .extent = EXTENT_ITEMS, .items = array, .count = count_

#endif
