/* Whatever a user can name as a run. */
#ifndef NPUINJECT_IMPORT_SOURCE_H
#define NPUINJECT_IMPORT_SOURCE_H

#include "import/profile.h"

/* msprof's tables have no room to say that they are simulated, so this file lies beside them. */
#define SIMULATED_MARK "SIMULATED.txt"

/*
 * As profile_load(), but it also takes a JSON report, a table or a folder of msprof's, and a
 * folder of several of these. Those have rows only, so the profile's `stored_runs` is set.
 */
bool source_load(struct profile *profile, const char *path, enum grouping grouping,
		 const char *globs);

/* How often the program was started. */
uint32_t profile_runs(const struct profile *profile);

#endif
