/* Reading the records of graphs. */
#ifndef NPUINJECT_TRACE_READER_GRAPHS_H
#define NPUINJECT_TRACE_READER_GRAPHS_H

#include "trace/reader.h"

#define trace_part(reader, id) ((const struct trace_part *)trace_definition(reader, TRACE_PART, id))

/* NULL also for one that was copied from a parent's file. */
static inline const struct trace_graph *trace_own_graph(struct trace_reader *reader, uint32_t id)
{
	const struct trace_graph *graph = trace_definition(reader, TRACE_GRAPH, id);

	return graph && graph->pid == reader->file.header.pid ? graph : NULL;
}

/* Of those that the record claims, how many lie within it. */
#define TRACE_ITEMS(record, items)                                           \
	MIN_OF((size_t)(record)->count,                                      \
	       (TRACE_HEAD_BYTES((record)->call.head) - sizeof(*(record))) / \
		       sizeof((record)->items[0]))

#endif
