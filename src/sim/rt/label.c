/* Labels, and the jump to one of several, within a stream that a model holds. */
#include <string.h>

#include "sim/device/memory.h"
#include "sim/rt/stream.h"

struct label {
	const struct stream *stream; /* null until it is set */
	uint32_t at;
};

struct label_list {
	size_t count;
	struct label *labels[];
};

struct jump {
	struct task task;
	uint64_t index_address;
	uint32_t limit;
	const struct label_list *list;
};

rtError_t sim_rtsLabelCreate(rtLabel_t *handle)
{
	REQUIRE(handle);
	TRY(current_context(&(struct context *){ NULL }));
	*handle = handle_new(HANDLE_LABEL, sizeof(struct label));
	REQUIRE_MEMORY(*handle);
	return 0;
}

rtError_t sim_rtsLabelSwitchListCreate(rtLabel_t *labels, size_t count, void **handle)
{
	struct label_list *list;

	REQUIRE(labels && count && count <= UINT16_MAX && handle);
	list = *handle = handle_new(HANDLE_LABEL_LIST, sizeof(*list) + count * sizeof(*labels));
	REQUIRE_MEMORY(list);
	list->count = count;
	memcpy(list->labels, labels, count * sizeof(*labels));
	return 0;
}

static int destroy(enum handle_kind kind, void *handle)
{
	TRY(handle_check(kind, handle));
	handle_free(kind, handle);
	return 0;
}

static int bound_stream(rtStream_t handle, struct stream **stream)
{
	TRY(own_stream(handle, stream));
	REQUIRE_NOT_CAPTURING(*stream);
	return (*stream)->model ? 0 : ACL_ERROR_RT_STREAM_MODEL;
}

rtError_t sim_rtsLabelSet(rtLabel_t handle, rtStream_t stream_handle)
{
	static const struct task_type type = { .name = "label" };
	struct label *label = handle;
	struct stream *stream;

	TRY(handle_check(HANDLE_LABEL, label));
	TRY(bound_stream(stream_handle, &stream));
	REQUIRE(!label->stream);
	TRY(submit_bare(stream, &type));
	*label = (struct label){ stream, stream->held.count - 1 };
	return 0;
}

/* An index that is too large takes the last label. */
static int run_jump(struct task *task)
{
	const struct jump *jump = (struct jump *)task;
	const struct label *label;
	uint32_t index;

	let_host_in();
	REQUIRE_OR(memory_read(&index, jump->index_address, sizeof(index)), ACL_ERROR_RT_SYS_DMA);
	TRY(handle_check(HANDLE_LABEL_LIST, jump->list));
	label = jump->list->labels[MIN_OF(index, jump->limit - 1)];
	TRY(handle_check(HANDLE_LABEL, label));
	REQUIRE(label->stream == task->stream && label->at < label->stream->held.count);
	stream_go_to(task->stream, label->at + 1);
	return 0;
}

rtError_t sim_rtsLabelSwitchByIndex(void *index, uint32_t limit, void *handle,
				    rtStream_t stream_handle)
{
	static const struct task_type type = { "label_switch", .run = run_jump };
	const struct label_list *list = handle;
	struct stream *stream;
	struct jump *jump;

	TRY(handle_check(HANDLE_LABEL_LIST, list));
	REQUIRE(index && limit && limit <= list->count);
	TRY(bound_stream(stream_handle, &stream));
	jump = task_new(&type, sizeof(*jump));
	REQUIRE_MEMORY(jump);
	*jump = (struct jump){ jump->task, (uintptr_t)index, limit, list };
	return stream_submit(stream, &jump->task);
}

MODEL(rtsLabelDestroy, destroy(HANDLE_LABEL, a0))
MODEL(rtsLabelSwitchListDestroy, destroy(HANDLE_LABEL_LIST, a0))
