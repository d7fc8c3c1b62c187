#include "rpc/heap.h"

#include <stdlib.h>

#include "base/macros.h"

#define LINE_BYTES UINT64_C(64)

bool heap_open(struct heap *heap, uint64_t start, uint64_t bytes)
{
	*heap = (struct heap){ .start = start,
			       .lines = (uint32_t)MIN_OF(bytes / LINE_BYTES, UINT32_MAX) };
	heap->lengths = calloc(heap->lines, sizeof(*heap->lengths));
	if (!heap->lengths)
		heap->lines = 0;
	return heap->lengths;
}

void heap_close(struct heap *heap)
{
	free(heap->lengths);
	*heap = (struct heap){ 0 };
}

/* `from` must not lie inside a block. */
static uint64_t take_from(struct heap *heap, uint32_t from, uint32_t lines)
{
	for (uint32_t at = from; at < heap->lines;) {
		if (heap->lengths[at]) {
			from = at += heap->lengths[at];
		} else if (++at - from == lines) {
			heap->lengths[from] = lines;
			heap->next = at;
			return heap->start + from * LINE_BYTES;
		}
	}
	return 0;
}

uint64_t heap_take(struct heap *heap, uint64_t bytes)
{
	uint32_t lines = (uint32_t)((MAX_OF(bytes, 1) - 1) / LINE_BYTES + 1);

	if (bytes > heap->lines * LINE_BYTES)
		return 0;
	return take_from(heap, heap->next, lines) ?: take_from(heap, 0, lines);
}

bool heap_give(struct heap *heap, uint64_t address)
{
	uint64_t offset = address - heap->start, line = offset / LINE_BYTES;

	if (offset % LINE_BYTES || line >= heap->lines || !heap->lengths[line])
		return false;
	heap->lengths[line] = 0;
	return true;
}
