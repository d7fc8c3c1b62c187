/* Allocations with guards around them, and the quarantine that keeps them after their free. */
#ifndef NPUINJECT_MODES_CHECK_GUARDS_H
#define NPUINJECT_MODES_CHECK_GUARDS_H

#include "modes/check/check.h"

/* Frees the oldest until at most so many bytes are kept. True if it freed any. */
bool quarantine_trim(uint64_t most_bytes);

#endif
