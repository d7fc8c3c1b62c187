/* Finds what each stream's time went to. */
#ifndef NPUINJECT_ANALYSIS_ACTIVITY_H
#define NPUINJECT_ANALYSIS_ACTIVITY_H

#include "import/profile.h"

/*
 * Puts the busiest stream first. Reads the traces again if they are of `time`. The texts go in the
 * pool.
 */
void activity_find(struct activity *activity, const struct profile *profile, struct obstack *pool);

#endif
