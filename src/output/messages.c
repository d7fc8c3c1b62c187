#include "output/messages.h"

#include <string.h>

static void describe_span(struct row *row, const void *item, const void *context)
{
	static const struct span_total none;
	const struct span_total *span = *(const struct span_total *const *)item ?: &none;

	(void)context;
	row_add(row, "name", "Span", TEXT_VALUE(span->name));
	row_add(row, "kernel", "Kernel", TEXT_VALUE(span->kernel));
	row_add(row, "count", "Count", COUNT_VALUE(span->count));
	row_add(row, "mean_us", "Mean",
		VALUE_IF(span->timed, TIME_VALUE(span->total_us / (double)span->timed)));
	row_add(row, "max_us", "Longest", VALUE_IF(span->timed, TIME_VALUE(span->longest_us)));
}

static struct table span_table(const struct messages *messages)
{
	return TABLE_OF(messages->spans.items, messages->spans.count, describe_span, NULL);
}

static void describe_print(struct row *row, const void *item, const void *context)
{
	const struct last_print *print = item;

	(void)context;
	row_add(row, "pid", NULL, COUNT_VALUE(print->pid));
	row_add(row, "kernel", NULL, TEXT_VALUE(print->kernel));
	row_add(row, "launch", NULL, VALUE_IF(print->launch, COUNT_VALUE(print->launch)));
	row_add(row, "block", NULL, COUNT_VALUE(print->block));
	row_add(row, "text", NULL, TEXT_VALUE(print->text));
}

static struct table last_prints(const struct messages *messages)
{
	size_t count = MIN_OF(messages->counts[MESSAGE_PRINT], (uint64_t)LAST_PRINTS);

	return TABLE_OF(messages->last + LAST_PRINTS - count, count, describe_print, NULL);
}

static void write_print(const struct last_print *print, const struct page *page)
{
	char label[MESSAGE_LABEL_SIZE];

	message_label(label, print->kernel, print->launch, print->block);
	for (const char *line = print->text; *line;) {
		size_t length = strcspn(line, "\n");

		page_say(page, "  %s%.*s", label, (int)length, line);
		line += length + (line[length] == '\n');
	}
}

void messages_write(const struct messages *messages, const struct page *page,
		    void (*write_table)(const struct table *table, FILE *out))
{
	uint64_t prints = messages->counts[MESSAGE_PRINT],
		 dropped = messages->counts[MESSAGE_DROPPED];
	struct table spans = span_table(messages);

	if (spans.count) {
		write_table(&spans, page->out);
		fputc('\n', page->out);
	}
	if (prints > LAST_PRINTS)
		page_say(page,
			 "Kernels printed %" PRIu64
			 " times; export --format jsonl has all. The last:",
			 prints);
	else if (prints)
		page_say(page, "Kernels printed:");
	for (size_t at = 0; at < LAST_PRINTS; at++)
		if (messages->last[at].text)
			write_print(&messages->last[at], page);
	if (dropped)
		page_say(page,
			 "Kernels gave up %" PRIu64 " call%s that the host did not take within "
			 "--wait-limit.",
			 dropped, dropped == 1 ? "" : "s");
}

void messages_put(const struct messages *messages, struct json *json)
{
	struct table spans = span_table(messages), prints = last_prints(messages);
	struct row row = { 0 };

	if (!messages->mailbox)
		return;
	row_add(&row, "mailbox", NULL, TEXT_VALUE(messages->mailbox));
	for (size_t kind = 0; kind < MESSAGE_KINDS; kind++)
		row_add(&row, message_keys[kind], NULL, COUNT_VALUE(messages->counts[kind]));
	json_put_row(json, "messages", &row);
	json_put_table(json, "last_prints", &prints);
	json_put_table(json, "spans", &spans);
}

void describe_message(struct row *row, struct trace_reader *reader,
		      const struct trace_message *message)
{
	const struct trace_stream *stream = trace_stream(reader, message->stream);
	const struct trace_file *file = &reader->file;
	bool timed = message->device_end_ns;

	row_add(row, "type", NULL, TEXT_VALUE("message"));
	row_add(row, "kind", NULL, TEXT_VALUE(message_keys[message->kind]));
	row_add(row, "pid", NULL, COUNT_VALUE(file->header.pid));
	row_add(row, "device", NULL, COUNT_VALUE(message->device));
	row_add(row, "core", NULL, COUNT_VALUE(message->core));
	row_add(row, "arrived_ns", NULL,
		VALUE_IF(!isnan(file->ns_per_tick),
			 COUNT_VALUE(trace_file_ns(file, message->ticks))));
	if (message->kind == MESSAGE_DROPPED) {
		row_add(row, "count", NULL, COUNT_VALUE(message->dropped));
		return;
	}
	row_add(row, "text", NULL, TEXT_VALUE(message->text));
	row_add(row, "device_start_ns", NULL,
		VALUE_IF(timed, COUNT_VALUE(message->device_start_ns)));
	row_add(row, "device_end_ns", NULL, VALUE_IF(timed, COUNT_VALUE(message->device_end_ns)));
	row_add(row, "block", NULL, COUNT_VALUE(message->block));
	row_add(row, "stream", NULL,
		VALUE_IF(stream && stream->runtime_id >= 0, INTEGER_VALUE(stream->runtime_id)));
	row_add(row, "launch", NULL, VALUE_IF(message->launch, COUNT_VALUE(message->launch)));
}
