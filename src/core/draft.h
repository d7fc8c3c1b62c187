/* What the records of all calls share: room, times, and the tail when one is needed. */
#ifndef NPUINJECT_CORE_DRAFT_H
#define NPUINJECT_CORE_DRAFT_H

#include "core/stacks.h"
#include "core/streams.h"

struct draft {
	struct trace_call *record;
	size_t bytes;
	bool has_tail;
};

ALWAYS_INLINE bool is_too_long(const struct call *call)
{
	return call->end - call->start > UINT32_MAX;
}

ALWAYS_INLINE bool needs_tail(const struct call *call)
{
	return call->result || stacks_are_on() || is_too_long(call);
}

ALWAYS_INLINE bool draft_begin(struct draft *draft, const struct call *call, size_t bytes)
{
	draft->has_tail = needs_tail(call);
	draft->bytes = bytes + (unlikely(draft->has_tail) ? sizeof(struct trace_tail) : 0);
	draft->record = trace_reserve(&call->thread->cursor, draft->bytes);
	return draft->record;
}

void draft_write_tail(struct trace_tail *tail, const struct call *call);

ALWAYS_INLINE void draft_publish(const struct draft *draft, const struct call *call,
				 enum trace_type type)
{
	uint32_t head = TRACE_HEAD(type, draft->bytes, call->api);

	draft->record->start = call->start;
	draft->record->ticks = (uint32_t)(call->end - call->start);
	if (unlikely(draft->has_tail)) {
		draft_write_tail((struct trace_tail *)((uint8_t *)draft->record + draft->bytes) - 1,
				 call);
		head |= TRACE_HEAD_HAS_TAIL;
	}
	trace_publish(&draft->record->head, head);
}

static inline uint32_t stream_id(const struct call *call)
{
	return call->stream ? call->stream->id : 0;
}

#endif
