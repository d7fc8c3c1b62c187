#include "import/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "import/symbols.h"

const char *const message_keys[MESSAGE_KINDS] = {
	[MESSAGE_PRINT] = "print",
	[MESSAGE_MARK] = "mark",
	[MESSAGE_SPAN] = "span",
	[MESSAGE_DROPPED] = "dropped",
};

struct source {
	struct messages *messages;
	struct obstack *pool;
	struct trace_reader *reader;
	struct map names; /* by kernel id */
};

static const char *kernel_name(struct source *source, uint32_t id)
{
	const struct trace_kernel *kernel = trace_kernel(source->reader, id);
	const char *name = (const char *)map_get(&source->names, id, 0);

	if (kernel && !name) {
		name = index_text(&source->messages->texts, source->pool,
				  demangle(source->pool, kernel->name, true));
		map_put(&source->names, id, 0, (uintptr_t)name);
	}
	return name;
}

/* Files are read one after another, so a print may be older than some that are kept. */
void messages_add_print(struct messages *messages, const char *text, struct last_print print)
{
	struct last_print *last = messages->last;
	size_t at = LAST_PRINTS;

	while (at && last[at - 1].arrived_ns > print.arrived_ns)
		at--;
	if (!at--)
		return;
	free(last->text);
	memmove(last, last + 1, at * sizeof(*last));
	print.text = allocated(strdup(text));
	last[at] = print;
}

void messages_add_spans(struct messages *messages, struct obstack *pool, struct span_total more)
{
	const char *key[] = { index_text(&messages->texts, pool, more.name),
			      index_text(&messages->texts, pool, more.kernel) };
	struct index_entry *entry = index_find(&messages->spans_by_name, pool, key, sizeof(key));
	struct span_total *total = entry->value;

	if (!total) {
		total = entry->value =
			pool_copy(pool, &(struct span_total){ .name = key[0], .kernel = key[1] },
				  sizeof(*total));
		*VECTOR_ADD(&messages->spans) = total;
	}
	total->count += more.count;
	total->timed += more.timed;
	total->total_us += more.total_us;
	total->longest_us = MAX_OF(total->longest_us, more.longest_us);
}

static void take_print(struct source *source, const struct trace_message *message)
{
	const struct trace_file *file = &source->reader->file;
	struct last_print print = {
		.arrived_ns = isnan(file->ns_per_tick) ? 0 : trace_file_ns(file, message->ticks),
		.kernel = kernel_name(source, message->kernel),
		.launch = message->launch,
		.block = message->block,
		.pid = file->header.pid,
	};

	messages_add_print(source->messages, message->text, print);
}

static void take_span(struct source *source, const struct trace_message *message)
{
	double us = (double)(message->device_end_ns - message->device_start_ns) / 1000;
	struct span_total one = {
		.name = message->text,
		.kernel = kernel_name(source, message->kernel),
		.count = 1,
		.timed = message->device_end_ns != 0,
		.total_us = us,
		.longest_us = us,
	};

	messages_add_spans(source->messages, source->pool, one);
}

static void take(const struct trace_message *message, void *context)
{
	struct source *source = context;

	source->messages->counts[message->kind] +=
		message->kind == MESSAGE_DROPPED ? message->dropped : 1;
	if (message->kind == MESSAGE_PRINT)
		take_print(source, message);
	else if (message->kind == MESSAGE_SPAN)
		take_span(source, message);
}

void messages_read(struct messages *messages, struct obstack *pool, struct trace_reader *reader)
{
	struct source source = { .messages = messages, .pool = pool, .reader = reader };

	if (!messages->mailbox)
		messages->mailbox = pool_text(pool, trace_fact(reader, TRACE_FACT_MAILBOX));
	trace_each_message(reader, take, &source);
	map_release(&source.names);
}

void messages_release(struct messages *messages)
{
	for (size_t at = 0; at < LAST_PRINTS; at++)
		free(messages->last[at].text);
	free(messages->spans.items);
	index_release(&messages->texts);
	index_release(&messages->spans_by_name);
}
