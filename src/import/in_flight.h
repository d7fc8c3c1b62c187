/* Which replays the device may have been running when a process failed, hung or was killed. */
#ifndef NPUINJECT_IMPORT_IN_FLIGHT_H
#define NPUINJECT_IMPORT_IN_FLIGHT_H

#include "trace/reader.h"

/* Visits none if the process did none of those. Otherwise it reads the file at `path` again. */
void each_replay_in_flight(struct trace_reader *reader, const char *path,
			   void (*visit)(void *context, uint32_t graph, uint64_t replay),
			   void *context);

#endif
