/* Host code on a stream: run by the runtime, or by a thread that the program has subscribed. */
#include <stdlib.h>
#include <string.h>

#include "sim/rt/stream.h"

struct callback {
	struct task task;
	rtCallback_t function;
	void *argument;
	bool blocks;
};

/* A callback that is due, for its subscriber to take. */
struct report {
	STAILQ_ENTRY(report) link;
	uint64_t thread;
	rtCallback_t function;
	void *argument;
	bool *done;
};

static STAILQ_HEAD(, report) reports = STAILQ_HEAD_INITIALIZER(reports);

struct named_callback *callback_named(struct named_callback **list, const char *name)
{
	while (*list && strcmp((*list)->name, name) != 0)
		list = &(*list)->next;
	if (!*list && (*list = calloc(1, sizeof(**list) + strlen(name) + 1)))
		memcpy((*list)->name, name, strlen(name) + 1);
	return *list;
}

static int run_host_function(struct task *task)
{
	const struct callback *callback = (struct callback *)task;

	advance(&virtual_clock.seen_ns, task->start_ns);
	engine_step_aside(task);
	UNLOCKED(callback->function(callback->argument));
	return 0;
}

static int run_callback(struct task *task)
{
	const struct callback *callback = (struct callback *)task;
	struct report *report = malloc(sizeof(*report));
	bool done = !callback->blocks;

	REQUIRE_MEMORY(report);
	*report = (struct report){
		.thread = task->stream->subscriber,
		.function = callback->function,
		.argument = callback->argument,
		.done = done ? NULL : &done,
	};
	STAILQ_INSERT_TAIL(&reports, report, link);
	advance(&virtual_clock.seen_ns, task->start_ns);
	announce_progress();
	if (!done)
		engine_step_aside(task);
	while (!done)
		await_progress(NEVER);
	return 0;
}

static const struct task_type host_function_type = { .name = "host_function",
						     .run = run_host_function };
static const struct task_type callback_type = { .name = "callback", .run = run_callback };

static int submit(const struct task_type *type, struct stream *stream, struct callback wanted)
{
	struct callback *callback = malloc(sizeof(*callback));

	REQUIRE_MEMORY(callback);
	*callback = wanted;
	callback->task.type = type;
	return stream_submit(stream, &callback->task);
}

rtError_t sim_rtsLaunchHostFunc(rtStream_t handle, rtCallback_t function, void *argument)
{
	struct stream *stream;

	REQUIRE(function);
	TRY(own_stream(handle, &stream));
	REQUIRE_OR(!stream->subscriber, ACL_ERROR_RT_STREAM_SUBSCRIBE);
	stream->has_host_functions = true;
	return submit(&host_function_type, stream,
		      (struct callback){ .function = function, .argument = argument });
}

rtError_t sim_rtCallbackLaunch(rtCallback_t function, void *argument, rtStream_t handle,
			       bool blocks)
{
	struct stream *stream;

	REQUIRE(function);
	TRY(own_stream(handle, &stream));
	REQUIRE_OR(!stream->has_host_functions, ACL_ERROR_RT_STREAM_SUBSCRIBE);
	REQUIRE_OR(stream->subscriber, ACL_ERROR_RT_STREAM_NO_CB_REG);
	return submit(
		&callback_type, stream,
		(struct callback){ .function = function, .argument = argument, .blocks = blocks });
}

rtError_t sim_rtSubscribeReport(uint64_t thread, rtStream_t handle)
{
	struct stream *stream;

	TRY(own_stream(handle, &stream));
	REQUIRE_OR(!stream->subscriber && !stream->has_host_functions,
		   ACL_ERROR_RT_STREAM_SUBSCRIBE);
	stream->subscriber = thread;
	return 0;
}

rtError_t sim_rtUnSubscribeReport(uint64_t thread, rtStream_t handle)
{
	struct stream *stream;

	TRY(own_stream(handle, &stream));
	REQUIRE_OR(stream->subscriber == thread, ACL_ERROR_RT_STREAM_SUBSCRIBE);
	stream->subscriber = 0;
	return 0;
}

static struct report *first_report(uint64_t thread)
{
	struct report *report = STAILQ_FIRST(&reports);

	while (report && report->thread != thread)
		report = STAILQ_NEXT(report, link);
	return report;
}

static bool is_subscribed(uint64_t thread)
{
	for (struct device *device = devices; device < devices + settings.devices; device++)
		for (struct stream *stream = TAILQ_FIRST(&device->streams); stream;
		     stream = TAILQ_NEXT(stream, link))
			if (stream->subscriber == thread)
				return true;
	return false;
}

rtError_t sim_rtProcessReport(int32_t timeout_ms)
{
	uint64_t thread = pthread_self(), deadline;
	struct report *report;

	TRY(deadline_after(timeout_ms, &deadline));
	while (!(report = first_report(thread))) {
		REQUIRE_OR(is_subscribed(thread), ACL_ERROR_RT_THREAD_SUBSCRIBE);
		REQUIRE_OR(await_progress(deadline), ACL_ERROR_RT_REPORT_TIMEOUT);
	}
	STAILQ_REMOVE(&reports, report, report, link);
	UNLOCKED(report->function(report->argument));
	if (report->done)
		*report->done = true;
	free(report);
	announce_progress();
	return 0;
}

SAME_MODEL(rtsCallbackLaunch, rtCallbackLaunch)
SAME_MODEL(rtsSubscribeReport, rtSubscribeReport)
SAME_MODEL(rtsUnSubscribeReport, rtUnSubscribeReport)
SAME_MODEL(rtsProcessReport, rtProcessReport)
