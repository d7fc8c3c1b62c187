/* Runs the npuinject command, for work that has no place inside the program. */
#ifndef NPUINJECT_MONITOR_ERRAND_H
#define NPUINJECT_MONITOR_ERRAND_H

#include <stdbool.h>

/* Finds the command, beside this library. For start-up, as it reads the environment. */
void errands_prepare(void);

/* Does not wait for it. The words begin with its name and end with NULL. False has been said. */
bool errand_run(const char *const *words);

#endif
