/* The pieces of a copy or a fill: one, or one for each member of a batch. */
#ifndef NPUINJECT_MODES_CHECK_TRANSFERS_H
#define NPUINJECT_MODES_CHECK_TRANSFERS_H

#include "core/operation.h"

/* Rows of `width` bytes. There is only one unless the copy has two dimensions. */
struct side {
	uintptr_t start; /* 0: there is no such side, or we cannot know it */
	uint64_t width;
	uint64_t pitch;
	uint64_t rows;
};

struct transfer {
	struct side to;
	struct side from;
};

/* False past the last, and for any other memory operation. Safe before the call is accepted. */
bool transfer_at(const struct memory_operation *memory, size_t index, struct transfer *transfer);

/* After the last byte of the last row, or UINTPTR_MAX if that lies past every address. */
uintptr_t side_end(const struct side *side);

#endif
