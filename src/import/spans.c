#include "import/spans.h"

#include <stdlib.h>

struct sequence {
	struct span head; /* the earliest that has not been visited */
	uint64_t latest_first;
	VECTOR(uint8_t) rest; /* for each later span, the step in `first` and the length */
	size_t taken;
};

/* Seven bits to a byte, lowest first; the eighth says that more follow. */
static void put_number(struct sequence *sequence, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*VECTOR_ADD(&sequence->rest) = (uint8_t)(number | 0x80);
	*VECTOR_ADD(&sequence->rest) = (uint8_t)number;
}

static uint64_t take_number(struct sequence *sequence)
{
	uint64_t number = 0, byte = 0x80;

	for (unsigned shift = 0; byte & 0x80; shift += 7) {
		byte = sequence->rest.items[sequence->taken++];
		number |= (byte & 0x7f) << shift;
	}
	return number;
}

void span_sorter_add(struct span_sorter *sorter, struct span span)
{
	size_t open = map_get(&sorter->open_sequences, span.stream, 0);
	struct sequence *sequence = open ? &sorter->sequences.items[open - 1] : NULL;

	if (open && span.first >= sequence->latest_first) {
		put_number(sequence, span.first - sequence->latest_first);
		put_number(sequence, span.last - span.first);
		sequence->latest_first = span.first;
		return;
	}
	*VECTOR_ADD(&sorter->sequences) =
		(struct sequence){ .head = span, .latest_first = span.first };
	map_put(&sorter->open_sequences, span.stream, 0, sorter->sequences.count);
}

static bool comes_before(const struct sequence *a, const struct sequence *b)
{
	return a->head.device != b->head.device ? a->head.device < b->head.device
						: a->head.first < b->head.first;
}

static void sift_down(struct sequence **heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct sequence *parent = heap[at];

		child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
		if (!comes_before(heap[child], parent))
			return;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

void span_sorter_drain(struct span_sorter *sorter, void (*visit)(struct span span, void *context),
		       void *context)
{
	size_t count = sorter->sequences.count;
	struct sequence **heap = allocate(count, sizeof(struct sequence *));

	for (size_t at = count; at--;) {
		heap[at] = &sorter->sequences.items[at];
		sift_down(heap, count, at);
	}
	while (count) {
		struct sequence *first = *heap;

		visit(first->head, context);
		if (first->taken < first->rest.count) {
			first->head.first += take_number(first);
			first->head.last = first->head.first + take_number(first);
		} else {
			free(first->rest.items);
			*heap = heap[--count];
		}
		sift_down(heap, count, 0);
	}
	free(heap);
	free(sorter->sequences.items);
	map_release(&sorter->open_sequences);
	*sorter = (struct span_sorter){ 0 };
}
