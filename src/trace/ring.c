#include "trace/ring.h"

#include <stdlib.h>
#include <string.h>

#include "trace/reader.h"

enum {
	/* Each thread holds one, and a turn gives up one, so they should be small parts. */
	WANTED_CHUNKS = 256,
};

struct place {
	struct trace_mapping *mapping; /* the ring is one of its users */
	uint64_t last_turn;
};

static struct {
	uint64_t bytes;
	bool (*is_own_kernel)(uint32_t id);
	struct place *places;
	size_t count;
	uint64_t turns;
	struct trace_overwritten overwritten;
} ring;

/* A forked child does not have its parent's chunks, so they are not let go. */
void ring_open(const struct trace_identity *identity)
{
	free(ring.places);
	ring = (__typeof__(ring)){ .bytes = identity->ring_bytes,
				   .is_own_kernel = identity->is_own_kernel };
}

bool ring_is_open(void)
{
	return ring.bytes;
}

static void count_calls(const struct trace_mapping *mapping)
{
	const uint8_t *at = mapping->base + sizeof(struct trace_chunk);
	uint32_t programs = 0; /* the last kernel that was not ours */

	for (uint32_t head; at < mapping->base + mapping->bytes && (head = *(const uint32_t *)at);
	     at += TRACE_HEAD_BYTES(head)) {
		struct trace_event event = { .call = (const struct trace_call *)at,
					     .type = TRACE_HEAD_TYPE(head) };

		if (trace_is_launch(&event)) {
			if (event.launch->kernel != programs &&
			    ring.is_own_kernel(event.launch->kernel))
				continue;
			programs = event.launch->kernel;
			ring.overwritten.launches++;
		}
		ring.overwritten.calls += event.type == TRACE_MESSAGE ||
					  (trace_call_bytes(head) && trace_is_call(&event));
	}
}

/*
 * In this order a kill leaves the chunk whole or empty, and a reader who finds its time unchanged
 * has read the old records.
 */
static void overwrite(struct trace_mapping *mapping)
{
	struct trace_chunk *chunk = (struct trace_chunk *)mapping->base;
	struct trace_overwritten *first = (struct trace_overwritten *)(chunk + 1);

	count_calls(mapping);
	trace_publish(&first->head, 0);
	atomic_thread_fence(memory_order_seq_cst);
	chunk->opened = clock_pair_now();
	atomic_thread_fence(memory_order_seq_cst);
	memset(first, 0, mapping->bytes - sizeof(*chunk));
	*first = ring.overwritten;
	trace_publish(&first->head, TRACE_HEAD(TRACE_OVERWRITTEN, sizeof(*first), 0));
	mapping->records = (uint8_t *)(first + 1);
}

static struct place *grow(struct trace_output *file, size_t bytes)
{
	struct place *places = realloc(ring.places, (ring.count + 1) * sizeof(*places));

	if (!places)
		return NULL;
	ring.places = places;
	places[ring.count].mapping = output_add_chunk(file, bytes, TRACE_CHUNK_CALLS);
	return places[ring.count].mapping ? &places[ring.count++] : NULL;
}

struct trace_mapping *ring_turn(struct trace_output *file, const struct trace_mapping *full)
{
	uint64_t granules = MAX_OF(ring.bytes / WANTED_CHUNKS / TRACE_GRANULE, 1);
	size_t bytes = MIN_OF(granules * TRACE_GRANULE, (uint64_t)TRACE_LARGEST_CHUNK);
	struct place *next = NULL;

	/* A chunk that a thread still writes to, or that a sample will, is passed over. */
	for (size_t at = 0; at < ring.count; at++) {
		struct place *place = &ring.places[at];

		if (place->mapping == full)
			place->last_turn = ++ring.turns;
		else if (place->mapping->users == 1 &&
			 (!next || place->last_turn < next->last_turn))
			next = place;
	}
	if (next && file->bytes + bytes > ring.bytes)
		overwrite(next->mapping);
	else if (!(next = grow(file, bytes)))
		return NULL;
	next->last_turn = ++ring.turns;
	next->mapping->users++;
	return next->mapping;
}
