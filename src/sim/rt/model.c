/* Models, as far as binding goes: a bound stream holds its tasks instead of running them. */
#include "sim/rt/stream.h"

struct model {
	struct context *context;
};

rtError_t sim_rtModelCreate(rtModel_t *handle, uint32_t flags)
{
	struct context *context;
	struct model *model;

	(void)flags;
	REQUIRE(handle);
	TRY(current_context(&context));
	model = handle_new(HANDLE_MODEL, sizeof(*model));
	REQUIRE_MEMORY(model);
	model->context = context;
	*handle = model;
	return 0;
}

static int own_model(const struct model *model)
{
	struct context *context;

	TRY(handle_check(HANDLE_MODEL, model));
	TRY(current_context(&context));
	return model->context == context ? 0 : ACL_ERROR_RT_MODEL_CONTEXT;
}

rtError_t sim_rtModelBindStream(rtModel_t handle, rtStream_t stream_handle, uint32_t flags)
{
	struct stream *stream;

	(void)flags;
	TRY(own_model(handle));
	TRY(own_stream(stream_handle, &stream));
	REQUIRE(!(stream->flags & RT_STREAM_CP_PROCESS_USE));
	REQUIRE_OR(!stream->failure_mode && !(stream->flags & RT_STREAM_FAST_LAUNCH),
		   ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	REQUIRE_OR(!stream->model, ACL_ERROR_RT_STREAM_MODEL);
	stream->model = handle;
	return 0;
}

static void unbind(struct stream *stream)
{
	stream->model = NULL;
	stream_drop_held(stream);
}

rtError_t sim_rtModelUnbindStream(rtModel_t handle, rtStream_t stream_handle)
{
	struct stream *stream;

	TRY(own_model(handle));
	TRY(own_stream(stream_handle, &stream));
	REQUIRE_OR(stream->model == handle, ACL_ERROR_RT_STREAM_MODEL);
	unbind(stream);
	return 0;
}

rtError_t sim_rtModelDestroy(rtModel_t handle)
{
	struct model *model = handle;

	TRY(own_model(model));
	for (struct stream *stream = TAILQ_FIRST(&model->context->device->streams); stream;
	     stream = TAILQ_NEXT(stream, link))
		if (stream->model == model)
			unbind(stream);
	handle_free(HANDLE_MODEL, model);
	return 0;
}

/* No capture can begin, so none is ever open. */
rtError_t sim_rtStreamGetCaptureInfo(rtStream_t handle, rtStreamCaptureStatus *status,
				     rtModel_t *model)
{
	struct stream *stream;

	REQUIRE_FEATURE(HAS_CAPTURE);
	REQUIRE(status);
	TRY(any_stream(handle, &stream));
	*status = 0;
	if (model)
		*model = NULL;
	return 0;
}

SAME_MODEL(rtsModelCreate, rtModelCreate)
SAME_MODEL(rtsModelBindStream, rtModelBindStream)
SAME_MODEL(rtsModelUnbindStream, rtModelUnbindStream)
SAME_MODEL(rtsModelDestroy, rtModelDestroy)
