/* A signature is a hash of a launch's arguments in which all device addresses look alike. */
#ifndef NPUINJECT_CORE_SIGNATURE_H
#define NPUINJECT_CORE_SIGNATURE_H

#include "core/kernels.h"

/* For a launch that the runtime accepted. 0 when the arguments cannot be seen. */
uint32_t signature_of(struct kernel *kernel, const struct launch *launch);

#endif
