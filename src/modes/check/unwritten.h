/*
 * Never-written memory is known by a pattern that fresh allocations are filled with. So it needs no
 * knowledge of who writes where: graphs, collectives and other processes all overwrite it alike.
 */
#ifndef NPUINJECT_MODES_CHECK_UNWRITTEN_H
#define NPUINJECT_MODES_CHECK_UNWRITTEN_H

#include "base/intervals.h"

/* Adds the parts of that device memory whose copy on the host still holds the pattern. */
void unwritten_find(struct intervals *found, struct interval memory, const uint8_t *copy);

#endif
