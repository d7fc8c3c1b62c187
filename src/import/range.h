/* Ranges by their path, which is the same in every process that opens them in the same way. */
#ifndef NPUINJECT_IMPORT_RANGE_H
#define NPUINJECT_IMPORT_RANGE_H

#include "import/index.h"
#include "trace/reader.h"

enum {
	/* What lies deeper counts as the range at this depth. */
	DEEPEST_RANGE = 64,
	LONGEST_RANGE_PATH = 4096, /* likewise, once a path is this long */
};

struct range {
	const struct range *parent;
	const char *name;
	const char *domain; /* NULL for the default one */
	const char *path;   /* as in "step/nn:forward" */
	uint32_t depth;	    /* 1 for an outermost range */
};

/* Zeroed but for the pool, in which the ranges live. */
struct ranges {
	struct obstack *pool;
	struct index texts;
	struct index index;
	VECTOR(const struct range *) by_id; /* in the file being read */
};

/* NULL for 0, and for an id that is not defined. */
const struct range *ranges_find(struct ranges *ranges, struct trace_reader *reader, uint32_t id);

void ranges_end_file(struct ranges *ranges);
void ranges_release(struct ranges *ranges);

#endif
