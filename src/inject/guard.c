#include "inject/guard.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "cann/calls.h"
#include "cann/real.h"

enum {
	STEP_BYTES = 1 << 20,
	RESULT_BYTES = GUARD_MOST_SPANS * sizeof(struct guard_damage),
	NO_TICKET = 0xff, /* every byte of the results, until the kernel has run */
};

_Static_assert(sizeof(struct guard_damage) == GUARD_LINE,
	       "each block stores into lines of its own");

static uint8_t byte_at(const struct guard_span *span, uintptr_t address)
{
	if (span->earlier)
		return span->earlier[address - span->start];
	return (uint8_t)(span->pattern >> address % 2 * 8);
}

static uintptr_t paint_start(const struct guard_span *span)
{
	return span->start + span->kept;
}

static void spell_paint(const struct guard_span *span, uint8_t *bytes, size_t count)
{
	for (size_t at = 0; at < count; at++)
		bytes[at] = byte_at(span, paint_start(span) + at);
}

/* Adds to the damage what `bytes`, which were read from `address`, show. */
static void compare(const struct guard_span *span, uintptr_t address, const uint8_t *bytes,
		    size_t count, struct guard_damage *damage)
{
	/* A run that repeats its first two bytes is told from the rest at memcmp's speed. */
	if (!span->earlier && count > 2 && bytes[0] == byte_at(span, address) &&
	    bytes[1] == byte_at(span, address + 1) && !memcmp(bytes, bytes + 2, count - 2))
		return;
	for (size_t at = 0; at < count; at++) {
		if (bytes[at] == byte_at(span, address + at))
			continue;
		if (!damage->end) {
			damage->first = address + at;
			memcpy(damage->sample, bytes + at,
			       MIN_OF(count - at, sizeof(damage->sample)));
		}
		damage->end = address + at + 1;
	}
}

int guard_paint(const struct guard_span *span)
{
	size_t count = span->end - paint_start(span);
	uint8_t *bytes;
	int error;

	if (byte_at(span, 0) == byte_at(span, 1))
		return cann_fill((void *)paint_start(span), byte_at(span, 0), count);
	bytes = malloc(count);
	if (!bytes)
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	spell_paint(span, bytes, count);
	error = cann_copy((void *)paint_start(span), bytes, count, ACL_MEMCPY_HOST_TO_DEVICE);
	free(bytes);
	return error;
}

int guard_read(const struct guard_span *span, struct guard_damage *damage)
{
	uint8_t *bytes = malloc(MIN_OF(span->end - span->start, (size_t)STEP_BYTES));
	int error = bytes ? 0 : ACL_ERROR_RT_MEMORY_ALLOCATION;

	*damage = (struct guard_damage){ 0 };
	for (uintptr_t at = span->start; !error && at < span->end; at += STEP_BYTES) {
		size_t count = MIN_OF(span->end - at, (size_t)STEP_BYTES);

		error = cann_copy(bytes, (void *)at, count, ACL_MEMCPY_DEVICE_TO_HOST);
		if (!error)
			compare(span, at, bytes, count, damage);
	}
	free(bytes);
	return error;
}

bool guard_reader_open(struct guard_reader *reader, const struct target *target)
{
	const struct device_kernel *kernel = device_kernel_load(target, JOB_GUARD, CLEAR_OWN);

	/* Only this way to launch can carry the spans along with the arguments. */
	*reader = (struct guard_reader){
		.kernel = kernel && kernel->launch_api == API_aclrtLaunchKernelWithHostArgs ? kernel
											    : NULL,
		.cores = MAX_OF(target->chip.cube_cores, 1U),
	};
	if (cann_allocate(&reader->results, RESULT_BYTES))
		reader->results = NULL;
	else if (cann_fill(reader->results, NO_TICKET, RESULT_BYTES))
		guard_reader_close(reader);
	return reader->results;
}

void guard_reader_close(struct guard_reader *reader)
{
	if (reader->results)
		cann_free(reader->results);
	reader->results = NULL;
}

/* The kernel mends all but a line that it would share with the program's data. */
static size_t bytes_to_repaint(const struct guard_reader *reader, const struct guard_span *span,
			       bool repaints)
{
	uintptr_t end = reader->kernel ? ROUND_UP(span->start, GUARD_LINE) : span->end;

	return repaints && !span->earlier && end > paint_start(span) ? end - paint_start(span) : 0;
}

static size_t bytes_to_fetch(const struct guard_reader *reader, const struct guard_span *span)
{
	return guard_uses_kernel(reader, span) ? GUARD_LINE
					       : ROUND_UP(span->end - span->start, GUARD_LINE);
}

size_t guard_room(const struct guard_reader *reader, const struct guard_span *span, bool repaints)
{
	return bytes_to_fetch(reader, span) +
	       ROUND_UP(bytes_to_repaint(reader, span, repaints), GUARD_LINE);
}

unsigned guard_tasks(const struct guard_reader *reader, const struct guard_span *span,
		     bool repaints)
{
	return !guard_uses_kernel(reader, span) + (bytes_to_repaint(reader, span, repaints) > 0);
}

/*
 * The room starts with the lines that the last task brings: the kernel's results, or else one that
 * only says that the copies before it are done. Then come those copies, and then the paint.
 */
static size_t lines_of(const struct guard_reader *reader, const struct guard_reading *reading)
{
	return guard_uses_kernel(reader, reading->spans) ? reading->count : 1;
}

static int queue_kernel(const struct guard_reader *reader, const struct guard_reading *reading,
			aclrtStream stream)
{
	enum {
		FIXED_WORDS = 4
	};
	uint64_t words[FIXED_WORDS + 2 * GUARD_MOST_SPANS] = { (uintptr_t)reader->results, 0,
							       reading->count, reading->ticket };
	aclrtPlaceHolderInfo table = { sizeof(words[0]), FIXED_WORDS * sizeof(words[0]) };
	uint64_t *next = words + FIXED_WORDS;

	for (const struct guard_span *span = reading->spans; span < reading->spans + reading->count;
	     span++) {
		*next++ = span->start;
		*next++ = (span->end - span->start) << 24 | (uint64_t)span->kept << 16 |
			  span->pattern;
	}
	return REAL(aclrtLaunchKernelWithHostArgs)(
		reader->kernel->function, guard_blocks(reader, reading), stream, NULL, words,
		(size_t)(next - words) * sizeof(words[0]), &table, 1);
}

int guard_queue(const struct guard_reader *reader, const struct guard_reading *reading,
		aclrtStream stream)
{
	const struct guard_span *spans = reading->spans, *end = spans + reading->count;
	size_t line_bytes = lines_of(reader, reading) * GUARD_LINE;
	uint8_t *next = reading->room + line_bytes;
	bool by_kernel = guard_uses_kernel(reader, spans);
	int error = by_kernel ? queue_kernel(reader, reading, stream) : 0;

	memset(reading->room, 0, line_bytes);
	for (const struct guard_span *span = spans; !error && !by_kernel && span < end; span++) {
		error = cann_queue_transfer(next, (void *)span->start, span->end - span->start,
					    ACL_MEMCPY_DEVICE_TO_HOST, stream);
		next += bytes_to_fetch(reader, span);
	}
	for (const struct guard_span *span = spans; !error && span < end; span++) {
		size_t bytes = bytes_to_repaint(reader, span, reading->repaints);

		spell_paint(span, next, bytes);
		if (bytes)
			error = cann_queue_transfer((void *)paint_start(span), next, bytes,
						    ACL_MEMCPY_HOST_TO_DEVICE, stream);
		next += ROUND_UP(bytes, GUARD_LINE);
	}
	return error
		       ?: cann_queue_transfer(reading->room, reader->results, line_bytes,
					      ACL_MEMCPY_DEVICE_TO_HOST, stream);
}

/* Each line is asked, since a transfer need not deliver them in order. */
bool guard_has_arrived(const struct guard_reader *reader, const struct guard_reading *reading)
{
	const struct guard_damage *lines = (const struct guard_damage *)reading->room;

	for (size_t at = lines_of(reader, reading); at--;)
		if (!__atomic_load_n(&lines[at].ticket, __ATOMIC_ACQUIRE))
			return false;
	return true;
}

bool guard_collect(const struct guard_reader *reader, const struct guard_reading *reading,
		   struct guard_damage *damages)
{
	bool by_kernel = guard_uses_kernel(reader, reading->spans);
	const uint8_t *next = reading->room + (by_kernel ? 0 : GUARD_LINE);

	for (size_t at = 0; at < reading->count; at++) {
		const struct guard_span *span = &reading->spans[at];

		damages[at] = (struct guard_damage){ .ticket = reading->ticket };
		if (by_kernel)
			memcpy(&damages[at], next, sizeof(damages[at]));
		else
			compare(span, span->start, next, span->end - span->start, &damages[at]);
		if (span->earlier)
			memcpy(span->earlier, next, span->end - span->start);
		if (damages[at].ticket != reading->ticket)
			return false;
		next += bytes_to_fetch(reader, span);
	}
	return true;
}
