/* A call is recorded when it returns. One that may never return says beforehand that it began. */
#ifndef NPUINJECT_CORE_ENTRY_H
#define NPUINJECT_CORE_ENTRY_H

#include "core/call.h"

void entry_announce(struct call *call, const struct operation *operation);

#endif
