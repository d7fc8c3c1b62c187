/* Opening and closing a capture, the streams that take part in it, and what it forbids. */
#include <stdlib.h>
#include <string.h>

#include "sim/rt/graph.h"
#include "sim/rt/signal.h"

enum {
	UNCAPTURABLE = RT_STREAM_AICPU | RT_STREAM_FORBIDDEN_DEFAULT | RT_STREAM_CP_PROCESS_USE,
	/* A capture goes on in a new stream when no more slots than these are left. */
	RESERVED_SLOTS = 32,
	MAX_OP_INFO = 64 << 10,
	MAX_EXTEND_INFO = 4096,
};

#define FOR_DEVICE_STREAMS(stream, context) TAILQ_FOREACH(stream, &(context)->device->streams, link)

static __thread aclmdlRICaptureMode thread_mode;

static int new_inner_stream(struct model *model, const struct stream *outer, enum capture_role role,
			    struct stream **inner)
{
	TRY(stream_create(model->context, RT_STREAM_PERSISTENT, inner));
	(*inner)->model = model;
	(*inner)->held.role = role;
	(*inner)->held.captured_from = outer->id;
	return 0;
}

static int enter(struct stream *stream, struct model *model, enum capture_role role)
{
	REQUIRE_OR(model->capture.status == ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE,
		   ACL_ERROR_RT_INTERNAL_ERROR);
	REQUIRE_NOT_CAPTURING(stream);
	TRY(new_inner_stream(model, stream, role, &stream->capture));
	stream->capture->held.starts_model = true;
	return 0;
}

static int check_capturable(const struct stream *stream, int as_default)
{
	REQUIRE_OR(!(stream->flags & UNCAPTURABLE), ACL_ERROR_RT_INTERNAL_ERROR);
	REQUIRE_OR(!stream->model, ACL_ERROR_RT_STREAM_MODEL);
	return stream == stream->context->default_stream ? as_default : 0;
}

static int capturable_stream(rtStream_t handle, struct stream **stream)
{
	REQUIRE_FEATURE(HAS_CAPTURE);
	REQUIRE(handle);
	TRY(own_stream(handle, stream));
	return check_capturable(*stream, ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
}

int capture_join(struct stream *stream, struct model *model)
{
	int result;

	TRY(check_capturable(stream, ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT));
	if (!stream->capture)
		result = enter(stream, model, CAPTURE_SIDE);
	else
		result = capture_of(stream) == model ? 0 : ACL_ERROR_STREAM_CAPTURE_CONFLICT;
	if (result) {
		capture_invalidate(model);
		capture_invalidate(capture_of(stream));
	}
	return result;
}

void capture_invalidate(struct model *model)
{
	if (model)
		model->capture.status = ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED;
}

static int make_room(struct stream *stream)
{
	struct stream *full = stream->capture, *next;

	if (full->held.count + RESERVED_SLOTS < settings.chip.series->queue_depth)
		return 0;
	TRY(new_inner_stream(full->model, stream, full->held.role, &next));
	stream->capture = next;
	return submit_activation(full, next);
}

int capture_redirect(struct stream **stream, struct task *task)
{
	int result = make_room(*stream);

	if (!result)
		result = group_admit(*stream, task);
	if (result)
		capture_invalidate(capture_of(*stream));
	*stream = (*stream)->capture;
	return result;
}

void capture_close(struct model *model)
{
	struct stream *stream;

	if (!model->capture.status)
		return;
	FOR_DEVICE_STREAMS(stream, model->context)
		if (capture_of(stream) == model)
			stream->capture = NULL;
	forget_captured_events(model);
	model->capture.status = ACL_MODEL_RI_CAPTURE_STATUS_NONE;
	model->capture.caches_op_info = false;
	model->context->captures--;
}

/* A branch stays until its whole model goes. */
static void abandon(struct model *model)
{
	if (model->parent)
		capture_close(model);
	else
		model_destroy(model);
}

/* Into the branch, or else into a new model. */
static int begin(rtStream_t handle, struct model *model, rtStreamCaptureMode mode)
{
	struct stream *stream;
	int result;

	TRY(capturable_stream(handle, &stream));
	REQUIRE(mode >= 0 && mode <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
	await_stream_list(stream->context);
	if (model) {
		TRY(own_model(model));
		REQUIRE(model->parent);
		REQUIRE_OR(!model->capture.tid, ACL_ERROR_RT_MODEL_CAPTURED);
	}
	REQUIRE_NOT_CAPTURING(stream);
	if (!model)
		TRY(model_create(stream->context, &model));
	model->captured = true;
	model->capture =
		(struct capture){ ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE, mode, this_thread.tid,
				  .caches_op_info = stream->caches_op_info };
	stream->context->captures++;
	result = enter(stream, model, CAPTURE_ORIGIN);
	if (result)
		abandon(model);
	return result;
}

MODEL(rtStreamBeginCapture, begin(a0, NULL, a1))
MODEL(rtStreamBeginCaptureToModel, begin(a0, a1, a2))

/* Each side stream must end in a record that is waited for, and one of those by the origin. */
static bool is_joined(const struct model *model)
{
	bool has_sides = false, reaches_origin = false;
	struct stream *stream;

	FOR_DEVICE_STREAMS(stream, model->context) {
		const struct held *held =
			capture_of(stream) == model ? &stream->capture->held : NULL;
		const struct signal *last;

		if (!held || held->role != CAPTURE_SIDE)
			continue;
		last = held->count ? signal_recorded_by(held->tasks[held->count - 1]) : NULL;
		if (!last || !last->waited_for)
			return false;
		has_sides = true;
		reaches_origin |= last->waited_for_by_origin;
	}
	return !has_sides || reaches_origin;
}

static int complete(struct model *model, struct stream *origin)
{
	const struct capture *capture = &model->capture;
	const struct added_stream *added;

	REQUIRE_OR(capture->tid == this_thread.tid ||
			   capture->mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED,
		   ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD);
	REQUIRE_OR(capture->status == ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE,
		   ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED);
	REQUIRE_OR(branches_are_complete(model), ACL_ERROR_RT_SUB_ACLGRAPH_IS_CAPTURING);
	REQUIRE_OR(!capture->open_group, ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	REQUIRE_OR(is_joined(model), ACL_ERROR_RT_STREAM_UNJOINED);
	SLIST_FOREACH(added, &model->added, link) {
		TRY(sim_rtNotifyRecord(added->joined, added->stream));
		TRY(sim_rtNotifyWait(added->joined, origin));
	}
	model->has_end = model->complete = true;
	capture_close(model);
	return 0;
}

rtError_t sim_rtStreamEndCapture(rtStream_t handle, rtModel_t *result)
{
	struct stream *stream;
	struct model *model;
	int error;

	TRY(capturable_stream(handle, &stream));
	REQUIRE_OR(stream->capture, ACL_ERROR_RT_STREAM_NOT_CAPTURED);
	REQUIRE(result);
	*result = NULL;
	REQUIRE_OR(stream->capture->held.role == CAPTURE_ORIGIN,
		   ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED);
	model = capture_of(stream);
	error = complete(model, stream);
	if (error)
		abandon(model);
	else
		*result = model;
	return error;
}

rtError_t sim_rtStreamAddToModel(rtStream_t handle, rtModel_t model_handle)
{
	struct model *model = model_handle;
	struct added_stream *added;
	struct stream *stream;
	int result;

	TRY(capturable_stream(handle, &stream));
	TRY(own_model(model));
	REQUIRE(model->captured);
	if (model->parent)
		return not_modelled("adding a stream to a branch");
	SLIST_FOREACH(added, &model->added, link)
		if (added->stream == stream)
			return 0;
	result = enter(stream, model, CAPTURE_ADDED);
	if (result) {
		capture_invalidate(model->capture.status ? model : NULL);
		return result;
	}
	added = calloc(1, sizeof(*added));
	REQUIRE_MEMORY(added);
	added->stream = stream;
	SLIST_INSERT_HEAD(&model->added, added, link);
	TRY(sim_rtsNotifyCreate(&added->before, 0));
	TRY(sim_rtsNotifyCreate(&added->after, 0));
	return sim_rtsNotifyCreate(&added->joined, 0);
}

rtError_t sim_rtStreamGetCaptureInfo(rtStream_t handle, rtStreamCaptureStatus *status,
				     rtModel_t *model)
{
	struct stream *stream;

	REQUIRE_FEATURE(HAS_CAPTURE);
	REQUIRE(status);
	TRY(any_stream(handle, &stream));
	/* A capture that has been spoilt reads as active, until its end is refused. */
	*status = stream->capture ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE
				  : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
	if (model)
		*model = capture_of(stream);
	return 0;
}

rtError_t sim_rtThreadExchangeCaptureMode(rtStreamCaptureMode *mode)
{
	aclmdlRICaptureMode before = thread_mode;

	REQUIRE_FEATURE(HAS_CAPTURE);
	REQUIRE(mode && *mode >= 0 && *mode <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
	TRY(current_context(&(struct context *){ NULL }));
	thread_mode = *mode;
	*mode = before;
	return 0;
}

static bool forbids_this_thread(const struct capture *capture)
{
	if (capture->mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
		return false;
	return capture->tid == this_thread.tid ||
	       (capture->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL &&
		thread_mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
}

int check_capture_mode(const struct context *context)
{
	struct stream *stream;

	if (!context->captures || thread_mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
		return 0;
	FOR_DEVICE_STREAMS(stream, context)
		if (stream->context == context && stream->capture)
			REQUIRE_OR(!forbids_this_thread(&capture_of(stream)->capture),
				   ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
	return 0;
}

/* The thread's last task, which a model must hold. */
static int last_held_task(struct task **task)
{
	struct context *context;
	struct stream *stream;

	TRY(current_context(&context));
	FOR_DEVICE_STREAMS(stream, context) {
		uint64_t at = this_thread.last_task - stream->submitted;

		if (!this_thread.has_submitted || (uint32_t)stream->id != this_thread.last_stream)
			continue;
		REQUIRE_OR(stream->context == context, ACL_ERROR_RT_STREAM_CONTEXT);
		if (stream->model && at < stream->held.count) {
			*task = stream->held.tasks[at];
			return 0;
		}
	}
	return ACL_ERROR_RT_INTERNAL_ERROR;
}

static int attach(struct attachment *attachment, const void *bytes, size_t size)
{
	uint8_t *copy = realloc(attachment->bytes, size);

	REQUIRE_MEMORY(copy);
	*attachment = (struct attachment){ memcpy(copy, bytes, size), size };
	return 0;
}

rtError_t sim_rtCacheLastTaskOpInfo(const void *bytes, size_t size)
{
	struct task *task;

	REQUIRE_FEATURE(HAS_CAPTURE);
	REQUIRE(bytes && size && size <= MAX_OP_INFO);
	TRY(last_held_task(&task));
	REQUIRE_OR(task->stream->model->capture.caches_op_info, ACL_ERROR_RT_INTERNAL_ERROR);
	return attach(&task->op_info, bytes, size);
}

rtError_t sim_rtCacheLastTaskExtendInfo(const char *bytes, size_t size)
{
	struct task *task;

	REQUIRE_FEATURE(HAS_CAPTURE);
	REQUIRE(bytes && size);
	TRY(last_held_task(&task));
	return attach(&task->extend_info, bytes, MIN_OF(size, MAX_EXTEND_INFO));
}
