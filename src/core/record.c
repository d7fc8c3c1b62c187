#include "core/record.h"

#include "core/draft.h"
#include "core/stacks.h"

void draft_write_tail(struct trace_tail *tail, const struct call *call)
{
	tail->result = call->result;
	tail->stack = session.options.stacks ? stack_capture() : 0;
	/* The counters of two processors can disagree a little when a thread moves between them. */
	tail->ticks = call->end > call->start ? call->end - call->start : 0;
}

void record_plain(const struct call *call)
{
	struct draft draft;

	if (likely(draft_begin(&draft, call, sizeof(struct trace_call))))
		draft_publish(&draft, call, TRACE_CALL);
	else
		trace_count_loss(false);
}

void record_stream_call(const struct call *call, enum trace_stream_action action)
{
	struct trace_stream_call *record;
	struct draft draft;

	if (!draft_begin(&draft, call, sizeof(*record))) {
		trace_count_loss(false);
		return;
	}
	record = (struct trace_stream_call *)draft.record;
	record->stream = stream_id(call);
	record->action = action;
	draft_publish(&draft, call, TRACE_STREAM_CALL);
}

void record_memory_call(const struct call *call, const struct memory_operation *memory)
{
	struct trace_memory_call *record;
	struct draft draft;

	if (!draft_begin(&draft, call, sizeof(*record))) {
		trace_count_loss(false);
		return;
	}
	record = (struct trace_memory_call *)draft.record;
	record->stream = stream_id(call);
	record->action = memory->action;
	record->place = memory->place;
	record->direction = memory->direction;
	record->address = (uintptr_t)memory->address;
	record->bytes = memory->bytes;
	draft_publish(&draft, call, TRACE_MEMORY_CALL);
}
