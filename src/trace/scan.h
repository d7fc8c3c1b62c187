/* The reader's lower half: a file's header, its chunks, its clock, and a walk over its records. */
#ifndef NPUINJECT_TRACE_SCAN_H
#define NPUINJECT_TRACE_SCAN_H

#include <stddef.h>

#include "trace/format.h"

struct trace_extent {
	uint32_t kind;
	uint64_t start; /* of the records */
	uint64_t end;
	uint64_t opened_ns;
};

struct trace_file {
	struct trace_header header; /* as at opening */
	uint64_t bytes;
	double ns_per_tick; /* NAN when the file does not say */

	/* What could not be read. */
	const char *damage; /* the first cause, or NULL */
	uint64_t damage_offset;

	int descriptor;
	struct trace_extent *chunks;
	size_t chunk_count;
	uint64_t listed_to;
	struct clock_pair latest;
	bool clock_settled;
	bool is_ring;
};

/*
 * Both return 0 or a negative errno: -ENODATA when nothing has been written yet, -EBADMSG when it
 * is not a trace, -ENOMSG when its header is cut or damaged, -EPROTONOSUPPORT when it is too new.
 */
int trace_header_read(const char *path, struct trace_header *header);
int trace_file_open(struct trace_file *file, const char *path);

void trace_file_close(struct trace_file *file);

/* Adds the chunks that have been written since it last looked. */
void trace_file_list_chunks(struct trace_file *file);

/* These two are for before any call is read. The second returns whether it left any out. */
void trace_file_order_ring(struct trace_file *file);
bool trace_file_keep_newest(struct trace_file *file, uint64_t bytes);

void trace_file_damaged(struct trace_file *file, uint64_t offset, const char *cause);

/* A reading of the counter as CLOCK_MONOTONIC. The file must have a rate. */
uint64_t trace_file_ns(const struct trace_file *file, uint64_t ticks);

enum {
	/* Holds the longest record, and stays in the processor's cache. */
	TRACE_BLOCK = 128 << 10
};

/* Walks the chunks of one kind, a block at a time. A head of 0 always follows the block. */
struct trace_scan {
	const uint8_t *next;
	const uint8_t *end;
	uint8_t *block;
	uint64_t block_offset;
	uint64_t chunk_end;
	size_t next_chunk;
	uint64_t refills;
	uint32_t kind;
};

bool trace_scan_open(struct trace_scan *scan, enum trace_chunk_kind kind);
void trace_scan_rewind(struct trace_scan *scan);
void trace_scan_close(struct trace_scan *scan);

/*
 * Makes the next record whole at scan->next, looking in the file's first `chunks` chunks. When
 * there is none it returns false and stays put, so that a later call finds what has been added.
 */
bool trace_scan_record(struct trace_scan *scan, struct trace_file *file, size_t chunks);

/* Gives up the rest of the chunk: after a bad record, there is no telling where the next starts. */
void trace_scan_abandon(struct trace_scan *scan, struct trace_file *file, const char *cause);

static inline uint32_t trace_scan_head(const struct trace_scan *scan)
{
	return *(const uint32_t *)scan->next;
}

static inline uint64_t trace_scan_offset(const struct trace_scan *scan)
{
	return scan->block_offset + (uint64_t)(scan->next - scan->block);
}

#endif
