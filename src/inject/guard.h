/* Paints spans of device memory with a pattern, and finds out what has written there since. */
#ifndef NPUINJECT_INJECT_GUARD_H
#define NPUINJECT_INJECT_GUARD_H

#include "inject/device_kernel.h"

enum {
	GUARD_LINE = 64, /* of a core's cache */
	GUARD_MOST_SPANS = 128,
	GUARD_SAMPLE_BYTES = 16,
};

/* One with a pattern ends where a line does. The pattern's low byte lies at even addresses. */
struct guard_span {
	uintptr_t start;
	uintptr_t end;
	uint16_t pattern;
	uint8_t kept; /* bytes at its start that are read and never painted */
	/*
	 * If set, a reading changes nothing, compares with these bytes, and leaves there what it
	 * saw.
	 */
	uint8_t *earlier;
};

/* As the kernel writes it. */
struct guard_damage {
	uint64_t first;
	uint64_t end; /* 0: there is none */
	uint8_t sample[GUARD_SAMPLE_BYTES];
	uint64_t unused[3];
	uint64_t ticket;
};

static inline bool guard_wants_paint(const struct guard_span *span,
				     const struct guard_damage *damage)
{
	return damage->end > span->start + span->kept;
}

/* These two block, but wait for no stream. They return the runtime's code. */
int guard_paint(const struct guard_span *span);
int guard_read(const struct guard_span *span, struct guard_damage *damage);

/* Reads spans in the order of one stream, with our kernel or else with copies. */
struct guard_reader {
	const struct device_kernel *kernel; /* NULL: copies */
	uint32_t cores;
	void *results; /* on the device */
};

/* A reading, from when it is queued until the host has looked at it. */
struct guard_reading {
	const struct guard_span *spans; /* all with a pattern, or none */
	size_t count;
	bool repaints; /* so that the next reading sees only what happens after this one */
	uint64_t ticket;
	uint8_t *room; /* pinned, and aligned to a line */
};

/* In the current context. Callers must exclude each other, as for device_kernel_load(). */
bool guard_reader_open(struct guard_reader *reader, const struct target *target);
void guard_reader_close(struct guard_reader *reader);

static inline bool guard_uses_kernel(const struct guard_reader *reader,
				     const struct guard_span *span)
{
	return reader->kernel && !span->earlier;
}

/* What a span adds to a reading, which itself takes a line of room and two tasks. */
size_t guard_room(const struct guard_reader *reader, const struct guard_span *span, bool repaints);
unsigned guard_tasks(const struct guard_reader *reader, const struct guard_span *span,
		     bool repaints);

static inline uint32_t guard_blocks(const struct guard_reader *reader,
				    const struct guard_reading *reading)
{
	return reading->count < reader->cores ? (uint32_t)reading->count : reader->cores;
}

/* None of these blocks. If queueing fails, the device may still be using the room. */
int guard_queue(const struct guard_reader *reader, const struct guard_reading *reading,
		aclrtStream stream);
bool guard_has_arrived(const struct guard_reader *reader, const struct guard_reading *reading);

/* Fills in one for each span. False when the kernel did not run. */
bool guard_collect(const struct guard_reader *reader, const struct guard_reading *reading,
		   struct guard_damage *damages);

#endif
