#include "sim/rt/stream.h"

#include <stdlib.h>

enum {
	KNOWN_FLAGS = 0xffff,
	LEAST_PRIORITY = 7,
	DESTROY_BY_FORCE = 1,
};

void await_stream_list(const struct context *context)
{
	while (context->synchronizing)
		await_progress(NEVER);
}

int stream_create(struct context *context, uint32_t flags, struct stream **created)
{
	struct device *device = context->device;
	struct stream *stream;
	uint32_t id = 0;

	while (id < settings.chip.series->streams && device->stream_ids[id])
		id++;
	REQUIRE_OR(id < settings.chip.series->streams, ACL_ERROR_RT_NO_STREAM_RESOURCE);
	stream = handle_new(HANDLE_STREAM, sizeof(*stream) + queue_slots() * sizeof(uint64_t));
	REQUIRE_MEMORY(stream);
	stream->context = context;
	stream->id = (int32_t)id;
	stream->flags = flags;
	STAILQ_INIT(&stream->queue);
	device->stream_ids[id] = true;
	TAILQ_INSERT_TAIL(&device->streams, stream, link);
	*created = stream;
	return 0;
}

void stream_free(struct stream *stream)
{
	struct device *device = stream->context->device;

	handle_remove(HANDLE_STREAM, stream);
	stream_drop_held(stream);
	device->stream_ids[stream->id] = false;
	TAILQ_REMOVE(&device->streams, stream, link);
	free(stream);
	announce_progress();
}

void stream_destroy(struct stream *stream, bool force)
{
	handle_remove(HANDLE_STREAM, stream);
	stream->closing = true;
	if (force || stream->stopped)
		stream_abort(stream);
	/* Calls that began before this one may still sleep on the stream, and then add to it. */
	do {
		stream_drain(stream, NEVER);
		while (stream->sleepers || stream->context->synchronizing)
			await_progress(NEVER);
	} while (stream->finished < stream->submitted);
	stream_free(stream);
}

int any_stream(rtStream_t handle, struct stream **stream)
{
	struct context *context;

	*stream = handle;
	if (handle)
		return handle_check(HANDLE_STREAM, handle);
	TRY(current_context(&context));
	*stream = context->default_stream;
	return 0;
}

int visible_stream(rtStream_t handle, struct stream **stream)
{
	struct context *context;

	TRY(any_stream(handle, stream));
	return current_context(&context);
}

int own_stream(rtStream_t handle, struct stream **stream)
{
	TRY(visible_stream(handle, stream));
	return (*stream)->context == this_thread.context ? 0 : ACL_ERROR_RT_STREAM_CONTEXT;
}

rtError_t sim_rtStreamCreateWithFlags(rtStream_t *handle, int32_t priority, uint32_t flags)
{
	struct context *context;
	struct stream *stream;

	REQUIRE(handle && flags <= KNOWN_FLAGS);
	REQUIRE(!(flags & RT_STREAM_CP_PROCESS_USE) || flags == RT_STREAM_CP_PROCESS_USE);
	if (flags & RT_STREAM_HUGE)
		REQUIRE_FEATURE(HAS_HUGE_STREAMS);
	TRY(current_context(&context));
	await_stream_list(context);
	TRY(current_context(&context));
	TRY(stream_create(context, flags, &stream));
	stream->priority = (uint32_t)MIN_OF(MAX_OF(priority, 0), LEAST_PRIORITY);
	*handle = stream;
	tell_watchers(stream, STREAM_CREATED);
	return 0;
}

rtError_t sim_rtsStreamCreate(rtStream_t *handle, rtStreamCreateConfig_t *config)
{
	uint32_t flags = 0, priority = 0;

	REQUIRE(!config || config->attrs);
	for (size_t at = 0; config && at < config->numAttrs; at++) {
		const rtStreamCreateAttr_t *attribute = &config->attrs[at];

		if (attribute->id == RT_STREAM_CREATE_ATTR_FLAGS)
			flags = attribute->value.flags;
		else if (attribute->id == RT_STREAM_CREATE_ATTR_PRIORITY)
			priority = attribute->value.priority;
		else
			return ACL_ERROR_RT_PARAM_INVALID;
	}
	return sim_rtStreamCreateWithFlags(handle, (int32_t)priority, flags);
}

rtError_t sim_rtsStreamDestroy(rtStream_t handle, uint64_t flags)
{
	struct stream *stream;

	REQUIRE(handle && flags <= DESTROY_BY_FORCE);
	TRY(own_stream(handle, &stream));
	REQUIRE(stream != stream->context->default_stream);
	REQUIRE_NOT_CAPTURING(stream);
	REQUIRE_OR(!stream->model, ACL_ERROR_RT_STREAM_MODEL);
	tell_watchers(stream, STREAM_GOING);
	TRY(handle_check(HANDLE_STREAM, stream));
	stream_destroy(stream, flags);
	return 0;
}

rtError_t sim_rtStreamSynchronizeWithTimeout(rtStream_t handle, int32_t timeout_ms)
{
	struct stream *stream;
	uint64_t deadline;

	TRY(deadline_after(timeout_ms, &deadline));
	TRY(visible_stream(handle, &stream));
	REQUIRE_NOT_CAPTURING(stream);
	return stream->flags & UNTRACKED_STREAMS ? 0 : stream_synchronize(stream, deadline);
}

rtError_t sim_rtDeviceSynchronizeWithTimeout(int32_t timeout_ms)
{
	struct context *context;
	uint64_t deadline;
	int result = 0;

	TRY(deadline_after(timeout_ms, &deadline));
	TRY(current_context(&context));
	REQUIRE_OR(!context->captures, ACL_ERROR_RT_STREAM_CAPTURED);
	context->synchronizing++;
	for (struct stream *stream = TAILQ_FIRST(&context->device->streams); stream;
	     stream = TAILQ_NEXT(stream, link)) {
		if (stream->context == context && !(stream->flags & UNTRACKED_STREAMS)) {
			int error = stream_synchronize(stream, deadline);

			result = result ? result : error;
		}
	}
	context->synchronizing--;
	announce_progress();
	return result;
}

rtError_t sim_rtStreamQuery(rtStream_t handle)
{
	struct stream *stream;

	TRY(visible_stream(handle, &stream));
	REQUIRE_NOT_CAPTURING(stream);
	if (stream->flags & UNTRACKED_STREAMS)
		return 0;
	if (stream_reclaim(stream))
		TRY(visible_stream(handle, &stream));
	TRY(stream->context->failure);
	notice_events(stream);
	REQUIRE_OR(stream->finished == stream->submitted,
		   quietly(ACL_ERROR_RT_STREAM_NOT_COMPLETE));
	advance(&virtual_clock.seen_ns, stream->now_ns);
	return 0;
}

rtError_t sim_rtStreamAbort(rtStream_t handle)
{
	struct stream *stream;

	TRY(own_stream(handle, &stream));
	REQUIRE_OR(!stream->model, ACL_ERROR_RT_STREAM_MODEL);
	stream_abort(stream);
	return 0;
}

rtError_t sim_rtsStreamStop(rtStream_t handle)
{
	struct stream *stream;

	REQUIRE(handle);
	TRY(own_stream(handle, &stream));
	REQUIRE_FEATURE(HAS_STREAM_STOP);
	REQUIRE_OR(!stream->model, ACL_ERROR_RT_INTERNAL_ERROR);
	stream->stopped = true;
	if (stream->running)
		await_count(stream, stream->finished + 1, NEVER);
	return 0;
}

rtError_t sim_rtDeviceGetStreamPriorityRange(int32_t *least, int32_t *greatest)
{
	if (least)
		*least = LEAST_PRIORITY;
	if (greatest)
		*greatest = 0;
	return 0;
}

rtError_t sim_rtCtxGetCurrentDefaultStream(rtStream_t *handle)
{
	struct stream *stream;

	REQUIRE(handle);
	TRY(any_stream(NULL, &stream));
	*handle = stream;
	return 0;
}

rtError_t sim_rtsStreamGetAvailableNum(uint32_t *count)
{
	struct device *device;

	REQUIRE(count);
	TRY(current_device(&device));
	*count = 0;
	for (uint32_t id = 0; id < settings.chip.series->streams; id++)
		*count += !device->stream_ids[id];
	return 0;
}

rtError_t sim_rtGetTaskIdAndStreamID(uint32_t *task, uint32_t *stream)
{
	REQUIRE(task && stream);
	*task = this_thread.has_submitted ? this_thread.last_task : UINT32_MAX;
	*stream = this_thread.has_submitted ? this_thread.last_stream : UINT16_MAX;
	return 0;
}

MODEL(rtsGetThreadLastTaskId, sim_rtGetTaskIdAndStreamID(a0, &(uint32_t){ 0 }))
MODEL(rtStreamCreate, sim_rtStreamCreateWithFlags(a0, a1, 0))
SAME_MODEL(rtStreamCreateWithFlagsExternal, rtStreamCreateWithFlags)
MODEL(rtStreamDestroy, sim_rtsStreamDestroy(a0, 0))
MODEL(rtStreamDestroyForce, sim_rtsStreamDestroy(a0, DESTROY_BY_FORCE))
MODEL(rtStreamSynchronize, sim_rtStreamSynchronizeWithTimeout(a0, -1))
SAME_MODEL(rtsStreamSynchronize, rtStreamSynchronizeWithTimeout)
MODEL(rtDeviceSynchronize, sim_rtDeviceSynchronizeWithTimeout(-1))
SAME_MODEL(rtsDeviceSynchronize, rtDeviceSynchronizeWithTimeout)
SAME_MODEL(rtsStreamQuery, rtStreamQuery)
SAME_MODEL(rtsStreamAbort, rtStreamAbort)
SAME_MODEL(rtsStreamGetId, rtGetStreamId)
SAME_MODEL(rtsCtxGetCurrentDefaultStream, rtCtxGetCurrentDefaultStream)
SAME_MODEL(rtsDeviceGetStreamPriorityRange, rtDeviceGetStreamPriorityRange)
