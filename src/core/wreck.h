/* The arguments of a launch that failed, as the device had them, and what they point at. */
#ifndef NPUINJECT_CORE_WRECK_H
#define NPUINJECT_CORE_WRECK_H

#include <stdio.h>

#include "core/finding.h"
#include "trace/reader.h"

/* Only inside the runtime's callback. NULL when it has none that can be read; else free() it. */
struct wreck *wreck_recover(const rtExceptionInfo_t *failure);

/* Takes from the trace the stacks that made and freed a buffer which has gone. */
void wreck_see_call(const struct trace_event *event, void *wreck);

/* A line for each argument; with --dump-on-error, also a file. `launched` is 0 if unknown. */
void wreck_describe(struct wreck *wreck, FILE *out, uint64_t launched, struct finding *finding);

#endif
