#include "core/entry.h"

#include "core/collectives.h"
#include "core/record.h"
#include "core/streams.h"

static bool may_block(const struct operation *operation)
{
	switch (operation->kind) {
	case OP_SYNC:
	case OP_SYNC_EVENT:
	case OP_DESTROY_STREAM:
	case OP_DESTROY_CONTEXT:
	case OP_RESET:
		return true;
	case OP_MEMORY:
		return operation->memory.syncs_context;
	default:
		return is_hccl_call(operation);
	}
}

void entry_announce(struct call *call, const struct operation *operation)
{
	if (!may_block(operation))
		return;
	call->stream = operation->on_stream ? stream_find(call->thread, operation->stream) : NULL;
	if (is_hccl_call(operation))
		collective_announce(call, operation);
	else
		record_entry(call, NULL, 0);
}
