#include "modes/check/unwritten.h"

#include <inttypes.h>
#include <string.h>

#include "cann/calls.h"
#include "core/stacks.h"
#include "modes/check/image.h"
#include "modes/check/transfers.h"
#include "modes/footprint.h"
#include "modes/quiet.h"

/*
 * No program means these bytes. As floating-point numbers of 16 or 32 bits they are next to zero,
 * which is what fresh memory tends to hold.
 */
static const uint32_t pattern[2] = { 0x81d302b7, 0x01e9836d };

enum {
	WORD = sizeof(pattern[0]),
	SEED_WORDS = 1024,
	VECTOR_BYTES = 32,
	LINE_BYTES = 64,
};

static bool holds_pattern(uintptr_t address, const uint8_t *copy)
{
	return !memcmp(copy, &pattern[address / WORD % 2], WORD);
}

/* Data matches a single word once in 2^32, so that counts only where an off-by-one leaves it. */
void unwritten_find(struct intervals *found, struct interval memory, const uint8_t *copy)
{
	for (uintptr_t at = ROUND_UP(memory.start, WORD); at + WORD <= memory.end; at += WORD) {
		uintptr_t start = at;

		while (at + WORD <= memory.end && holds_pattern(at, copy + (at - memory.start)))
			at += WORD;
		if (at - start > WORD || at + WORD > memory.end)
			intervals_add(found, (struct interval){ start, at });
	}
}

/* The device copies what is filled already, so this takes few calls and little traffic. */
static bool fill(uint8_t *start, size_t bytes)
{
	uint32_t seed[SEED_WORDS];
	size_t done = MIN_OF(bytes, sizeof(seed));

	for (size_t at = 0; at < SEED_WORDS; at++)
		seed[at] = pattern[at % 2];
	if (cann_copy(start, seed, done, ACL_MEMCPY_HOST_TO_DEVICE))
		return false;
	for (; done < bytes; done *= 2)
		if (cann_copy(start + done, start, MIN_OF(done, bytes - done),
			      ACL_MEMCPY_DEVICE_TO_DEVICE))
			return false;
	return true;
}

static void allocated(const struct memory_operation *memory)
{
	struct block *block = block_hold((uintptr_t)memory->address);
	size_t bytes = block ? block->end - block->start : 0;

	if (!block)
		return;
	/* What gets no guards may hold data already, or be in use by earlier work. */
	if (block->device != HOST_MEMORY &&
	    (!block_has_guards(block) || bytes > LARGEST_IMAGE || any_capture_is_open() ||
	     !fill((uint8_t *)block->start, bytes)))
		tally(TALLY_UNFILLED);
	block_let_go(block);
}

static void report(const struct call *call, const struct side *from, const struct intervals *found,
		   bool all)
{
	struct deed deed = { .stream = call->stream ? call->stream->id : 0,
			     .stack = stack_capture() };
	uint64_t bytes = intervals_bytes(found), copied = from->width * from->rows;
	struct interval hull = intervals_hull(found, (struct interval){ 0, UINTPTR_MAX });
	struct finding finding;
	struct buffer buffer;

	if (!buffer_at(from->start, &buffer))
		return;
	finding = finding_in(FINDING_UNINIT, &buffer, &deed);
	finding.offset = (int64_t)(hull.start - buffer.start);
	finding.bytes = interval_bytes(hull);
	block_let_go(buffer.block);
	if (all) {
		finding_report(&finding, "%s copies memory to the host that was never written",
			       api_name(call->api));
		return;
	}
	finding.severity = session.options.strict ? SEVERITY_ERROR : SEVERITY_WARNING;
	finding.details = "This is harmless if the host ignores them.";
	finding_report(&finding,
		       "%s copies %" PRIu64 " bytes to the host, of which %" PRIu64
		       " were never written",
		       api_name(call->api), copied, bytes);
}

/* Blocks keep their results a cache line apart, and rows are rounded up to whole vectors. */
static bool is_spacing(const struct intervals *found)
{
	for (size_t at = 0; at < found->count; at++)
		if (interval_bytes(found->each[at]) >= LINE_BYTES ||
		    found->each[at].end % VECTOR_BYTES)
			return false;
	return found->count > 1;
}

static bool has_arrived(const struct call *call, const struct operation *operation)
{
	struct stream *stream = call->stream;

	if (!operation->on_stream)
		return true;
	if (stream && !stream_defers(stream) && !any_capture_is_open() &&
	    quiet_try_stream(stream, order_doubt(stream) == DOUBT_HELD))
		return true;
	tally(TALLY_UNAWAITED);
	return false;
}

static void copied(const struct call *call, const struct operation *operation)
{
	struct transfer transfer;

	for (size_t index = 0; transfer_at(&operation->memory, index, &transfer); index++) {
		const struct side *from = &transfer.from, *to = &transfer.to;
		struct intervals found = { 0 };
		uint64_t in_words = 0;
		bool all;

		if (!to->start || memory_is_on_device((void *)to->start) ||
		    !memory_is_on_device((void *)from->start))
			continue;
		if (!has_arrived(call, operation))
			return;
		for (uint64_t row = 0; row < from->rows; row++) {
			uintptr_t start = from->start + row * from->pitch;

			in_words += (start + from->width) / WORD * WORD - ROUND_UP(start, WORD);
			unwritten_find(&found, (struct interval){ start, start + from->width },
				       (const uint8_t *)(to->start + row * to->pitch));
		}
		all = intervals_bytes(&found) == in_words;
		if (found.count && (all || !is_spacing(&found)))
			report(call, from, &found, all);
		intervals_release(&found);
	}
}

static void after_memory(struct call *call, const struct operation *operation)
{
	if (call->result)
		return;
	footprint_begin();
	if (operation->memory.action == TRACE_ALLOCATE)
		allocated(&operation->memory);
	else if (operation->memory.action == TRACE_COPY)
		copied(call, operation);
	footprint_end();
}

const struct mode unwritten_hooks = { .on = { [OP_MEMORY] = { NULL, after_memory } } };
