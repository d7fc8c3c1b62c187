#include "modes/check/watch.h"

#include <inttypes.h>
#include <stdio.h>

#include "cann/calls.h"
#include "core/graphs.h"
#include "modes/footprint.h"

static struct deed last_work, last_unprobed;

/*
 * A kernel that runs off the end of two buffers copies one's guard into the other's, so both bytes
 * differ between blocks. As floats of any width they are small numbers, which arithmetic changes.
 */
static uint16_t guard_pattern(const struct block *block)
{
	return (uint16_t)((0xb8 + block->serial % 7) << 8 | (0xc1 + block->serial % 61));
}

/* Of one byte, which the runtime can fill with. */
static uint16_t poison_pattern(const struct block *block)
{
	return (uint16_t)((0xb0 + block->serial % 8) * 0x101);
}

void watch_note_work(const struct deed *deed, bool probed)
{
	last_work = *deed;
	if (!probed)
		last_unprobed = *deed;
}

/* A launch that names the block and was followed by a reading of its guards is in the clear. */
static struct deed suspect_for(const struct block *block)
{
	if (block->unprobed.serial > block->clean_through)
		return block->unprobed;
	return last_unprobed.serial > block->clean_through ? last_unprobed : last_work;
}

/* A later kernel may count on what a vector store left there. */
static uint8_t padding_to_keep(const struct block *block)
{
	return session.options.strict && !block->padding_told
		       ? 0
		       : (uint8_t)(block->padded_end - block->end);
}

size_t watches_of(struct block *block, uintptr_t from, size_t most, struct watch *watches)
{
	struct watch watch = { .block = block,
			       .deed = suspect_for(block),
			       .certainty = BLAME_POSSIBLE };
	size_t count = 0;

	if (!block->armed)
		return 0;
	if (block->unprobed.serial > block->clean_through)
		watch.rival = block->first_unprobed;
	if (block->state != BLOCK_LIVE) {
		uintptr_t end = ROUND_UP(block->end, GUARD_LINE);

		from = from >= block->start && from < end ? from - from % GUARD_LINE : block->start;
		watch.kind = FINDING_USE_AFTER_FREE;
		watch.span = (struct guard_span){ from, from + MIN_OF(end - from, most),
						  .pattern = poison_pattern(block) };
		watches[count++] = watch;
		return count;
	}
	watch.kind = FINDING_OVERFLOW;
	watch.span = (struct guard_span){ block->end, block->limit, .pattern = guard_pattern(block),
					  .kept = padding_to_keep(block) };
	watches[count++] = watch;
	watch.kind = FINDING_UNDERFLOW;
	watch.span =
		(struct guard_span){ block->base, block->start, .pattern = guard_pattern(block) };
	if (block->base < block->start)
		watches[count++] = watch;
	return count;
}

static struct relaxation begin_copies(void)
{
	footprint_begin();
	return cann_relax(any_capture_is_open());
}

static void end_copies(struct relaxation relaxation)
{
	cann_end_relaxation(relaxation);
	footprint_end();
}

bool watches_paint(const struct watch *watches, size_t count)
{
	struct relaxation relaxation = begin_copies();
	bool painted = relaxation.taken || !any_capture_is_open();

	for (size_t at = 0; painted && at < count; at++)
		painted = !guard_paint(&watches[at].span);
	end_copies(relaxation);
	return painted;
}

void watches_read(const struct watch *watches, size_t count)
{
	struct relaxation relaxation = begin_copies();
	struct guard_damage damage;

	for (const struct watch *watch = watches; watch < watches + count; watch++) {
		if ((!relaxation.taken && any_capture_is_open()) ||
		    guard_read(&watch->span, &damage)) {
			tally(TALLY_UNREAD);
		} else if (damage.end) {
			watch_report(watch, &damage);
			if (guard_wants_paint(&watch->span, &damage))
				guard_paint(&watch->span);
		}
	}
	end_copies(relaxation);
}

static void spell_details(char *text, const struct watch *watch, const struct guard_damage *damage,
			  bool padding, bool on_used_padding)
{
	const struct block *block = watch->block;
	uint64_t bytes = damage->end - damage->first;

	text += sprintf(text, "Written there:");
	for (size_t at = 0; at < MIN_OF(bytes, sizeof(damage->sample)); at++)
		text += sprintf(text, " %02x", damage->sample[at]);
	if (bytes > sizeof(damage->sample))
		text += sprintf(text, " ...");
	if (watch->replay.kernel && watch->replay.kernel != watch->deed.kernel)
		text += sprintf(text, "\nIn replay %" PRIu64 " of %.64s", watch->replay.ordinal,
				watch->replay.kernel->name);
	else if (watch->replay.kernel)
		text += sprintf(text,
				"\nSeveral captured kernels name the buffer; the first is %.128s",
				block->captured.kernel->name);
	if (watch->rival.kernel && watch->rival.serial != watch->deed.serial)
		text += sprintf(text,
				"\nOr any launch that named the buffer from %.128s, launch %" PRIu64
				" on",
				watch->rival.kernel->name, watch->rival.ordinal);
	if (padding)
		text += sprintf(
			text,
			"\nThat is within the runtime's own padding, where vector stores may go%s",
			session.options.strict ? "" : "; --strict makes it an error");
	if (on_used_padding)
		text += sprintf(
			text,
			"\nIts padding had been written before, so this write may begin later");
	if (watch->kind == FINDING_UNDERFLOW ? damage->first == block->base
					     : damage->end == block->limit)
		sprintf(text, "\nIt reaches the guard's edge, and may go further");
}

void watch_report(const struct watch *watch, const struct guard_damage *damage)
{
	const struct block *block = watch->block;
	bool padding = watch->kind == FINDING_OVERFLOW && damage->end <= block->padded_end;
	const char *where = watch->kind == FINDING_OVERFLOW ? "past the end of a buffer"
			    : watch->kind == FINDING_UNDERFLOW
				    ? "before the start of a buffer"
				    : "into a buffer that had been freed";
	struct finding finding;
	bool on_used_padding;
	char details[1024];

	if (!damage->end || block->spoiled)
		return;
	on_used_padding = damage->first < watch->span.start + watch->span.kept &&
			  atomic_exchange(&watch->block->padding_used, true);
	if (on_used_padding && padding)
		return;
	finding = finding_about(watch->kind, block, &watch->deed);
	finding.severity = padding && !session.options.strict ? SEVERITY_WARNING : SEVERITY_ERROR;
	finding.certainty = watch->certainty;
	finding.offset = (int64_t)(damage->first - block->start);
	finding.bytes = damage->end - damage->first;
	finding.details = details;
	spell_details(details, watch, damage, padding, on_used_padding);
	finding_report(&finding, "a write of %" PRIu64 " byte%s %s", finding.bytes,
		       finding.bytes == 1 ? "" : "s", where);
}
