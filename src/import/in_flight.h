/* Which replays the device may have been running when a process failed, hung or was killed. */
#ifndef NPUINJECT_IMPORT_IN_FLIGHT_H
#define NPUINJECT_IMPORT_IN_FLIGHT_H

#include "trace/reader.h"

/* Visits none if the process did none of those. Otherwise it reads the calls again, twice. */
void each_replay_in_flight(struct trace_reader *reader,
			   void (*visit)(void *context, const struct trace_graph_replay *replay),
			   void *context);

#endif
