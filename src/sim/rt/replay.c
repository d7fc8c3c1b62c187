/* Executing a model: one task starts its streams, and the next waits for them all. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/rt/graph.h"

struct model_task {
	struct task task;
	struct model *model;
	uint64_t replay;
};

struct activation {
	struct task task;
	struct stream *target;
};

static struct model *model_of(const struct task *task)
{
	return ((const struct model_task *)task)->model;
}

static void activate(struct stream *stream, uint64_t ns)
{
	if (stream->held.active || !stream->held.count)
		return;
	stream->held.active = true;
	stream->held.next = 0;
	advance(&stream->now_ns, ns);
	stream->model->busy_streams++;
}

static void stop(struct model *model)
{
	FOR_MODEL_STREAMS(stream, model)
	stream->aborting = true;
}

void finish_held_task(struct task *task)
{
	struct stream *stream = task->stream;
	struct model *model = stream->model;

	if (task->result && !stream->aborting) {
		model->failed_stream = stream;
		model->failed_at = stream->held.next;
		stop(model);
	}
	task->result = 0;
	task->deadline = 0;
	stream->now_ns = task->end_ns;
	advance(&model->ended_ns, task->end_ns);
	if (++stream->held.next < stream->held.count && !stream_is_doomed(stream))
		return;
	stream->held.active = false;
	if (!--model->busy_streams && !model->replaying_on)
		announce_progress();
}

static bool is_idle(struct task *task)
{
	return !model_of(task)->replaying_on && !model_of(task)->busy_streams;
}

static int run_start(struct task *task)
{
	struct model *model = model_of(task);

	advance(&task->end_ns, model->ended_ns);
	((struct model_task *)task)->replay = ++model->replays;
	model->replaying_on = task->stream;
	model->failed_stream = NULL;
	FOR_MODEL_STREAMS(stream, model)
	{
		stream->aborting = false;
		if (stream->held.starts_model)
			activate(stream, task->end_ns + TASK_NS);
	}
	return 0;
}

static bool has_ended(struct task *task)
{
	return !model_of(task)->busy_streams;
}

static int run_end(struct task *task)
{
	const struct model *model = model_of(task);

	((struct model_task *)task)->replay = model->replays;
	advance(&task->end_ns, model->ended_ns);
	return model->failed_stream ? ACL_ERROR_RT_MODEL_EXECUTE : 0;
}

static void describe(const struct task *task, FILE *line)
{
	fprintf(line, ",\"model\":%u,\"replay\":%" PRIu64, model_of(task)->id,
		((const struct model_task *)task)->replay);
}

static void release_start(struct task *task)
{
	model_of(task)->users--;
}

/* Dropped from an aborted stream, it takes the replay with it. */
static void release_end(struct task *task)
{
	struct model *model = model_of(task);

	if (model->replaying_on && model->replaying_on == task->stream) {
		if (!task->ran)
			stop(model);
		model->replaying_on = NULL;
	}
	if (!--model->users)
		announce_progress();
}

/* The ids are those of the task inside. The code and the thread stay those of the replay. */
static void explain(struct task *task, rtExceptionInfo_t *info)
{
	const struct model *model = model_of(task);

	if (model->failed_stream)
		identify_failure(model->failed_stream->held.tasks[model->failed_at], info);
}

static const struct task_type start_type = { "model_execute", is_idle,	     run_start,
					     describe,	      release_start, NULL };
static const struct task_type end_type = { "model_wait", has_ended,   run_end,
					   describe,	 release_end, explain };

static int submit(const struct task_type *type, struct model *model, struct stream *stream)
{
	struct model_task *task = task_new(type, sizeof(*task));

	REQUIRE_MEMORY(task);
	task->model = model;
	model->users++;
	return stream_submit(stream, &task->task);
}

static int order(rtStream_t first, rtStream_t second, rtNotify_t notify)
{
	TRY(sim_rtNotifyRecord(notify, first));
	return sim_rtNotifyWait(notify, second);
}

int add_external_event(struct stream *stream, rtEvent_t event, bool recorded)
{
	static const struct task_type type = { .name = "external_event" };
	struct external_event *external;

	TRY(submit_bare(stream, &type));
	external = malloc(sizeof(*external));
	REQUIRE_MEMORY(external);
	*external = (struct external_event){ .event = event, recorded };
	SLIST_INSERT_HEAD(&capture_of(stream)->externals, external, link);
	return 0;
}

/* The waits take effect before the whole replay, and the records after it. */
static int submit_externals(const struct model *model, struct stream *stream, bool recorded)
{
	const struct external_event *each;

	SLIST_FOREACH(each, &model->externals, link)
	if (each->recorded == recorded)
		TRY(recorded ? sim_rtEventRecord(each->event, stream)
			     : sim_rtStreamWaitEvent(stream, each->event));
	return 0;
}

static int submit_replay(struct model *model, struct stream *stream)
{
	struct added_stream *added;

	SLIST_FOREACH(added, &model->added, link)
	TRY(order(added->stream, stream, added->before));
	TRY(submit_externals(model, stream, false));
	charge_launch();
	TRY(submit(&start_type, model, stream));
	TRY(submit(&end_type, model, stream));
	TRY(submit_externals(model, stream, true));
	SLIST_FOREACH(added, &model->added, link)
	TRY(order(stream, added->stream, added->after));
	return 0;
}

rtError_t sim_rtsModelExecuteAsync(rtModel_t handle, rtStream_t stream_handle)
{
	struct model *model = handle;
	struct stream *stream;
	int result;

	TRY(own_model(model));
	TRY(own_stream(stream_handle, &stream));
	REQUIRE(!stream->model && !(stream->flags & UNTRACKED_STREAMS));
	REQUIRE_NOT_CAPTURING(stream);
	REQUIRE_OR(!model->capture.status, ACL_ERROR_RT_MODEL_CAPTURED);
	REQUIRE_OR(model->has_end && model->complete, ACL_ERROR_RT_MODEL_EXECUTE);
	/* A full queue lets go of the lock. */
	model->users++;
	result = submit_replay(model, stream);
	if (!--model->users)
		announce_progress();
	return result;
}

/* In spite of its name, it waits only on a stream that was made for that. */
rtError_t sim_rtModelExecuteSync(rtModel_t model, rtStream_t handle, uint32_t flags,
				 int32_t timeout_ms)
{
	const struct stream *stream = handle;

	(void)flags;
	TRY(deadline_after(timeout_ms, &(uint64_t){ 0 }));
	TRY(sim_rtsModelExecuteAsync(model, handle));
	if (stream && (stream->flags & RT_STREAM_FORBIDDEN_DEFAULT))
		return sim_rtStreamSynchronizeWithTimeout(handle, timeout_ms);
	return 0;
}

rtError_t sim_rtsModelExecute(rtModel_t model, int32_t timeout_ms)
{
	TRY(deadline_after(timeout_ms, &(uint64_t){ 0 }));
	TRY(own_model(model));
	REQUIRE(!((struct model *)model)->captured);
	TRY(sim_rtsModelExecuteAsync(model, NULL));
	return sim_rtStreamSynchronizeWithTimeout(NULL, timeout_ms);
}

static int run_activation(struct task *task)
{
	struct stream *target = ((struct activation *)task)->target;

	REQUIRE_OR(!handle_check(HANDLE_STREAM, target) && target->model == task->stream->model,
		   ACL_ERROR_RT_STREAM_MODEL);
	activate(target, task->end_ns + TASK_NS);
	return 0;
}

int submit_activation(struct stream *stream, struct stream *target)
{
	static const struct task_type type = { "stream_active", .run = run_activation };
	struct activation *task = task_new(&type, sizeof(*task));

	REQUIRE_MEMORY(task);
	task->target = target;
	return stream_submit(stream, &task->task);
}

rtError_t sim_rtStreamActive(rtStream_t target_handle, rtStream_t handle)
{
	struct stream *stream, *target;

	REQUIRE(target_handle && handle);
	TRY(own_stream(handle, &stream));
	TRY(own_stream(target_handle, &target));
	REQUIRE_OR(stream->model && target->model, ACL_ERROR_RT_STREAM_MODEL);
	return submit_activation(stream, target);
}

MODEL(rtModelExecute, sim_rtModelExecuteSync(a0, a1, a2, -1))
SAME_MODEL(rtsActiveStream, rtStreamActive)
