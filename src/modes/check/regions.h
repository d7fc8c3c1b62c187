/* The parts of its pools that a framework has described through mstx. */
#ifndef NPUINJECT_MODES_CHECK_REGIONS_H
#define NPUINJECT_MODES_CHECK_REGIONS_H

#include "modes/check/check.h"

/* Leaves the two alone when no region holds the address. */
bool region_at(uintptr_t address, uintptr_t *start, uintptr_t *end);

/* Where the first region in [start, end) begins, or else `end`. */
uintptr_t region_next(uintptr_t start, uintptr_t end);

#endif
