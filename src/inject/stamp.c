#include "inject/stamp.h"

#include <stdlib.h>

#include "base/macros.h"
#include "cann/calls.h"

/* As in kernels/stamp.c. */
enum {
	HEADER_WORDS = 8,
	CLOCK_BITS = 36,
	LAG_BITS = 12,
};

#define LOW(bits) ((UINT64_C(1) << (bits)) - 1)

int stamp_ring_open(struct stamp_ring *ring, uint32_t width, uint32_t depth)
{
	size_t bytes = (HEADER_WORDS + (size_t)width * depth) * sizeof(*ring->memory);
	void *zeros = calloc(1, bytes), *memory = NULL;
	int error = zeros ? cann_allocate(&memory, bytes) : ACL_ERROR_RT_MEMORY_ALLOCATION;

	if (!error && (error = cann_copy(memory, zeros, bytes, ACL_MEMCPY_HOST_TO_DEVICE)))
		cann_free(memory);
	free(zeros);
	*ring = (struct stamp_ring){ error ? NULL : memory, width, depth, 0 };
	return error;
}

int stamp_ring_close(struct stamp_ring *ring)
{
	return cann_free(ring->memory);
}

int stamp_queue(const struct device_kernel *kernel, struct stamp_ring *ring, aclrtStream stream)
{
	const struct stamp_ring given = ring ? *ring : (struct stamp_ring){ 0 };
	uint64_t arguments[] = { (uintptr_t)given.memory, given.used, given.width, given.depth };
	int error = device_kernel_launch(kernel, 1, stream, arguments, sizeof(arguments));

	if (ring && !error)
		ring->used++;
	return error;
}

int stamp_read_head(const struct stamp_ring *ring, struct stamp_head *head)
{
	return cann_copy(head, ring->memory, sizeof(*head), ACL_MEMCPY_DEVICE_TO_HOST);
}

int stamp_read_rows(const struct stamp_ring *ring, uint64_t first_replay, uint64_t *count,
		    uint64_t *cells)
{
	uint64_t row = first_replay % ring->depth;

	*count = MIN_OF(*count, ring->depth - row);
	return cann_copy(cells, ring->memory + HEADER_WORDS + row * ring->width,
			 *count * ring->width * sizeof(*cells), ACL_MEMCPY_DEVICE_TO_HOST);
}

bool stamp_row_is_whole(const struct stamp_ring *ring, const uint64_t *row, uint64_t replay)
{
	for (uint32_t column = 0; column < ring->used; column++)
		if (row[column] >> (CLOCK_BITS + LAG_BITS) != (uint16_t)replay)
			return false;
	return true;
}

static uint64_t left_at(uint64_t cell)
{
	return cell + (cell >> CLOCK_BITS & LOW(LAG_BITS));
}

uint64_t stamp_ticks(uint64_t cell, const struct stamp_head *head)
{
	uint64_t ahead = (left_at(cell) - head->ticks) << (64 - CLOCK_BITS);

	return head->ticks + (uint64_t)((int64_t)ahead >> (64 - CLOCK_BITS));
}

uint64_t stamp_interval(uint64_t opening, uint64_t closing)
{
	return (closing - left_at(opening)) & LOW(CLOCK_BITS);
}
