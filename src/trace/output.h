/* One trace file that is being written: its header, its mapped chunks and its definitions. */
#ifndef NPUINJECT_TRACE_OUTPUT_H
#define NPUINJECT_TRACE_OUTPUT_H

#include <limits.h>
#include <stdatomic.h>

#include "trace/writer.h"

struct trace_mapping {
	uint8_t *base;
	size_t bytes;
	atomic_uint users;
	/* Chunks of definitions stay mapped, so that another file can copy them. */
	uint8_t *records;
	size_t used;
	struct trace_mapping *newer;
};

/* Only the writer uses these functions, and it sees to the locking. */
struct trace_output {
	char path[PATH_MAX];
	struct trace_header *header; /* NULL when there is no file */
	uint64_t bytes;
	uint64_t max_bytes;
	atomic_bool full;
	struct trace_mapping *first_definitions;
	struct trace_mapping *last_definitions;
	struct trace_mapping *spare; /* the zeros just past `bytes`, ready to be a chunk */
};

/* Returns 0 or a negative errno. */
int output_open(struct trace_output *file, const struct trace_identity *identity);

/* Lets go of the header and the definitions. Chunks of calls last as long as their users. */
void output_close(struct trace_output *file);

/* NULL when the file is full, which has been said. */
struct trace_mapping *output_add_chunk(struct trace_output *file, size_t bytes,
				       enum trace_chunk_kind kind);
void output_prepare_spare(struct trace_output *file);
void mapping_let_go(struct trace_mapping *mapping);

bool output_define(struct trace_output *file, enum trace_type type, const void *fixed,
		   size_t fixed_bytes, const void *extra, size_t extra_bytes);
void output_copy_definitions(struct trace_output *file, const struct trace_mapping *from,
			     bool from_parent);

void output_mark_end(struct trace_output *file, enum trace_ending ending);

#endif
