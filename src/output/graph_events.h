/* Graphs, FFTS+ tasks and cooperating launches as JSON lines. */
#ifndef NPUINJECT_OUTPUT_GRAPH_EVENTS_H
#define NPUINJECT_OUTPUT_GRAPH_EVENTS_H

#include "base/map.h"
#include "output/json.h"
#include "trace/reader.h"

/* For one file. */
struct graph_events {
	struct json *json;
	struct trace_reader *reader;
	struct obstack pool; /* for one line */
	void *pool_start;
	struct map next_doorbell; /* by graph and part, from 0 */
};

/* Writes a line for each graph, and for each of its parts. */
void graph_events_open(struct graph_events *events, struct json *json, struct trace_reader *reader);
void graph_events_close(struct graph_events *events);

void describe_graph_replay(struct row *row, const struct trace_graph_replay *replay);

/* The lines of a detail, or those that follow a replay's own. Nothing for any other event. */
void graph_events_write(struct graph_events *events, const struct trace_event *event);

#endif
