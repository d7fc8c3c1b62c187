/* --ring: once the file has its size, a new chunk of calls takes the place of the oldest. */
#ifndef NPUINJECT_TRACE_RING_H
#define NPUINJECT_TRACE_RING_H

#include "trace/output.h"

/* Only the writer uses these, and it sees to the locking. A size of 0 means no ring. */
void ring_open(const struct trace_identity *identity);
bool ring_is_open(void);

/* As output_add_chunk(), for a thread that is done with `full`, which may be NULL. */
struct trace_mapping *ring_turn(struct trace_output *file, const struct trace_mapping *full);

#endif
