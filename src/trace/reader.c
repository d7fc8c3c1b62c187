#include "trace/reader.h"

#include <errno.h>
#include <string.h>

#include "trace/definitions.h"

/* It lies between calls, and is of no later version. */
static bool is_known_aside(uint32_t type)
{
	return type == TRACE_MESSAGE || type == TRACE_ENTRY || type == TRACE_HCCL_ENTRY ||
	       type == TRACE_TASK;
}

static void enter_scope(struct trace_reader *reader, const void *record, size_t bytes)
{
	struct trace_thread thread = { 0 };

	memcpy(&thread, record, MIN_OF(bytes, sizeof(thread)));
	reader->window = 0;
	reader->tid = thread.tid;
	reader->case_name = thread.case_name;
	reader->range = thread.range;
}

bool trace_seek_call(struct trace_reader *reader)
{
	struct trace_scan *scan = &reader->calls;

	while (trace_scan_record(scan, &reader->file, reader->call_chunks)) {
		uint32_t head = trace_scan_head(scan);
		bool wanted = !reader->only.number || reader->window == reader->only.number;

		if (TRACE_HEAD_BYTES(head) < trace_call_bytes(head)) {
			trace_scan_abandon(scan, &reader->file, "a call is too short");
			continue;
		}
		if (trace_call_bytes(head) && wanted)
			return true;
		if (TRACE_HEAD_TYPE(head) == TRACE_THREAD)
			enter_scope(reader, scan->next, TRACE_HEAD_BYTES(head));
		else if (TRACE_HEAD_TYPE(head) == TRACE_IN_WINDOW)
			reader->window = ((const struct trace_in_window *)scan->next)->window;
		else if (TRACE_HEAD_TYPE(head) == TRACE_OVERWRITTEN)
			memcpy(&reader->overwritten, scan->next,
			       MIN_OF(TRACE_HEAD_BYTES(head), sizeof(reader->overwritten)));
		else if (wanted && !is_known_aside(TRACE_HEAD_TYPE(head)))
			reader->unknown_calls++;
		if (reader->aside && wanted)
			reader->aside(reader, scan->next);
		scan->next += TRACE_HEAD_BYTES(head);
	}
	return false;
}

int trace_reader_open(struct trace_reader *reader, const char *path)
{
	int status;

	memset(reader, 0, sizeof(*reader));
	status = trace_file_open(&reader->file, path);
	if (status)
		return status;
	reader->call_chunks = reader->file.chunk_count;
	if (!trace_scan_open(&reader->calls, TRACE_CHUNK_CALLS) ||
	    !trace_definitions_open(reader)) {
		trace_reader_close(reader);
		return -ENOMEM;
	}
	if (trace_fact(reader, TRACE_FACT_RING))
		trace_file_order_ring(&reader->file);
	return 0;
}

void trace_reader_rewind(struct trace_reader *reader)
{
	trace_scan_rewind(&reader->calls);
	reader->unknown_calls = 0;
	reader->window = reader->tid = reader->case_name = reader->range = 0;
}

void trace_reader_close(struct trace_reader *reader)
{
	if (reader->definitions)
		trace_definitions_close(reader->definitions);
	trace_scan_close(&reader->calls);
	trace_file_close(&reader->file);
}
