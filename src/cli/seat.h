/*
 * The commands of one job share a run. Launchers reuse their ids, so each rank also takes a seat in
 * the folder, and one that finds its seat taken has found an earlier run.
 */
#ifndef NPUINJECT_CLI_SEAT_H
#define NPUINJECT_CLI_SEAT_H

#include <stdbool.h>

/*
 * Makes the folder, and keeps other ranks out until it is closed. A descriptor, or a negative
 * errno.
 */
int seats_lock(const char *folder);

/* Returns 0 or a negative errno, which is -EEXIST when it is taken. */
int seat_take(const char *folder, const char *id);

/* Whether all the others that came to this folder have finished already. */
bool seat_finish(const char *folder, const char *id);

#endif
