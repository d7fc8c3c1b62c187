#include "modes/check/transfers.h"

#include "base/macros.h"
#include "base/peek.h"

static bool member_at(const struct batch *batch, size_t index, struct transfer *transfer)
{
	size_t bytes;
	void *to, *from;

	if (index >= batch->count || !peek_bytes(&to, batch->to + index, sizeof(to)) ||
	    !peek_bytes(&from, batch->from + index, sizeof(from)) ||
	    !peek_bytes(&bytes, batch->sizes + index, sizeof(bytes)))
		return false;
	transfer->to = (struct side){ bytes ? (uintptr_t)to : 0, bytes, bytes, 1 };
	transfer->from = (struct side){ bytes ? (uintptr_t)from : 0, bytes, bytes, 1 };
	return true;
}

bool transfer_at(const struct memory_operation *memory, size_t index, struct transfer *transfer)
{
	uint64_t rows = memory->rows.count ?: 1, width = memory->bytes / rows;

	if (memory->batch.count)
		return member_at(&memory->batch, index, transfer);
	transfer->to = (struct side){ (uintptr_t)memory->address, width,
				      memory->rows.to_pitch ?: width, rows };
	transfer->from = (struct side){ (uintptr_t)memory->source, width,
					memory->rows.from_pitch ?: width, rows };
	return !index && width && (memory->action == TRACE_COPY || memory->action == TRACE_FILL);
}

uintptr_t side_end(const struct side *side)
{
	__uint128_t end = (__uint128_t)(side->rows - 1) * side->pitch + side->width + side->start;

	return (uintptr_t)MIN_OF(end, (__uint128_t)UINTPTR_MAX);
}
