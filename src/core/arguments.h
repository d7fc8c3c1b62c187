/* The bytes of a launch's arguments, whichever form they came in. */
#ifndef NPUINJECT_CORE_ARGUMENTS_H
#define NPUINJECT_CORE_ARGUMENTS_H

#include "core/binaries.h"
#include "core/builders.h"

/* For a launch that the runtime has yet to accept. Slow. */
bool arguments_are_readable(struct kernel *kernel, const struct launch *launch);

/* Returns their whole size, or 0 when they cannot be seen from the host. */
size_t arguments_read(struct kernel *kernel, const struct launch *launch,
		      uint8_t bytes[static SEEN_ARGUMENT_BYTES]);

#endif
