/* A file's records in the order in which their calls ended, whichever thread made them. */
#ifndef NPUINJECT_IMPORT_MERGE_H
#define NPUINJECT_IMPORT_MERGE_H

#include "trace/reader.h"

/* It holds a block of the file for each running thread, and nothing for each call. */
struct merge {
	struct trace_reader *reader;
	struct strand *heap; /* the earliest first */
	size_t count;
	bool first_is_spent;
};

void merge_open(struct merge *merge, struct trace_reader *reader);

/* As trace_next_call(), the reader's case and range included. */
bool merge_next(struct merge *merge, struct trace_event *event);

void merge_close(struct merge *merge);

#endif
