/* Task groups: runs of captured kernels, which later launches can replace. */
#include <stdlib.h>

#include "sim/rt/graph.h"

struct place {
	struct stream *stream;
	uint32_t at;
};

struct task_group {
	SLIST_ENTRY(task_group) link;
	struct model *model;
	struct stream *open_on; /* while it is captured, and while it is updated */
	struct place *places;
	size_t count, updated;
};

struct update {
	struct task task;
	struct place place;
	struct task *kernel; /* the new one, and after the exchange the old one */
};

static int add_place(struct task_group *group, struct stream *stream, const struct task *task)
{
	struct place *places;

	REQUIRE_OR(stream == group->open_on, ACL_ERROR_STREAM_TASK_GROUP_INTR);
	REQUIRE_OR(task->replaceable, ACL_ERROR_RT_TASK_TYPE_NOT_SUPPORT);
	places = realloc(group->places, (group->count + 1) * sizeof(*places));
	REQUIRE_MEMORY(places);
	group->places = places;
	places[group->count++] = (struct place){ stream->capture, stream->capture->held.count };
	return 0;
}

int group_admit(struct stream *stream, struct task *task)
{
	struct capture *capture = &capture_of(stream)->capture;
	int result = capture->open_group ? add_place(capture->open_group, stream, task) : 0;

	if (result)
		capture->group_error = result;
	return result;
}

void destroy_groups(struct model *model)
{
	for (struct task_group *group; (group = SLIST_FIRST(&model->capture.groups));) {
		SLIST_REMOVE_HEAD(&model->capture.groups, link);
		free(group->places);
		handle_free(HANDLE_TASK_GROUP, group);
	}
}

static int capturing_stream(rtStream_t handle, struct stream **stream)
{
	REQUIRE_FEATURE(HAS_CAPTURE);
	REQUIRE(handle);
	TRY(own_stream(handle, stream));
	return (*stream)->capture ? 0 : ACL_ERROR_RT_STREAM_NOT_CAPTURED;
}

rtError_t sim_rtsStreamBeginTaskGrp(rtStream_t handle)
{
	struct task_group *group;
	struct stream *stream;
	struct model *model;

	TRY(capturing_stream(handle, &stream));
	model = capture_of(stream);
	REQUIRE_OR(!stream->in_group, ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	TRY(submit_prefetch_padding(stream));
	group = handle_new(HANDLE_TASK_GROUP, sizeof(*group));
	REQUIRE_MEMORY(group);
	group->model = model;
	group->open_on = stream;
	SLIST_INSERT_HEAD(&model->capture.groups, group, link);
	model->capture.open_group = group;
	stream->in_group = true;
	return 0;
}

rtError_t sim_rtsStreamEndTaskGrp(rtStream_t handle, rtTaskGrp_t *result)
{
	struct task_group *group;
	struct capture *capture;
	struct stream *stream;

	TRY(capturing_stream(handle, &stream));
	REQUIRE(result);
	*result = NULL;
	capture = &capture_of(stream)->capture;
	group = capture->open_group;
	REQUIRE_OR(stream->in_group, ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	REQUIRE_OR(group && group->open_on == stream, ACL_ERROR_RT_INTERNAL_ERROR);
	stream->in_group = false;
	capture->open_group = NULL;
	group->open_on = NULL;
	TRY(capture->group_error);
	REQUIRE_OR(capture->status == ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE,
		   ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED);
	*result = group;
	return 0;
}

static int updating_stream(rtStream_t handle, struct stream **stream)
{
	REQUIRE_FEATURE(HAS_CAPTURE);
	REQUIRE(handle);
	TRY(own_stream(handle, stream));
	REQUIRE_NOT_CAPTURING(*stream);
	return (*stream)->model ? ACL_ERROR_RT_STREAM_MODEL : 0;
}

rtError_t sim_rtsStreamBeginTaskUpdate(rtStream_t handle, rtTaskGrp_t group_handle)
{
	struct task_group *group = group_handle;
	struct stream *stream;

	TRY(updating_stream(handle, &stream));
	TRY(handle_check(HANDLE_TASK_GROUP, group));
	REQUIRE_OR(!stream->updated_group && !stream->in_group && !group->open_on,
		   ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	stream->updated_group = group;
	group->open_on = stream;
	group->updated = 0;
	return 0;
}

rtError_t sim_rtsStreamEndTaskUpdate(rtStream_t handle)
{
	struct task_group *group;
	struct stream *stream;

	TRY(updating_stream(handle, &stream));
	group = stream->updated_group;
	REQUIRE_OR(group, ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	stream->updated_group = NULL;
	TRY(handle_check(HANDLE_TASK_GROUP, group));
	group->open_on = NULL;
	return group->updated == group->count ? 0 : ACL_ERROR_RT_INTERNAL_ERROR;
}

static bool old_is_at_rest(struct task *task)
{
	const struct place *place = &((struct update *)task)->place;

	return !place->stream->running || place->stream->held.next != place->at;
}

/* Nothing orders this with a replay but the program's own events. */
static int run_update(struct task *task)
{
	struct update *update = (struct update *)task;
	struct task **slot = &update->place.stream->held.tasks[update->place.at];
	struct task *old = *slot, *new = update->kernel;

	new->stream = old->stream;
	new->id = old->id;
	new->sequence = old->sequence;
	new->tid = task->tid;
	new->op_info = old->op_info;
	new->extend_info = old->extend_info;
	new->is_held = true;
	old->op_info.bytes = old->extend_info.bytes = NULL;
	*slot = new;
	update->kernel = old;
	return 0;
}

static void describe(const struct task *task, FILE *line)
{
	const struct place *place = &((const struct update *)task)->place;

	fprintf(line, ",\"model\":%u,\"target_stream\":%d,\"target_task\":%u",
		place->stream->model->id, place->stream->id, place->at);
}

static void release(struct task *task)
{
	struct update *update = (struct update *)task;

	task_free(update->kernel);
	if (!--update->place.stream->model->users)
		announce_progress();
}

int group_update(struct stream *stream, struct task **task)
{
	static const struct task_type type = { "task_update", old_is_at_rest, run_update,
					       describe,      release,	      NULL };
	struct task_group *group = stream->updated_group;
	struct update *update;

	TRY(handle_check(HANDLE_TASK_GROUP, group));
	REQUIRE_OR((*task)->replaceable, ACL_ERROR_RT_TASK_TYPE_NOT_SUPPORT);
	REQUIRE_OR(group->updated < group->count, ACL_ERROR_RT_INTERNAL_ERROR);
	update = task_new(&type, sizeof(*update));
	REQUIRE_MEMORY(update);
	update->place = group->places[group->updated++];
	update->kernel = *task;
	group->model->users++;
	*task = &update->task;
	return 0;
}
