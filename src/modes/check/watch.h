/* The spans of a block that hold our pattern, and the findings that damage to them makes. */
#ifndef NPUINJECT_MODES_CHECK_WATCH_H
#define NPUINJECT_MODES_CHECK_WATCH_H

#include "inject/guard.h"
#include "modes/check/blocks.h"

enum {
	GUARD_BYTES = 4096,
	WATCHES_PER_BLOCK = 2,
};

/* A span to read, and who is to answer for what it shows. */
struct watch {
	struct guard_span span;
	struct block *block; /* held, by whoever has the watch */
	struct gap *gap;     /* when the span is no guard, but lies in a pool */
	enum trace_finding_kind kind;
	struct deed deed;
	struct deed rival;  /* an earlier launch that may as well have done it */
	struct deed replay; /* of a graph, in which the deed was done again */
	enum trace_certainty certainty;
};

/* The runtime rounds every size up to 32 bytes, and may add as many again. */
static inline uintptr_t padded(uintptr_t end, bool adds)
{
	return ROUND_UP(end, 32) + (adds ? 32 : 0);
}

/*
 * With the blocks locked. Gives a live block's guards, or at most `most` bytes of a freed one's
 * from `from` on, and returns how many watches that makes. They blame whatever came near last.
 */
size_t watches_of(struct block *block, uintptr_t from, size_t most, struct watch *watches);

/* With the blocks locked: that work has been queued, and no reading of all guards follows it. */
void watch_note_work(const struct deed *deed, bool probed);

/* These make blocking calls, which wait for no stream and leave an open capture as it is. */
bool watches_paint(const struct watch *watches, size_t count);
void watches_read(const struct watch *watches, size_t count);

/* Does nothing when there is no damage. */
void watch_report(const struct watch *watch, const struct guard_damage *damage);

#endif
