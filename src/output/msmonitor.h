/* A process's records as msmonitor's activities: each on its own, or summed for the daemon. */
#ifndef NPUINJECT_OUTPUT_MSMONITOR_H
#define NPUINJECT_OUTPUT_MSMONITOR_H

#include "base/dynolog_wire.h"
#include "output/table.h"
#include "trace/reader.h"

struct activity_query {
	uint32_t kinds;
	const char *filter;
	void (*take)(const struct row *row, void *context);
	void *context;
};

/* A row for each activity, as in msmonitor's JSON Lines files. */
void activities_list(struct trace_reader *reader, const struct activity_query *query);

/* The rows of `data` messages: the sums first, then a row for each range. */
void activities_sum(struct trace_reader *reader, const struct activity_query *query);

#endif
