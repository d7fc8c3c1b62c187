/* The words for a finding, which the library says at once and the command says again in full. */
#ifndef NPUINJECT_TRACE_FINDING_H
#define NPUINJECT_TRACE_FINDING_H

#include "trace/format.h"

/* Each ends with NULL. */
extern const char *const finding_keys[];
extern const char *const severity_keys[];
extern const char *const certainty_keys[];

/* Each line is empty when nothing is known for it. */
struct finding_place {
	char launch[TRACE_LONGEST_NAME + 128];
	char buffer[160];
};

/* `kernel` may be NULL. */
void finding_spell_place(struct finding_place *place, const struct trace_finding *finding,
			 const char *kernel);

#endif
