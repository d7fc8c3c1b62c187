/*
 * Times inside a graph, where events record nothing. A ring in device memory has a row for each
 * replay and a column for each stamp; the first stamp of a row advances it. A cell holds its
 * replay's number beside its times, so a reader can tell one that is unwritten or overwritten.
 *
 * Cores write whole cache lines, so the stamps of one ring must all be on one stream.
 */
#ifndef NPUINJECT_INJECT_STAMP_H
#define NPUINJECT_INJECT_STAMP_H

#include "inject/device_kernel.h"

enum {
	STAMP_DEEPEST_RING = 1 << 15
};

struct stamp_ring {
	uint64_t *memory;
	uint32_t width;
	uint32_t depth;
	uint32_t used; /* columns */
};

/* The latest replay to have reached the ring, from 1, and the counter at that moment. */
struct stamp_head {
	uint64_t replay;
	uint64_t ticks;
};

/* These return the runtime's code. Opening and reading make copies that a capture may refuse. */
int stamp_ring_open(struct stamp_ring *ring, uint32_t width, uint32_t depth);
int stamp_ring_close(struct stamp_ring *ring);

/* Takes the ring's next column. With no ring, it queues a kernel that does nothing. */
int stamp_queue(const struct device_kernel *kernel, struct stamp_ring *ring, aclrtStream stream);

int stamp_read_head(const struct stamp_ring *ring, struct stamp_head *head);

/* Reads the rows of at most `*count` replays, as far as the ring's end. */
int stamp_read_rows(const struct stamp_ring *ring, uint64_t first_replay, uint64_t *count,
		    uint64_t *cells);

bool stamp_row_is_whole(const struct stamp_ring *ring, const uint64_t *row, uint64_t replay);

/* When the stamp ended. A cell has only the counter's low bits; the others come from the head. */
uint64_t stamp_ticks(uint64_t cell, const struct stamp_head *head);

/* In ticks, from the end of one stamp to the start of another. */
uint64_t stamp_interval(uint64_t opening, uint64_t closing);

#endif
