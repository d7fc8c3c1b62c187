/*
 * Sorts millions of spans of device time in a few bytes each. Those of one stream come nearly in
 * order, so they are kept as ascending sequences of differences, which are merged on the way out.
 */
#ifndef NPUINJECT_IMPORT_SPANS_H
#define NPUINJECT_IMPORT_SPANS_H

#include "base/map.h"
#include "import/memory.h"

/* Both ends are included. */
struct span {
	uint64_t first;
	uint64_t last;
	int32_t device;
	uint32_t stream; /* never 0 */
};

/* A zeroed one is empty. */
struct span_sorter {
	VECTOR(struct sequence) sequences;
	struct map open_sequences; /* by stream: an index, plus 1 */
};

void span_sorter_add(struct span_sorter *sorter, struct span span);

/* Visits the spans by device, then by `first`, and leaves the sorter empty. */
void span_sorter_drain(struct span_sorter *sorter, void (*visit)(struct span span, void *context),
		       void *context);

#endif
