/* A standing in words, as the lines of a finding. */
#ifndef NPUINJECT_TRACE_STANDING_WORDS_H
#define NPUINJECT_TRACE_STANDING_WORDS_H

#include <stdio.h>

#include "trace/standing.h"

/* "AllReduce 812", "aclrtMemcpyAsync" or a kernel's name, and so on. */
void write_act(FILE *out, struct standing *standing, const struct act *act);

/* `failed` may be NULL. */
void write_last_launches(FILE *out, struct standing *standing, const struct act *failed);

/*
 * What holds back the streams that `stuck` marks, the ones that blocked calls wait for and the
 * ones that any of these wait for; then the blocked calls. `stuck` has a place for each lane, and
 * ends with all those marked. Fills in the kernel, launch, stream, certainty and stacks.
 */
void write_standstill(FILE *out, struct standing *standing, bool *stuck,
		      struct trace_finding *finding);

#endif
