/* Our copy of the arguments behind each args handle, since no runtime call reads them back. */
#ifndef NPUINJECT_CORE_BUILDERS_H
#define NPUINJECT_CORE_BUILDERS_H

#include "core/operation.h"

enum {
	/* Arguments beyond this many bytes count towards a signature by their size alone. */
	SEEN_ARGUMENT_BYTES = 4096
};

void builder_apply(const struct builder_operation *operation);
void builder_reset(const void *handle);

/* Returns the size of the arguments, or 0 for a handle that is not known. */
size_t builder_read(const void *handle, uint8_t bytes[static SEEN_ARGUMENT_BYTES]);

#endif
