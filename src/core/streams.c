#include "core/streams.h"

#include <stdlib.h>

#include "cann/calls.h"

struct map streams_by_handle;

static struct map trace_ids; /* by device and the runtime's id, which the runtime reuses */
static struct stream *_Atomic streams;
static struct retired retired = RETIRED_INITIALIZER(retired);

struct stream *streams_first(void)
{
	return streams;
}

static uint32_t trace_id(int32_t device, int32_t runtime_id)
{
	static uint32_t defined;
	uint64_t key = (uint64_t)(uint32_t)device + 1;
	struct trace_stream record = { .id = defined + 1,
				       .device = device,
				       .runtime_id = runtime_id };
	uint32_t id = (uint32_t)map_get(&trace_ids, key, (uint32_t)runtime_id);

	if (id || !trace_define(TRACE_STREAM, &record, sizeof(record), NULL, 0))
		return id;
	map_put(&trace_ids, key, (uint32_t)runtime_id, record.id);
	return ++defined;
}

static struct stream *new_stream(struct context *context)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	if (stream) {
		pthread_mutex_init(&stream->samples.sequence_lock, NULL);
		stream->context = context;
		stream->next = streams;
		streams = stream;
	}
	return stream;
}

/* A context keeps its default stream's entry, ended or not, until it has another. */
static void retire_if_unused(struct stream *stream)
{
	if (stream && !stream->alive && stream != stream->context->default_stream)
		retired_add(&retired, &stream->retiree, stream);
}

enum stream_origin {
	STREAM_SEEN,
	STREAM_UNSEEN,
};

/* The handle is NULL only for a default stream on a runtime that will not tell its handle. */
static struct stream *describe_stream(struct context *context, aclrtStream handle, bool detached,
				      enum stream_origin origin)
{
	struct stream *stream;
	int32_t runtime_id;

	if (cann_stream_id(handle, &runtime_id))
		runtime_id = -1;

	registries_lock();
	stream = handle ? (struct stream *)map_get(&streams_by_handle, (uintptr_t)handle, 0)
			: context->default_stream;
	if (!stream && (stream = retired_oldest(&retired)))
		map_put(&streams_by_handle, (uintptr_t)stream->handle, 0, 0);
	if (!stream)
		stream = new_stream(context);
	if (stream) {
		retired_remove(&retired, &stream->retiree);
		stream->id = trace_id(context->device, runtime_id);
		stream->runtime_id = runtime_id;
		stream->handle = handle;
		stream->context = context;
		stream->detached = detached;
		stream->origin_unknown = origin == STREAM_UNSEEN;
		stream->described_at = clock_ticks();
		stream->bound = false;
		graphs_forget_stream(stream);
		stream->alive = true;
		map_put(&streams_by_handle, (uintptr_t)handle, 0, (uintptr_t)stream);
	}
	registries_unlock();
	return stream;
}

void streams_describe_default(struct context *context)
{
	aclrtStream default_handle;
	struct stream *default_stream, *former;

	if (cann_default_stream(&default_handle))
		default_handle = NULL;
	default_stream = describe_stream(context, default_handle, false, STREAM_SEEN);
	registries_lock();
	former = context->default_stream;
	if (former != default_stream) {
		context->default_stream = default_stream;
		retire_if_unused(former);
	}
	registries_unlock();
}

struct stream *stream_learn(struct thread *thread, aclrtStream handle)
{
	struct context *context = context_learn(thread);
	struct stream *stream = stream_find(thread, handle);

	if (stream || !context || !handle || session.runtime_inherited)
		return stream;
	return describe_stream(context, handle, false, STREAM_UNSEEN);
}

/* Another thread may have been given the handle since the call that ended it began. */
static void end_stream(struct stream *stream, uint64_t call_start)
{
	registries_lock();
	if (stream->alive && stream->described_at < call_start) {
		graphs_forget_stream(stream);
		stream->alive = false;
		retire_if_unused(stream);
	}
	registries_unlock();
}

void stream_observe(struct call *call, const struct operation *operation)
{
	struct stream *stream = call->stream;
	bool done = !call->result;

	if (operation->kind == OP_CREATE_STREAM && done && !session.runtime_inherited &&
	    context_learn(call->thread))
		call->stream = describe_stream(call->thread->context, operation->stream,
					       operation->detached, STREAM_SEEN);
	if (operation->kind == OP_DESTROY_STREAM && done && stream)
		end_stream(stream, call->start);
}

void streams_forget_context(const struct context *context)
{
	for (struct stream *stream = streams; stream; stream = stream->next)
		if (stream->context == context)
			end_stream(stream, UINT64_MAX);
}
