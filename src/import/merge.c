#include "import/merge.h"

#include <stdlib.h>

#include "import/memory.h"

/* A place in one chunk, whose calls are in order among themselves. */
struct strand {
	uint64_t ended; /* a record with no time keeps that of the one before it */
	size_t chunk;
	struct place {
		struct trace_scan scan;
		struct trace_event event;
		uint32_t case_name;
		uint32_t range;
		uint32_t window;
	} * place; /* NULL until the chunk's turn comes */
};

static void enter(struct strand *strand)
{
	strand->place = allocate(1, sizeof(*strand->place));
	if (!trace_scan_open(&strand->place->scan, TRACE_CHUNK_CALLS))
		allocated(NULL);
	strand->place->scan.next_chunk = strand->chunk;
}

static void leave(struct strand *strand)
{
	if (strand->place)
		trace_scan_close(&strand->place->scan);
	free(strand->place);
	strand->place = NULL;
}

static void restore_scope(struct trace_reader *reader, const struct place *place)
{
	reader->tid = place->event.tid;
	reader->case_name = place->case_name;
	reader->range = place->range;
	reader->window = place->window;
}

/* Other details follow the call that they are about. */
static bool has_own_time(const struct trace_event *event)
{
	return trace_is_call(event) || event->type == TRACE_REPLAY || event->type == TRACE_STAMPS;
}

/* Borrows the reader for one record. */
static bool advance(struct trace_reader *reader, struct strand *strand)
{
	struct place *place = strand->place;
	struct trace_scan own_scan = reader->calls;
	size_t all_chunks = reader->call_chunks;
	bool more;

	reader->calls = place->scan;
	reader->call_chunks = strand->chunk + 1;
	restore_scope(reader, place);
	more = trace_next_call(reader, &place->event);
	place->scan = reader->calls;
	place->case_name = reader->case_name;
	place->range = reader->range;
	place->window = reader->window;
	reader->calls = own_scan;
	reader->call_chunks = all_chunks;
	if (more && has_own_time(&place->event))
		strand->ended = place->event.call->start + place->event.ticks;
	return more;
}

static int compare_strands(const void *left, const void *right)
{
	const struct strand *a = left, *b = right;

	return a->ended != b->ended ? ORDER_OF(a->ended, b->ended) : ORDER_OF(a->chunk, b->chunk);
}

void merge_open(struct merge *merge, struct trace_reader *reader)
{
	uint64_t ended = 0;

	*merge = (struct merge){ .reader = reader,
				 .heap = allocate(reader->call_chunks, sizeof(struct strand)) };
	for (size_t chunk = 0; chunk < reader->call_chunks; chunk++) {
		struct strand strand = { .ended = ended, .chunk = chunk };

		if (reader->file.chunks[chunk].kind != TRACE_CHUNK_CALLS)
			continue;
		enter(&strand);
		while (advance(reader, &strand) && !has_own_time(&strand.place->event))
			;
		leave(&strand);
		ended = strand.ended;
		merge->heap[merge->count++] = strand;
	}
	sort_items(merge->heap, merge->count, sizeof(struct strand), compare_strands);
	trace_reader_rewind(reader);
}

static void sift_down(struct strand *heap, size_t count)
{
	for (size_t at = 0, child; (child = 2 * at + 1) < count; at = child) {
		struct strand parent = heap[at];

		child += child + 1 < count && compare_strands(&heap[child + 1], &heap[child]) < 0;
		if (compare_strands(&parent, &heap[child]) < 0)
			return;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

bool merge_next(struct merge *merge, struct trace_event *event)
{
	struct strand *first = merge->heap;

	while (merge->count && (merge->first_is_spent || !first->place)) {
		merge->first_is_spent = false;
		if (!first->place)
			enter(first);
		if (!advance(merge->reader, first)) {
			leave(first);
			*first = merge->heap[--merge->count];
		}
		sift_down(merge->heap, merge->count);
	}
	if (!merge->count)
		return false;
	// NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a strand that was left is out of the heap.
	restore_scope(merge->reader, first->place);
	*event = first->place->event;
	merge->first_is_spent = true;
	return true;
}

void merge_close(struct merge *merge)
{
	while (merge->count)
		leave(&merge->heap[--merge->count]);
	free(merge->heap);
}
