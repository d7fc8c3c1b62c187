/* How a run was made, from what each of its processes says. */
#ifndef NPUINJECT_IMPORT_CONDITIONS_H
#define NPUINJECT_IMPORT_CONDITIONS_H

#include "import/profile.h"

/* Warns of each disagreement once; `disagreed`, 0 at first, remembers which. */
void merge_conditions(struct profile *profile, struct trace_reader *reader, uint32_t *disagreed);

#endif
