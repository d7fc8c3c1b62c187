/*
 * Inside a pool there is no room for guards, and its free bytes are not ours to paint. So what
 * follows each mstx region that a launch names is read before the launch, and again after it.
 */
#ifndef NPUINJECT_MODES_CHECK_GAPS_H
#define NPUINJECT_MODES_CHECK_GAPS_H

#include "modes/check/watch.h"

/* One of the two readings has come. Without a damage, it was lost. */
void gap_arrived(const struct watch *watch, const struct guard_damage *damage);

#endif
