#include "core/record.h"

#include "core/signature.h"
#include "core/stacks.h"

struct draft {
	struct trace_call *record;
	size_t bytes;
	bool has_tail;
};

ALWAYS_INLINE bool draft_begin(struct draft *draft, const struct call *call, size_t bytes)
{
	draft->has_tail =
		call->result || session.options.stacks || call->end - call->start > UINT32_MAX;
	draft->bytes = bytes + (unlikely(draft->has_tail) ? sizeof(struct trace_tail) : 0);
	draft->record = trace_reserve(&call->thread->cursor, draft->bytes);
	return draft->record;
}

static void write_tail(struct trace_tail *tail, const struct call *call)
{
	tail->result = call->result;
	tail->stack = session.options.stacks ? stack_capture() : 0;
	/* The counters of two processors can disagree a little when a thread moves between them. */
	tail->ticks = call->end > call->start ? call->end - call->start : 0;
}

ALWAYS_INLINE void draft_publish(const struct draft *draft, const struct call *call,
				 enum trace_type type)
{
	uint32_t head = TRACE_HEAD(type, draft->bytes, call->api);

	draft->record->start = call->start;
	draft->record->ticks = (uint32_t)(call->end - call->start);
	if (unlikely(draft->has_tail)) {
		write_tail((struct trace_tail *)((uint8_t *)draft->record + draft->bytes) - 1,
			   call);
		head |= TRACE_HEAD_HAS_TAIL;
	}
	trace_publish(&draft->record->head, head);
}

static uint32_t stream_id(const struct call *call)
{
	return call->stream ? call->stream->id : 0;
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

void record_launch(struct call *call, struct kernel *kernel, const struct launch *launch,
		   bool timed)
{
	struct trace_timed_launch *record;
	struct draft draft;

	if (unlikely(
		    !draft_begin(&draft, call, timed ? sizeof(*record) : sizeof(record->launch)))) {
		trace_count_loss(!kernel || kernel->role == TRACE_ROLE_PROGRAM);
		call->slot = (struct trace_slot){ 0 };
		return;
	}
	record = (struct trace_timed_launch *)draft.record;
	if (likely(kernel)) {
		record->launch.kernel = kernel_id(kernel);
		if (likely(!call->result))
			record->launch.signature = signature_of(kernel, launch);
	}
	record->launch.stream = stream_id(call);
	record->launch.blocks = launch->blocks;
	if (timed)
		call->slot = trace_slot_open(&call->thread->cursor, &record->sample);
	draft_publish(&draft, call, timed ? TRACE_TIMED_LAUNCH : TRACE_LAUNCH);
}
