/* What every check is given. The table of checks is in check.c. */
#ifndef NPUINJECT_MODES_CHECK_CHECK_H
#define NPUINJECT_MODES_CHECK_CHECK_H

#include "core/finding.h"
#include "core/streams.h"

#define CHECKS_WITH_GUARDS (CHECK_MEMORY | CHECK_UNINIT)
#define CHECKS_THAT_PAUSE (CHECK_SYNC | CHECK_NONFINITE | CHECK_UNINIT | CHECK_DETERMINISM)

/* A row of the table has the hooks of a mode, and runs when any check that needs it is on. */
extern const struct mode block_hooks;
extern const struct mode region_hooks;
extern const struct mode view_hooks;
extern const struct mode gap_hooks;
extern const struct mode guard_hooks;
extern const struct mode memory_hooks;
extern const struct mode misuse_hooks;
extern const struct mode leak_hooks;
extern const struct mode doorbell_hooks;
extern const struct mode sync_hooks;
extern const struct mode unwritten_hooks;
extern const struct mode paused_hooks;

#define EVERY_OPERATION(before, after)                             \
	{                                                          \
		.on = { [0 ... OP_COUNT - 1] = { before, after } } \
	}

static inline bool checking(unsigned checks)
{
	return session.options.checks & checks;
}

/* Counts something for the closing summary. */
static inline void tally(enum trace_tally what)
{
	__atomic_fetch_add(&trace_tallies()->counts[what], 1, __ATOMIC_RELAXED);
}

#endif
