#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "sim/rt/info.h"
#include "sim/rt/share.h"
#include "sim/rt/signal.h"

enum {
	DEFAULT_FLAGS = RT_EVENT_DDSYNC | ACL_EVENT_TIME_LINE | ACL_EVENT_CAPTURE_STREAM_PROGRESS,
	WAITABLE = ACL_EVENT_SYNC | RT_EVENT_DDSYNC | ACL_EVENT_EXTERNAL | ACL_EVENT_IPC,
	SOLITARY = ACL_EVENT_DEVICE_USE_ONLY | ACL_EVENT_EXTERNAL | ACL_EVENT_IPC,
	ALL_FLAGS = DEFAULT_FLAGS | WAITABLE | SOLITARY,
	TIMELINE_SLOTS = 512,
};

/* One record of an event. Waits hold on to it, so recording the event again does not move them. */
struct mark {
	unsigned references;
	struct stream *stream; /* from the record until the host has noticed it */
	SLIST_ENTRY(mark) link;
	bool recorded, passed, noticed;
	uint64_t ns;
};

struct event {
	struct context *context; /* null once that is gone */
	LIST_ENTRY(event) link;
	uint32_t flags;
	bool ex;
	struct mark *mark;
	struct signal *signal;
	bool recorded_in_model;	 /* so that only the signal knows of its records */
	struct signal *captured; /* its latest record in a capture that is still open */
	struct share *share;	 /* all there is to an IPC event */
};

struct event_task {
	struct task task;
	struct mark *mark;
	struct signal *signal;
	bool takes_slot;
};

static LIST_HEAD(, event) events;

static struct mark *hold(struct mark *mark)
{
	if (mark)
		mark->references++;
	return mark;
}

static void drop(struct mark *mark)
{
	if (mark && !--mark->references)
		free(mark);
}

static void set_mark(struct event *event, struct mark *mark)
{
	hold(mark);
	drop(event->mark);
	event->mark = mark;
}

void notice_events(struct stream *stream)
{
	for (struct mark *mark; (mark = SLIST_FIRST(&stream->passed));) {
		SLIST_REMOVE_HEAD(&stream->passed, link);
		mark->noticed = true;
		mark->stream = NULL;
		advance(&virtual_clock.seen_ns, mark->ns);
		drop(mark);
	}
	stream->passed_count = 0;
}

static int run_record(struct task *task)
{
	struct signal *signal = ((struct event_task *)task)->signal;

	if (signal)
		signal_set(signal, task);
	return 0;
}

/* A record that was dropped from its stream still completes, with a timestamp of 0. */
static void release_record(struct task *task)
{
	struct event_task *record = (struct event_task *)task;
	struct mark *mark = record->mark;
	struct stream *stream = task->stream;

	signal_drop(record->signal);
	if (!stream) {
		drop(mark);
		return;
	}
	stream->timeline_slots -= record->takes_slot;
	mark->passed = true;
	mark->ns = task->ran ? task->end_ns : 0;
	if (stream->passed_count++ == queue_slots())
		notice_events(stream);
	SLIST_INSERT_HEAD(&stream->passed, mark, link);
	announce_progress();
}

static bool mark_is_passed(struct task *task)
{
	const struct mark *mark = ((struct event_task *)task)->mark;

	return mark->passed;
}

static int run_wait(struct task *task)
{
	advance(&task->end_ns, ((struct event_task *)task)->mark->ns);
	return 0;
}

static void release_wait(struct task *task)
{
	drop(((struct event_task *)task)->mark);
}

static const struct task_type record_type = { "event_record", .run = run_record,
					      .release = release_record };
static const struct task_type wait_type = {
	.name = "event_wait",
	.ready = mark_is_passed,
	.run = run_wait,
	.release = release_wait,
};

/* This kind is a bit in the hardware, which a wait may precede and only a reset clears. */
static bool owns_id(const struct event *event)
{
	return !event->ex && (event->flags & (ACL_EVENT_SYNC | ACL_EVENT_EXTERNAL));
}

static int add(struct event wanted, rtEvent_t *handle)
{
	struct event *event;

	wanted.signal = signal_new(NULL);
	event = wanted.signal ? handle_new(HANDLE_EVENT, sizeof(*event)) : NULL;
	if (!event) {
		signal_drop(wanted.signal);
		share_drop(wanted.share);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	*event = wanted;
	event->context->device->event_ids += owns_id(event);
	LIST_INSERT_HEAD(&events, event, link);
	*handle = event;
	return 0;
}

static int create(rtEvent_t *handle, uint64_t flags, bool ex)
{
	struct event wanted = { .flags = (uint32_t)flags, .ex = ex };

	REQUIRE(handle && flags && flags <= ALL_FLAGS);
	REQUIRE(!(flags & SOLITARY) || !(flags & (flags - 1)));
	REQUIRE(!(flags & (ex ? ACL_EVENT_EXTERNAL | ACL_EVENT_DEVICE_USE_ONLY : ACL_EVENT_IPC)));
	if (flags == ACL_EVENT_DEVICE_USE_ONLY)
		return not_modelled("a device-only event");
	REQUIRE_OR(flags != ACL_EVENT_IPC || chip_has(HAS_IPC_EVENTS), quietly_unsupported());
	TRY(current_context(&wanted.context));
	REQUIRE_OR(!owns_id(&wanted) ||
			   wanted.context->device->event_ids < settings.chip.series->events,
		   ACL_ERROR_RT_NO_EVENT_RESOURCE);
	if (flags == ACL_EVENT_IPC)
		TRY(share_export(EXPORT_EVENT, wanted.context->device, true, &wanted.share));
	return add(wanted, handle);
}

rtError_t sim_rtIpcOpenEventHandle(rtIpcEventHandle_t shared, rtEvent_t *handle)
{
	struct event wanted = { .flags = ACL_EVENT_IPC, .ex = true };
	uint64_t key;

	REQUIRE_FEATURE(HAS_IPC_EVENTS);
	REQUIRE(handle);
	TRY(current_context(&wanted.context));
	memcpy(&key, &shared, sizeof(key));
	TRY(share_import(EXPORT_EVENT, key, &wanted.share));
	return add(wanted, handle);
}

static void orphan(struct event *event)
{
	if (event->context)
		event->context->device->event_ids -= owns_id(event);
	event->context = NULL;
}

void orphan_events(const struct context *context)
{
	for (struct event *event = LIST_FIRST(&events); event; event = LIST_NEXT(event, link))
		if (event->context == context)
			orphan(event);
}

static int check(const struct event *event)
{
	TRY(handle_check(HANDLE_EVENT, event));
	if (event->context)
		return 0;
	say_once("an event was used after its context ended, which crashes the real runtime");
	return ACL_ERROR_RT_INVALID_HANDLE;
}

/* The host cannot ask about a record that has only been captured. */
static int check_uncaptured(const struct event *event)
{
	TRY(check(event));
	return event->captured ? ACL_ERROR_RT_EVENT_CAPTURED : 0;
}

rtError_t sim_rtIpcGetEventHandle(rtEvent_t handle, rtIpcEventHandle_t *shared)
{
	const struct event *event = handle;

	REQUIRE_FEATURE(HAS_IPC_EVENTS);
	TRY(check(event));
	REQUIRE(shared && event->share);
	memcpy(shared, &event->share->key, sizeof(event->share->key));
	return 0;
}

static void set_captured(struct event *event, struct signal *signal)
{
	signal_drop(event->captured);
	event->captured = signal;
}

void forget_captured_events(const struct model *model)
{
	for (struct event *event = LIST_FIRST(&events); event; event = LIST_NEXT(event, link))
		if (event->captured && event->captured->model == model)
			set_captured(event, NULL);
}

rtError_t sim_rtEventDestroy(rtEvent_t handle)
{
	struct event *event = handle;
	int result = check(event);

	if (handle_check(HANDLE_EVENT, event))
		return result;
	orphan(event);
	set_mark(event, NULL);
	set_captured(event, NULL);
	signal_drop(event->signal);
	share_drop(event->share);
	LIST_REMOVE(event, link);
	handle_free(HANDLE_EVENT, event);
	return result;
}

static bool takes_timeline_slot(const struct event *event)
{
	return chip_has(HAS_TIMELINE_SLOTS) && (event->flags & ACL_EVENT_TIME_LINE);
}

static int capture_record(struct event *event, struct stream *stream)
{
	REQUIRE_OR(event->ex, quietly_unsupported());
	/* An event that only times is dropped, and the call succeeds. */
	if (!(event->flags & WAITABLE))
		return 0;
	set_captured(event, signal_new(capture_of(stream)));
	REQUIRE_MEMORY(event->captured);
	return signal_submit(SIGNAL_RECORD, event->captured, stream, 0);
}

static int capture_wait(struct signal *record, struct stream *stream, uint64_t timeout_ns)
{
	TRY(capture_join(stream, record->model));
	record->waited_for = true;
	record->waited_for_by_origin |= stream->capture->held.role == CAPTURE_ORIGIN;
	return signal_submit(SIGNAL_WAIT, record, stream, timeout_ns);
}

static bool is_external(const struct event *event)
{
	return event->flags == ACL_EVENT_EXTERNAL;
}

static bool is_solitary(const struct event *event)
{
	return event->flags & SOLITARY;
}

static bool was_recorded(const struct event *event)
{
	return event->mark && event->mark->recorded;
}

rtError_t sim_rtEventRecord(rtEvent_t handle, rtStream_t stream_handle)
{
	struct event *event = handle;
	struct event_task *record;
	struct stream *stream;
	struct mark *mark;

	TRY(check(event));
	TRY(own_stream(stream_handle, &stream));
	if (event->share)
		return ipc_event_record(event->share, stream);
	REQUIRE_OR(!event->ex || !stream->model, quietly_unsupported());
	if (stream->capture && !is_external(event))
		return capture_record(event, stream);
	if (stream->capture || stream_holds_tasks(stream)) {
		event->recorded_in_model = true;
		return signal_submit(SIGNAL_RECORD, event->signal, stream, 0);
	}

	while (takes_timeline_slot(event) && stream->timeline_slots == TIMELINE_SLOTS)
		if (!stream_reclaim(stream))
			await_progress(NEVER);

	record = task_new(&record_type, sizeof(*record));
	REQUIRE_MEMORY(record);
	mark = event->mark && !event->mark->recorded ? event->mark : calloc(1, sizeof(*mark));
	if (!mark) {
		free(record);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	record->mark = hold(mark);
	record->signal = signal_hold(event->signal);
	record->takes_slot = takes_timeline_slot(event);
	TRY(stream_submit(stream, &record->task));
	stream->timeline_slots += record->takes_slot;
	mark->recorded = true;
	mark->stream = stream;
	set_mark(event, mark);
	return 0;
}

rtError_t sim_rtStreamWaitEventWithTimeout(rtStream_t stream_handle, rtEvent_t handle,
					   uint32_t timeout_s)
{
	struct event *event = handle;
	uint64_t timeout_ns = timeout_s ? timeout_s * NS_PER_SECOND : wait_timeout_ns();
	struct event_task *wait;
	struct stream *stream;

	TRY(check(event));
	REQUIRE_OR(event->flags & WAITABLE, quietly_unsupported());
	TRY(own_stream(stream_handle, &stream));
	if (event->share)
		return ipc_event_wait(event->share, stream);
	REQUIRE_OR(owns_id(event) || !stream->model, quietly_unsupported());
	if (event->captured)
		return capture_wait(event->captured, stream, timeout_ns);
	if (stream->capture && !is_external(event)) {
		REQUIRE_OR(event->ex, quietly_unsupported());
		return was_recorded(event) ? ACL_ERROR_RT_CAPTURE_DEPENDENCY : 0;
	}
	if (is_external(event) || event->recorded_in_model || stream_holds_tasks(stream))
		return signal_submit(SIGNAL_WAIT, event->signal, stream, timeout_ns);
	if (!event->mark && !owns_id(event))
		return event->ex ? 0 : ACL_ERROR_RT_PARAM_INVALID;
	if (!event->mark)
		set_mark(event, calloc(1, sizeof(*event->mark)));
	REQUIRE_MEMORY(event->mark);
	wait = task_new(&wait_type, sizeof(*wait));
	REQUIRE_MEMORY(wait);
	wait->mark = hold(event->mark);
	wait->task.timeout_ns = timeout_ns;
	return stream_submit(stream, &wait->task);
}

rtError_t sim_rtEventReset(rtEvent_t handle, rtStream_t stream_handle)
{
	struct event *event = handle;
	struct stream *stream;

	TRY(check(event));
	REQUIRE_OR((event->flags & WAITABLE) && !event->ex, quietly_unsupported());
	TRY(own_stream(stream_handle, &stream));
	REQUIRE_OR(!stream->capture || is_external(event), quietly_unsupported());
	if (!owns_id(event))
		return 0;
	TRY(signal_submit(SIGNAL_RESET, event->signal, stream, 0));
	if (was_recorded(event))
		set_mark(event, NULL);
	return 0;
}

/* A timeline event is complete only once the host has its timestamp, which the query sends for. */
static bool is_complete(const struct event *event)
{
	const struct mark *mark = event->mark;

	if (event->share)
		return ipc_event_is_complete(event->share);
	if (!was_recorded(event))
		return event->ex;
	if (mark->noticed || !mark->passed)
		return mark->noticed;
	if (event->flags & ACL_EVENT_TIME_LINE) {
		notice_events(mark->stream);
		return false;
	}
	advance(&virtual_clock.seen_ns, mark->ns);
	return true;
}

rtError_t sim_rtEventQueryStatus(rtEvent_t handle, rtEventStatus_t *status)
{
	struct event *event = handle;

	TRY(check_uncaptured(event));
	REQUIRE(status);
	if (was_recorded(event) && !event->mark->passed && stream_reclaim(event->mark->stream))
		TRY(check(event));
	TRY(event->context->failure);
	*status = is_complete(event) ? RT_EVENT_RECORDED : RT_EVENT_INIT;
	return 0;
}

rtError_t sim_rtEventQuery(rtEvent_t handle)
{
	struct event *event = handle;
	rtEventStatus_t status;

	TRY(check(event));
	REQUIRE_OR(!event->ex, quietly_unsupported());
	if (!was_recorded(event))
		return 0;
	TRY(sim_rtEventQueryStatus(event, &status));
	return status == RT_EVENT_RECORDED ? 0 : quietly(ACL_ERROR_RT_EVENT_NOT_COMPLETE);
}

rtError_t sim_rtEventSynchronizeWithTimeout(rtEvent_t handle, int32_t timeout_ms)
{
	struct event *event = handle;
	const struct context *context;
	struct mark *mark;
	uint64_t deadline;
	bool passed, timed;

	TRY(deadline_after(timeout_ms, &deadline));
	TRY(check_uncaptured(event));
	if (event->share)
		return ipc_event_synchronize(event->share, event->context, deadline);
	if (!was_recorded(event))
		return 0;
	context = event->context;
	timed = event->flags & ACL_EVENT_TIME_LINE;
	mark = hold(event->mark);
	while (!mark->passed && (stream_reclaim(mark->stream) || await_progress(deadline)))
		continue;
	passed = mark->passed;
	/* For other events the real runtime may or may not have fetched the timestamps by now. */
	if (passed && timed && mark->stream)
		notice_events(mark->stream);
	advance(&virtual_clock.host_ns, mark->ns);
	drop(mark);
	return passed ? context->failure : ACL_ERROR_RT_EVENT_SYNC_TIMEOUT;
}

static int timestamp(const struct event *event, uint64_t *ns)
{
	REQUIRE_OR(was_recorded(event), ACL_ERROR_RT_INTERNAL_ERROR);
	/* Without the flag, the real runtime has a timestamp only by chance. */
	REQUIRE_OR(event->mark->noticed && (event->flags & ACL_EVENT_TIME_LINE),
		   ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID);
	*ns = event->mark->ns;
	return 0;
}

rtError_t sim_rtEventElapsedTime(float *ms, rtEvent_t start, rtEvent_t end)
{
	uint64_t start_ns = 0, end_ns = 0;
	int start_error, end_error;

	REQUIRE(ms);
	TRY(check_uncaptured(start));
	TRY(check_uncaptured(end));
	REQUIRE_OR(!is_solitary(start) && !is_solitary(end), quietly_unsupported());
	REQUIRE_OR(was_recorded(start) && was_recorded(end), ACL_ERROR_RT_INTERNAL_ERROR);
	start_error = timestamp(start, &start_ns);
	end_error = timestamp(end, &end_ns);
	if (chip_has(HAS_UNCHECKED_ELAPSED_TIME)) {
		*ms = (float)((double)(end_ns - start_ns) / NS_PER_MS);
		return 0;
	}
	TRY(start_error ? start_error : end_error);
	*ms = (float)((double)(int64_t)(end_ns - start_ns) / NS_PER_MS);
	return 0;
}

rtError_t sim_rtEventGetTimeStamp(uint64_t *us, rtEvent_t handle)
{
	uint64_t ns;

	REQUIRE(us);
	TRY(check_uncaptured(handle));
	REQUIRE_OR(!((struct event *)handle)->share, quietly_unsupported());
	TRY(timestamp(handle, &ns));
	*us = ns / 1000;
	return 0;
}

/* With this flag, a capture's task stands for a record or a wait that each replay makes anew. */
static int capture_external(rtEvent_t handle, rtStream_t stream_handle, uint32_t flag, bool records)
{
	const struct event *event = handle;
	struct stream *stream;

	TRY(check(event));
	REQUIRE(flag == 1);
	REQUIRE_OR(event->ex && event->flags == ACL_EVENT_SYNC, quietly_unsupported());
	TRY(own_stream(stream_handle, &stream));
	REQUIRE_OR(stream->capture, ACL_ERROR_RT_STREAM_NOT_CAPTURED);
	return add_external_event(stream, handle, records);
}

MODEL(rtEventCreate, create(a0, DEFAULT_FLAGS, false))
MODEL(rtEventCreateWithFlag, create(a0, a1, false))
MODEL(rtEventCreateExWithFlag, create(a0, a1, true))
MODEL(rtsEventCreate, create(a0, a1 ? a1 : DEFAULT_FLAGS, false))
MODEL(rtsEventCreateEx, create(a0, a1, true))
SAME_MODEL(rtsEventDestroy, rtEventDestroy)
SAME_MODEL(rtsEventRecord, rtEventRecord)
MODEL(rtEventRecordWithFlag, a2 ? capture_external(a0, a1, a2, true) : sim_rtEventRecord(a0, a1))
MODEL(rtStreamWaitEvent, sim_rtStreamWaitEventWithTimeout(a0, a1, 0))
MODEL(rtStreamWaitEventWithFlag,
      a3 ? capture_external(a1, a0, a3, false) : sim_rtStreamWaitEventWithTimeout(a0, a1, a2))
SAME_MODEL(rtsEventWait, rtStreamWaitEventWithTimeout)
SAME_MODEL(rtsEventReset, rtEventReset)
MODEL(rtsEventQueryStatus, sim_rtEventQueryStatus(a0, (rtEventStatus_t *)a1))
MODEL(rtEventSynchronize, sim_rtEventSynchronizeWithTimeout(a0, -1))
SAME_MODEL(rtsEventSynchronize, rtEventSynchronizeWithTimeout)
SAME_MODEL(rtsEventElapsedTime, rtEventElapsedTime)
SAME_MODEL(rtsEventGetTimeStamp, rtEventGetTimeStamp)
