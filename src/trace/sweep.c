/* Gives the records that are too many to keep, by a pass over the file each time. */
#include "trace/definitions.h"

/* A pass over the sound records of one type. Go on to its end, where it is closed. */
struct sweep {
	struct trace_reader *reader;
	enum trace_type type;
	struct trace_scan scan;
};

static struct sweep sweep_of(struct trace_reader *reader, enum trace_type type,
			     enum trace_chunk_kind among)
{
	struct sweep sweep = { .reader = reader, .type = type };

	trace_catch_up(reader);
	trace_scan_open(&sweep.scan, among);
	return sweep;
}

/* The record lasts until the next one. */
static const void *sweep_next(struct sweep *sweep)
{
	struct trace_file *file = &sweep->reader->file;
	struct trace_scan *scan = &sweep->scan;

	while (scan->block && trace_scan_record(scan, file, file->chunk_count)) {
		const void *record = scan->next;
		uint32_t head = trace_scan_head(scan);

		scan->next += TRACE_HEAD_BYTES(head);
		if (TRACE_HEAD_TYPE(head) == sweep->type && trace_is_sound(record))
			return record;
	}
	trace_scan_close(scan);
	return NULL;
}

#define foreach_record(record, reader, type, among) \
	for (struct sweep sweep = sweep_of(reader, type, among); ((record) = sweep_next(&sweep));)

void trace_each_signature(struct trace_reader *reader,
			  void (*visit)(const struct trace_signature *signature, void *context),
			  void *context)
{
	const struct trace_signature *signature;

	foreach_record(signature, reader, TRACE_SIGNATURE, TRACE_CHUNK_DEFINITIONS)
		visit(signature, context);
}

void trace_each_shapes(struct trace_reader *reader,
		       void (*visit)(const struct trace_shapes *shapes, void *context),
		       void *context)
{
	const struct trace_shapes *shapes;

	if (!trace_has_shapes(reader))
		return;
	foreach_record(shapes, reader, TRACE_SHAPES, TRACE_CHUNK_DEFINITIONS)
		visit(shapes, context);
}

bool trace_is_in_view(const struct trace_reader *reader, uint64_t ticks)
{
	return ticks >= MAX_OF(reader->file.header.started.ticks, reader->only.opened) &&
	       (!reader->only.number || ticks <= reader->only.closed);
}

void trace_each_occurrence(struct trace_reader *reader,
			   void (*visit)(const struct trace_occurrence *occurrence, void *context),
			   void *context)
{
	const struct trace_occurrence *occurrence;

	if (!trace_largest_id(reader, TRACE_FINDING))
		return;
	foreach_record(occurrence, reader, TRACE_OCCURRENCE, TRACE_CHUNK_DEFINITIONS)
		if (trace_is_in_view(reader, occurrence->ticks))
			visit(occurrence, context);
}

bool trace_reader_choose_window(struct trace_reader *reader, uint32_t number)
{
	const struct trace_window *window;

	foreach_record(window, reader, TRACE_WINDOW, TRACE_CHUNK_DEFINITIONS)
		if (!reader->only.number && window->number == number)
			reader->only = *window;
	return reader->only.number;
}

static void visit_messages(struct trace_reader *reader, enum trace_chunk_kind among,
			   void (*visit)(const struct trace_message *message, void *context),
			   void *context)
{
	const struct trace_message *message;

	foreach_record(message, reader, TRACE_MESSAGE, among)
		if (message->kind < MESSAGE_KINDS && trace_is_in_view(reader, message->ticks))
			visit(message, context);
}

void trace_each_message(struct trace_reader *reader,
			void (*visit)(const struct trace_message *message, void *context),
			void *context)
{
	if (!trace_fact(reader, TRACE_FACT_MAILBOX))
		return;
	visit_messages(reader, TRACE_CHUNK_DEFINITIONS, visit, context);
	if (reader->file.is_ring)
		visit_messages(reader, TRACE_CHUNK_CALLS, visit, context);
}
