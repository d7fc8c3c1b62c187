/* Which ranks a collective is waiting for, from the traces of all of them. */
#ifndef NPUINJECT_TRACE_ROLL_CALL_H
#define NPUINJECT_TRACE_ROLL_CALL_H

#include "trace/standing.h"

/* A zeroed one is empty; free() its members. */
struct roll {
	struct member *members;
	size_t count;
	bool sorted;
};

/* False when memory runs out. */
bool roll_add(struct roll *roll, struct standing *standing);

/*
 * If the process waits for ranks on this communicator, the text says for which, in a line such as
 * "rank 5 never entered AllReduce 812" and then some more; free() it. Else it is NULL. The text is
 * the same for every process that waits there.
 */
char *roll_find_absent(struct roll *roll, struct standing *waiting, uint32_t communicator);

#endif
