/* Allocations with guards around them, and the quarantine that keeps them after their free. */
#ifndef NPUINJECT_MODES_CHECK_GUARDS_H
#define NPUINJECT_MODES_CHECK_GUARDS_H

#include "modes/check/check.h"

/* Frees the device's oldest until at most so many bytes are kept in all. True if it freed any. */
bool quarantine_trim(int32_t device, uint64_t most_bytes);

#endif
