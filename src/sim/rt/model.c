/* A model's life, and the building of one from streams that the program binds to it. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "sim/rt/graph.h"

#define DESTROY_PATIENCE_NS (10 * NS_PER_SECOND)

struct destroy_callback {
	SLIST_ENTRY(destroy_callback) link;
	rtCallback_t function;
	void *argument;
};

static const struct task_type end_type = { .name = "model_end" };

static LIST_HEAD(, model) models;
static struct arena ids = { .untouched.end = UINT16_MAX };

int model_create(struct context *context, struct model **created)
{
	uint64_t id = arena_take(&ids, 1);
	struct model *model;

	REQUIRE_MEMORY(id != NO_RANGE);
	model = handle_new(HANDLE_MODEL, sizeof(*model));
	if (!model) {
		arena_give(&ids, id, 1);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	model->context = context;
	model->id = (uint32_t)id;
	LIST_INSERT_HEAD(&models, model, link);
	*created = model;
	return 0;
}

static void unbind(struct stream *stream)
{
	stream->model = NULL;
	stream_drop_held(stream);
}

static bool await_idle(const struct model *model, uint64_t deadline)
{
	while (model->users || model->busy_streams)
		if (!reclaim_device(model->context->device) && !await_progress(deadline))
			return false;
	return true;
}

void model_destroy(struct model *model)
{
	handle_remove(HANDLE_MODEL, model);
	LIST_REMOVE(model, link);
	capture_close(model);
	await_idle(model, NEVER);
	destroy_conditions(model);
	destroy_groups(model);
	FOR_MODEL_STREAMS(stream, model) {
		unbind(stream);
		if (model->captured)
			stream_free(stream);
	}
	for (struct added_stream *added; (added = SLIST_FIRST(&model->added));) {
		SLIST_REMOVE_HEAD(&model->added, link);
		notify_destroy(added->before);
		notify_destroy(added->after);
		notify_destroy(added->joined);
		free(added);
	}
	for (struct external_event *each; (each = SLIST_FIRST(&model->externals));) {
		SLIST_REMOVE_HEAD(&model->externals, link);
		free(each);
	}
	for (struct destroy_callback *each; (each = SLIST_FIRST(&model->destroy_callbacks));) {
		SLIST_REMOVE_HEAD(&model->destroy_callbacks, link);
		UNLOCKED(each->function(each->argument));
		free(each);
	}
	arena_give(&ids, model->id, 1);
	free(model);
}

static struct model *first_model(const struct context *context)
{
	struct model *model = LIST_FIRST(&models);

	while (model && (model->context != context || model->parent))
		model = LIST_NEXT(model, link);
	return model;
}

void destroy_models(const struct context *context)
{
	for (struct model *model; (model = first_model(context));)
		model_destroy(model);
}

int own_model(const struct model *model)
{
	struct context *context;

	TRY(handle_check(HANDLE_MODEL, model));
	TRY(current_context(&context));
	return model->context == context ? 0 : ACL_ERROR_RT_MODEL_CONTEXT;
}

int whole_model(const struct model *model)
{
	TRY(own_model(model));
	return model->parent ? quietly_unsupported() : 0;
}

static int built_model(const struct model *model)
{
	TRY(own_model(model));
	REQUIRE(!model->captured);
	return 0;
}

rtError_t sim_rtModelCreate(rtModel_t *handle, uint32_t flags)
{
	struct context *context;

	(void)flags;
	REQUIRE(handle);
	TRY(current_context(&context));
	return model_create(context, (struct model **)handle);
}

rtError_t sim_rtModelBindStream(rtModel_t handle, rtStream_t stream_handle, uint32_t flags)
{
	struct stream *stream;

	TRY(built_model(handle));
	TRY(own_stream(stream_handle, &stream));
	REQUIRE_NOT_CAPTURING(stream);
	REQUIRE(!(stream->flags & RT_STREAM_CP_PROCESS_USE));
	REQUIRE_OR(!stream->failure_mode && !(stream->flags & RT_STREAM_FAST_LAUNCH),
		   ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	REQUIRE_OR(!stream->model, ACL_ERROR_RT_STREAM_MODEL);
	stream->model = handle;
	stream->held.starts_model = flags == ACL_MODEL_STREAM_FLAG_HEAD;
	return 0;
}

rtError_t sim_rtModelUnbindStream(rtModel_t handle, rtStream_t stream_handle)
{
	struct model *model = handle;
	struct stream *stream;

	TRY(built_model(model));
	TRY(own_stream(stream_handle, &stream));
	REQUIRE_NOT_CAPTURING(stream);
	REQUIRE_OR(stream->model == model, ACL_ERROR_RT_STREAM_MODEL);
	REQUIRE_OR(!model->users && !model->busy_streams, ACL_ERROR_RT_MODEL_RUNNING);
	unbind(stream);
	return 0;
}

rtError_t sim_rtEndGraph(rtModel_t handle, rtStream_t stream_handle)
{
	struct model *model = handle;
	struct stream *stream;

	TRY(built_model(model));
	TRY(own_stream(stream_handle, &stream));
	REQUIRE_NOT_CAPTURING(stream);
	REQUIRE_OR(!model->has_end && stream->model == model, ACL_ERROR_RT_INTERNAL_ERROR);
	TRY(submit_bare(stream, &end_type));
	model->has_end = true;
	return 0;
}

rtError_t sim_rtModelLoadComplete(rtModel_t handle)
{
	TRY(built_model(handle));
	((struct model *)handle)->complete = true;
	return 0;
}

rtError_t sim_rtModelDestroy(rtModel_t handle)
{
	struct model *model = handle;
	bool idle;

	TRY(whole_model(model));
	REQUIRE_OR(!model->capture.status, ACL_ERROR_RT_MODEL_CAPTURED);
	/* No other thread can then destroy it during the wait. */
	handle_remove(HANDLE_MODEL, model);
	idle = await_idle(model, clock_ns(CLOCK_MONOTONIC) + DESTROY_PATIENCE_NS);
	if (!idle) {
		handle_add(HANDLE_MODEL, model);
		return ACL_ERROR_RT_MODEL_RUNNING;
	}
	model_destroy(model);
	return 0;
}

static struct destroy_callback *find_callback(const struct model *model, rtCallback_t function)
{
	struct destroy_callback *each = SLIST_FIRST(&model->destroy_callbacks);

	while (each && each->function != function)
		each = SLIST_NEXT(each, link);
	return each;
}

rtError_t sim_rtModelDestroyRegisterCallback(rtModel_t handle, rtCallback_t function,
					     void *argument)
{
	struct model *model = handle;
	struct destroy_callback *callback;

	TRY(handle_check(HANDLE_MODEL, model));
	REQUIRE_OR(!model->parent, quietly_unsupported());
	REQUIRE(function && !find_callback(model, function));
	callback = malloc(sizeof(*callback));
	REQUIRE_MEMORY(callback);
	*callback = (struct destroy_callback){ .function = function, .argument = argument };
	SLIST_INSERT_HEAD(&model->destroy_callbacks, callback, link);
	return 0;
}

rtError_t sim_rtModelDestroyUnregisterCallback(rtModel_t handle, rtCallback_t function)
{
	struct model *model = handle;
	struct destroy_callback *callback;

	TRY(handle_check(HANDLE_MODEL, model));
	callback = find_callback(model, function);
	REQUIRE(callback);
	SLIST_REMOVE(&model->destroy_callbacks, callback, destroy_callback, link);
	free(callback);
	return 0;
}

rtError_t sim_rtModelGetId(rtModel_t handle, uint32_t *id)
{
	TRY(handle_check(HANDLE_MODEL, handle));
	REQUIRE(id);
	*id = ((struct model *)handle)->id;
	return 0;
}

rtError_t sim_rtModelGetStreams(rtModel_t handle, rtStream_t *streams, uint32_t *count)
{
	struct model *model = handle;
	uint32_t found = 0;

	TRY(whole_model(model));
	REQUIRE(count);
	FOR_MODEL_STREAMS(stream, model) {
		REQUIRE_OR(!streams || found < *count, ACL_ERROR_RT_INSUFFICIENT_INPUT_ARRAY);
		if (streams)
			streams[found] = stream;
		found++;
	}
	*count = found;
	return 0;
}

rtError_t sim_rtsModelSetName(rtModel_t handle, const char *name)
{
	struct model *model = handle;

	TRY(own_model(model));
	REQUIRE(name && strlen(name) < sizeof(model->name));
	memcpy(model->name, name, strlen(name) + 1);
	return 0;
}

rtError_t sim_rtsModelGetName(rtModel_t handle, uint32_t room, char *name)
{
	const struct model *model = handle;

	TRY(own_model(model));
	REQUIRE(name && strlen(model->name) < room);
	memcpy(name, model->name, strlen(model->name) + 1);
	return 0;
}

SAME_MODEL(rtsModelCreate, rtModelCreate)
SAME_MODEL(rtsModelBindStream, rtModelBindStream)
SAME_MODEL(rtsModelUnbindStream, rtModelUnbindStream)
SAME_MODEL(rtsModelDestroy, rtModelDestroy)
