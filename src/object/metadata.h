/* Private to this folder. */
#ifndef NPUINJECT_OBJECT_METADATA_H
#define NPUINJECT_OBJECT_METADATA_H

#include "base/macros.h"
#include "object/object.h"

enum severity {
	TOLERATED, /* by the runtime */
	REFUSED,
};

void object_problem(struct object *object, enum severity severity, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Describes one symbol as a kernel of its own. Fails only for want of memory. */
bool describe_symbol(struct object *object, const struct kernel_symbol *symbol,
		     struct object_kernel *kernel);
void release_kernel(struct object_kernel *kernel);

void read_object_flags(struct object *object, struct meta_span records);

#endif
