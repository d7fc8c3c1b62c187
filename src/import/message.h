/* What the kernels of a run told the host: how much, their last lines, and their spans' times. */
#ifndef NPUINJECT_IMPORT_MESSAGE_H
#define NPUINJECT_IMPORT_MESSAGE_H

#include "import/index.h"
#include "trace/reader.h"

enum {
	LAST_PRINTS = 12
};

extern const char *const message_keys[MESSAGE_KINDS];

struct last_print {
	uint64_t arrived_ns;
	char *text; /* NULL in a place that is not yet used */
	const char *kernel;
	uint64_t launch;
	uint32_t block;
	uint32_t pid;
};

/* The spans of one name and one kernel. */
struct span_total {
	const char *name;
	const char *kernel; /* NULL when not certain */
	uint64_t count;
	uint64_t timed; /* those on a chip with a clock */
	double total_us;
	double longest_us;
};

/* A zeroed one is empty. */
struct messages {
	uint64_t counts[MESSAGE_KINDS]; /* for MESSAGE_DROPPED, of the calls */
	const char *mailbox;
	struct last_print last[LAST_PRINTS]; /* the newest at the end */
	VECTOR(struct span_total *) spans;
	struct index texts;
	struct index spans_by_name;
};

/* These keep copies of the text, and of the spans' names. They leave `counts` alone. */
void messages_add_print(struct messages *messages, const char *text, struct last_print print);
void messages_add_spans(struct messages *messages, struct obstack *pool, struct span_total more);

/* Adds those of an open file. */
void messages_read(struct messages *messages, struct obstack *pool, struct trace_reader *reader);
void messages_release(struct messages *messages);

#endif
