#ifndef NPUINJECT_HOOKS_WRAPPERS_H
#define NPUINJECT_HOOKS_WRAPPERS_H

#include "cann/api.h"

/* Our exported function for each entry point. */
extern void *const wrappers[API_COUNT];

#endif
