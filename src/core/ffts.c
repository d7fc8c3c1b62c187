#include "core/ffts.h"

#include <string.h>

#include "core/draft.h"

enum {
	ADDRESS_HIGH_BITS = 0x1ffff
};

static size_t readable_contexts(const rtFftsPlusTaskInfo_t *task)
{
	return task->descAddrType == RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_HOST
		       ? task->descBufLen / sizeof(rtFftsPlusWriteValueCtx_t)
		       : 0;
}

/* Every kind of context has the same size, and starts with its type. */
static const rtFftsPlusWriteValueCtx_t *context_at(const rtFftsPlusTaskInfo_t *task, size_t at)
{
	return (const rtFftsPlusWriteValueCtx_t *)task->descBuf + at;
}

bool ffts_next_doorbell(const rtFftsPlusTaskInfo_t *task, size_t *at,
			struct trace_doorbell *doorbell)
{
	const rtFftsPlusWriteValueCtx_t *context;
	uint32_t high;

	do {
		if (*at >= readable_contexts(task))
			return false;
		context = context_at(task, (*at)++);
	} while (context->contextType != RT_CTX_TYPE_WRITE_VALUE_RDMA);
	memcpy(&high, context->padding2, sizeof(high));
	*doorbell = (struct trace_doorbell){
		.address = (uint64_t)(high & ADDRESS_HIGH_BITS) << 32 | context->writeAddressBaseL,
		.value = (uint64_t)context->writeValue[1] << 32 | context->writeValue[0],
		.step = (uint16_t)context->res12[1],
		.context = (uint16_t)(*at - 1),
	};
	return true;
}

static size_t kind_of(uint16_t type)
{
	static const uint16_t types[] = {
#define X(number, key) number,
		TRACE_CONTEXT_TYPES(X)
#undef X
	};

	for (size_t kind = 0; kind < ARRAY_SIZE(types); kind++)
		if (types[kind] == type)
			return kind;
	return TRACE_CONTEXT_KINDS - 1;
}

void ffts_record(const struct call *call, const rtFftsPlusTaskInfo_t *task)
{
	const struct graph *graph = call->stream ? call->stream->in.graph : NULL;
	struct trace_ffts fixed = {
		.stream = stream_id(call),
		.graph = graph ? graph->id : 0,
		.contexts = task->fftsPlusSqe->totalContextNum,
		.on_device = task->descAddrType != RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_HOST,
	};
	struct trace_ffts *record;
	struct draft draft;

	for (size_t at = 0; at < readable_contexts(task); at++)
		fixed.by_kind[kind_of(context_at(task, at)->contextType)]++;
	fixed.count = (uint16_t)MIN_OF(fixed.by_kind[kind_of(RT_CTX_TYPE_WRITE_VALUE_RDMA)],
				       TRACE_MOST_DOORBELLS);
	if (!draft_begin(&draft, call, sizeof(fixed) + fixed.count * sizeof(fixed.doorbells[0]))) {
		trace_count_loss(false);
		return;
	}
	record = (struct trace_ffts *)draft.record;
	*record = fixed;
	for (size_t at = 0, kept = 0; kept < fixed.count; kept++)
		ffts_next_doorbell(task, &at, &record->doorbells[kept]);
	draft_publish(&draft, call, TRACE_FFTS);
}

void ffts_add_parts(const struct graph *graph, const struct stream *stream,
		    const rtFftsPlusTaskInfo_t *task)
{
	struct trace_part part = { .kind = PART_DOORBELL };
	bool any = false;

	for (size_t at = 0; ffts_next_doorbell(task, &at, &part.doorbell); any = true)
		graph_add_part(graph, stream, &part);
	if (any)
		graph_add_part(graph, stream, &(struct trace_part){ .kind = PART_ADVANCE });
}
