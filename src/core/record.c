#include "core/record.h"

#include <string.h>

#include "core/draft.h"
#include "core/stacks.h"

void draft_write_tail(struct trace_tail *tail, const struct call *call)
{
	tail->result = call->result;
	tail->stack = stacks_are_on() ? stack_capture() : 0;
	/* The counters of two processors can disagree a little when a thread moves between them. */
	tail->ticks = call->end > call->start ? call->end - call->start : 0;
}

/* `whole` is a record of `bytes` whose trace_call is yet to be filled in. */
ALWAYS_INLINE void record(const struct call *call, enum trace_type type, const void *whole,
			  size_t bytes)
{
	struct draft draft;

	if (unlikely(!draft_begin(&draft, call, bytes))) {
		trace_count_loss(false);
		return;
	}
	memcpy(draft.record + 1, (const struct trace_call *)whole + 1,
	       bytes - sizeof(struct trace_call));
	draft_publish(&draft, call, type);
}

void record_whole(const struct call *call, enum trace_type type, const struct trace_call *whole,
		  size_t bytes)
{
	record(call, type, whole, bytes);
}

void record_plain(const struct call *call)
{
	record(call, TRACE_CALL, &(struct trace_call){ 0 }, sizeof(struct trace_call));
}

/* Here, where its record is written without a further call. */
void call_after_plain(struct call *call)
{
	record(call, TRACE_CALL, &(struct trace_call){ 0 }, sizeof(struct trace_call));
	call_leave(call);
}

void record_stream_call(const struct call *call, enum trace_stream_action action,
			struct trace_link link)
{
	struct {
		struct trace_stream_call call;
		struct trace_link link;
	} whole = { { .stream = stream_id(call), .action = action }, link };

	record(call, TRACE_STREAM_CALL, &whole, link.kind ? sizeof(whole) : sizeof(whole.call));
}

void record_memory_call(const struct call *call, const struct memory_operation *memory)
{
	struct trace_memory_call whole = {
		.stream = stream_id(call),
		.action = memory->action,
		.place = memory->place,
		.direction = memory->direction,
		.address = (uintptr_t)memory->address,
		.bytes = memory->bytes,
	};

	record(call, TRACE_MEMORY_CALL, &whole, sizeof(whole));
}

void record_collective(const struct call *call, const struct trace_collective *collective)
{
	record(call, TRACE_COLLECTIVE, collective, sizeof(*collective));
}

void record_entry(const struct call *call, enum trace_type type, const void *extra,
		  size_t extra_bytes)
{
	size_t bytes = sizeof(struct trace_entry) + extra_bytes;
	struct trace_entry *entry = trace_reserve(&call->thread->cursor, bytes);

	if (!entry)
		return;
	entry->stream = stream_id(call);
	entry->start = clock_ticks();
	if (extra_bytes)
		memcpy(entry + 1, extra, extra_bytes);
	trace_publish(&entry->head, TRACE_HEAD(type, bytes, call->api));
}

void record_task(const struct call *call, uint32_t id)
{
	struct trace_task *task = trace_reserve(&call->thread->cursor, sizeof(*task));

	if (!task)
		return;
	task->id = id;
	trace_publish(&task->head, TRACE_HEAD(TRACE_TASK, sizeof(*task), 0));
}

void record_annotation(const struct call *call, const struct trace_annotation *annotation)
{
	struct trace_annotation whole = *annotation;

	whole.stream = stream_id(call);
	record(call, TRACE_ANNOTATION, &whole, sizeof(whole));
}
