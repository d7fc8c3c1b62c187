/* An event that processes share. Any of them may record it; a wait is for the latest record. */
#include <stdlib.h>

#include "base/clock.h"
#include "sim/rt/share.h"

struct ipc_task {
	struct task task;
	struct share *event;
	uint64_t record;
};

static bool has_passed(const struct share *event, uint64_t record)
{
	return event->page->event.passed[record % EVENT_SLOTS] >= record;
}

static bool record_has_passed(struct task *task)
{
	const struct ipc_task *wait = (struct ipc_task *)task;

	return has_passed(wait->event, wait->record);
}

static void release_wait(struct task *task)
{
	share_drop(((struct ipc_task *)task)->event);
}

/* A record that was dropped from its stream passes too. */
static void release_record(struct task *task)
{
	const struct ipc_task *record = (struct ipc_task *)task;

	record->event->page->event.passed[record->record % EVENT_SLOTS] = record->record;
	share_drop(record->event);
	announce_progress();
}

static int submit(const struct task_type *type, struct share *event, bool is_new,
		  struct stream *stream)
{
	struct ipc_task *task;

	REQUIRE_OR(!stream->capture && !stream_holds_tasks(stream), quietly_unsupported());
	if (!is_new && ipc_event_is_complete(event))
		return 0;
	task = task_new(type, sizeof(*task));
	REQUIRE_MEMORY(task);
	task->event = share_hold(event);
	task->record = atomic_fetch_add(&event->page->event.latest, is_new) + is_new;
	return stream_submit(stream, &task->task);
}

int ipc_event_record(struct share *event, struct stream *stream)
{
	static const struct task_type type = { "event_record", .release = release_record };

	return submit(&type, event, true, stream);
}

int ipc_event_wait(struct share *event, struct stream *stream)
{
	static const struct task_type type = { "event_wait", record_has_passed,
					       .release = release_wait };

	return submit(&type, event, false, stream);
}

bool ipc_event_is_complete(const struct share *event)
{
	return has_passed(event, event->page->event.latest);
}

int ipc_event_synchronize(struct share *event, const struct context *context, uint64_t deadline)
{
	uint64_t record = share_hold(event)->page->event.latest;
	bool passed;

	while (!(passed = has_passed(event, record)) && !context->failure &&
	       clock_ns(CLOCK_MONOTONIC) < deadline)
		if (!reclaim_device(context->device))
			await_progress(next_look(deadline));
	share_drop(event);
	TRY(context->failure);
	return passed ? 0 : ACL_ERROR_RT_EVENT_SYNC_TIMEOUT;
}
