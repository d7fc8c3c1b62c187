/* Our declaration of the runtime's ABI. `./configure --with-cann=DIR && make check` proves it. */
#ifndef NPUINJECT_CANN_ABI_H
#define NPUINJECT_CANN_ABI_H

#include "cann/acl_types.h"
#include "cann/errors.h"
#include "cann/hccl_types.h"
#include "cann/rt_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ENTRY(type, name, parameters, effect) \
	__attribute__((visibility("default"))) type name parameters;
#include "cann/entry_points.def"

#ifdef __cplusplus
}
#endif

#endif
