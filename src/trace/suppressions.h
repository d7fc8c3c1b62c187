/* Rules that say which findings are known and accepted. A rule is KIND:GLOB. */
#ifndef NPUINJECT_TRACE_SUPPRESSIONS_H
#define NPUINJECT_TRACE_SUPPRESSIONS_H

#include "base/options.h"

enum {
	/* They reach a run's processes in a variable, and Linux limits those to twice this. */
	LONGEST_SUPPRESSIONS = 64 << 10,
};

/* Rewrites a file's text, in place, as one rule to a line and nothing else. */
bool suppressions_tidy(char *text, const char *path, struct option_error *error);

/*
 * Whether the rule, which ends at a line's end, covers a finding of this kind with this name in it.
 */
bool suppression_covers(const char *rule, const char *kind, const char *name);

#endif
