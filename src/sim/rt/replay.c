/* Executing a model: one task starts its streams, and the next waits for them all. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/device/memory.h"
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

struct stream_switch {
	struct activation activation;
	uint64_t left, right;
	rtCondition_t condition;
	bool is_wide;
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
	for (struct model *model = stream->model; model; model = model->parent)
		model->busy_streams++;
}

static struct model *outermost(struct model *model)
{
	while (model && model->parent)
		model = model->parent;
	return model;
}

static void stop(struct model *model)
{
	struct stream *stream;

	TAILQ_FOREACH(stream, &model->context->device->streams, link)
		if (outermost(stream->model) == model)
			stream->aborting = true;
}

void finish_held_task(struct task *task)
{
	struct stream *stream = task->stream;
	struct model *model = outermost(stream->model);

	if (task->result && !stream->aborting) {
		model->failed_stream = stream;
		model->failed_at = stream->held.next;
		stop(model);
	}
	task->result = 0;
	task->deadline = 0;
	stream->now_ns = task->end_ns;
	if (++stream->held.next < stream->held.count && !stream_is_doomed(stream))
		return;
	stream->held.active = false;
	for (struct model *each = stream->model; each; each = each->parent) {
		advance(&each->ended_ns, task->end_ns);
		each->busy_streams--;
	}
	if (!model->busy_streams && !model->replaying_on)
		announce_progress();
}

static bool is_idle(struct task *task)
{
	return !model_of(task)->replaying_on && !model_of(task)->busy_streams;
}

void model_start(struct model *model, uint64_t ns)
{
	model->replays++;
	FOR_MODEL_STREAMS(stream, model) {
		stream->aborting = false;
		if (stream->held.starts_model)
			activate(stream, ns);
	}
}

static int run_start(struct task *task)
{
	struct model *model = model_of(task);

	advance(&task->end_ns, model->ended_ns);
	model->replaying_on = task->stream;
	model->failed_stream = NULL;
	model_start(model, task->end_ns + TASK_NS);
	((struct model_task *)task)->replay = model->replays;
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

	if (capture_of(stream)->parent)
		return not_modelled("an external record or wait in a branch");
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
	/* At the call, even while an earlier replay is running. */
	reset_conditions(model);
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

	TRY(whole_model(model));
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

static int bound_pair(rtStream_t handle, rtStream_t target_handle, struct stream **stream,
		      struct stream **target)
{
	REQUIRE(target_handle && handle);
	TRY(own_stream(handle, stream));
	TRY(own_stream(target_handle, target));
	return (*stream)->model && (*target)->model ? 0 : ACL_ERROR_RT_STREAM_MODEL;
}

rtError_t sim_rtStreamActive(rtStream_t target_handle, rtStream_t handle)
{
	struct stream *stream, *target;

	TRY(bound_pair(handle, target_handle, &stream, &target));
	return submit_activation(stream, target);
}

static bool read_number(int64_t *number, uint64_t address, bool is_wide)
{
	bool readable = memory_read(number, address, is_wide ? sizeof(int64_t) : sizeof(int32_t));

	if (!is_wide)
		*number = (int32_t)*number;
	return readable;
}

static bool holds(int64_t left, rtCondition_t condition, int64_t right)
{
	const bool answers[] = {
		[ACL_RT_EQUAL] = left == right,	 [ACL_RT_NOT_EQUAL] = left != right,
		[ACL_RT_GREATER] = left > right, [ACL_RT_GREATER_OR_EQUAL] = left >= right,
		[ACL_RT_LESS] = left < right,	 [ACL_RT_LESS_OR_EQUAL] = left <= right,
	};

	return answers[condition];
}

/* A switch that is taken leaves the rest of its own stream undone. */
static int run_switch(struct task *task)
{
	const struct stream_switch *choice = (struct stream_switch *)task;
	struct stream *stream = task->stream;
	int64_t left = 0, right = 0;

	let_host_in();
	REQUIRE_OR(read_number(&left, choice->left, choice->is_wide) &&
			   read_number(&right, choice->right, choice->is_wide),
		   ACL_ERROR_RT_SYS_DMA);
	if (!holds(left, choice->condition, right))
		return 0;
	TRY(run_activation(task));
	stream_go_to(stream, choice->activation.target == stream ? 0 : stream->held.count);
	return 0;
}

rtError_t sim_rtStreamSwitchEx(void *left, rtCondition_t condition, void *right,
			       rtStream_t target_handle, rtStream_t handle,
			       rtSwitchDataType_t width)
{
	static const struct task_type type = { "stream_switch", .run = run_switch };
	struct stream *stream, *target;
	struct stream_switch *task;

	REQUIRE(left && right && (unsigned)condition <= ACL_RT_LESS_OR_EQUAL &&
		(unsigned)width <= ACL_RT_SWITCH_INT64);
	TRY(bound_pair(handle, target_handle, &stream, &target));
	task = task_new(&type, sizeof(*task));
	REQUIRE_MEMORY(task);
	*task = (struct stream_switch){ { task->activation.task, target },
					(uintptr_t)left,
					(uintptr_t)right,
					condition,
					width == ACL_RT_SWITCH_INT64 };
	return stream_submit(stream, &task->activation.task);
}

MODEL(rtModelExecute, sim_rtModelExecuteSync(a0, a1, a2, -1))
SAME_MODEL(rtsActiveStream, rtStreamActive)
MODEL(rtsSwitchStream,
      a5 ? ACL_ERROR_RT_PARAM_INVALID : sim_rtStreamSwitchEx(a0, a1, a2, a4, a6, a3))
