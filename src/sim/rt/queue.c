/* A stream's queue: how tasks enter it and leave it, and waiting for them. */
#include <stdlib.h>

#include "base/clock.h"
#include "sim/rt/graph.h"

/* Timestamps count from the device's boot, so none is 0. */
struct virtual_clock virtual_clock = { .host_ns = NS_PER_SECOND };

void *task_new(const struct task_type *type, size_t size)
{
	struct task *task = calloc(1, size);

	if (task)
		task->type = type;
	return task;
}

void task_free(struct task *task)
{
	if (task->type->release)
		task->type->release(task);
	free(task->op_info.bytes);
	free(task->extend_info.bytes);
	free(task);
}

bool await_count(struct stream *stream, uint64_t count, uint64_t deadline)
{
	bool in_time = true;

	if (stream->finished < count) {
		bool all = count == stream->submitted;

		(all ? stream->newest : STAILQ_FIRST(&stream->queue))->awaited = true;
	}
	stream->sleepers++;
	while (stream->finished < count && in_time)
		in_time = stream_reclaim(stream) || await_progress(deadline);
	if (!--stream->sleepers && stream->closing)
		announce_progress();

	if (stream->finished < count)
		return false;
	if (count)
		advance(&virtual_clock.host_ns, stream->end_ns[(count - 1) % queue_slots()]);
	return true;
}

static int make_room(struct stream *stream)
{
	uint64_t count;

	if (stream_holds_tasks(stream)) {
		if (!stream->held.tasks)
			stream->held.tasks = calloc(queue_slots(), sizeof(struct task *));
		REQUIRE_MEMORY(stream->held.tasks);
		return stream->held.count < queue_slots() ? 0 : ACL_ERROR_RT_STREAM_TASK_FULL;
	}
	/* Even when the slot is free by now, a host that fast would have had to wait for it. */
	do {
		count = stream->submitted;
		if (count >= queue_slots())
			await_count(stream, count - queue_slots() + 1, NEVER);
	} while (count != stream->submitted);
	return stream->aborting ? ACL_ERROR_RT_STREAM_ABORT : stream->context->failure;
}

static int admit(struct stream **stream, struct task **task)
{
	if ((*stream)->updated_group)
		TRY(group_update(*stream, task));
	else if ((*stream)->capture)
		TRY(capture_redirect(stream, *task));
	return make_room(*stream);
}

int stream_submit(struct stream *stream, struct task *task)
{
	static uint64_t sequence;
	int result;

	REQUIRE_MEMORY(task);
	result = admit(&stream, &task);
	if (result) {
		task_free(task);
		return result;
	}
	task->stream = stream;
	task->sequence = sequence++;
	task->id = (uint32_t)(stream->submitted + stream->held.count);
	task->tid = this_thread.tid;
	task->submitted_ns = virtual_clock.host_ns;
	this_thread.has_submitted = true;
	this_thread.last_task = task->id;
	this_thread.last_stream = (uint32_t)stream->id;

	if (stream_holds_tasks(stream)) {
		task->is_held = true;
		stream->held.tasks[stream->held.count++] = task;
		return 0;
	}
	STAILQ_INSERT_TAIL(&stream->queue, task, link);
	stream->newest = task;
	stream->submitted++;
	stream->context->device->queued++;
	if (stream->submitted == stream->finished + 1)
		engine_kick();
	return 0;
}

int submit_bare(struct stream *stream, const struct task_type *type)
{
	return stream_submit(stream, task_new(type, sizeof(struct task)));
}

int submit_prefetch_padding(struct stream *stream)
{
	static const struct task_type nop_type = { .name = "nop" };

	for (uint32_t at = 0; at < settings.chip.series->prefetch_tasks; at++)
		TRY(submit_bare(stream, &nop_type));
	return 0;
}

void charge_launch(void)
{
	virtual_clock.host_ns += settings.launch_us * 1000;
}

void stream_finish(struct task *task)
{
	struct stream *stream = task->stream;
	struct context *context = stream->context;

	if (task->result && !stream->error)
		stream->error = task->result;
	if (task->result && context->stops_on_failure && !context->failure)
		context->failure = task->result;
	if (task->awaited)
		announce_progress();
	stream->now_ns = task->end_ns;
	stream->end_ns[stream->finished++ % queue_slots()] = task->end_ns;
	context->device->queued--;
	STAILQ_REMOVE_HEAD(&stream->queue, link);
	task_free(task);
}

bool stream_drain(struct stream *stream, uint64_t deadline)
{
	bool drained = await_count(stream, stream->submitted, deadline);

	notice_events(stream);
	return drained;
}

int stream_synchronize(struct stream *stream, uint64_t deadline)
{
	int error;

	if (stream->reclaimer == &this_thread) {
		say_once("a failure callback waited for the failed stream, which hangs the real "
			 "runtime");
		return ACL_ERROR_RT_INTERNAL_ERROR;
	}
	REQUIRE_OR(stream_drain(stream, deadline), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
	error = stream->error;
	stream->error = 0;
	return stream->context->failure ? stream->context->failure : error;
}

void stream_abort(struct stream *stream)
{
	stream->aborting = true;
	stream->stopped = false;
	engine_kick();
	stream_drain(stream, NEVER);
	stream->aborting = false;
}

void stream_drop_held(struct stream *stream)
{
	for (uint32_t at = 0; at < stream->held.count; at++)
		task_free(stream->held.tasks[at]);
	free(stream->held.tasks);
	stream->held = (struct held){ 0 };
	stream->aborting = false;
}
