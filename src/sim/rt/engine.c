/*
 * Runs the tasks. A device runs one at a time, always the earliest submitted of those that are
 * ready. That order follows from the program alone, however the threads are scheduled, so L2 sees
 * the same accesses in every run. Streams overlap on the virtual clock only, until a task takes
 * long enough to step aside; another worker then carries on.
 */
#include <sched.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "sim/rt/graph.h"
#include "sim/rt/share.h"

enum {
	/* Every task lasts whole ticks of the coarsest counter, so that equal work reads equal. */
	TICK_NS = 20,
};

#define MONITOR_NS NS_PER_SECOND

static bool is_due(struct task *task, uint64_t timeout_ns, uint64_t *wake_at)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (!task->deadline)
		task->deadline = now + timeout_ns;
	*wake_at = MIN_OF(*wake_at, task->deadline);
	return now >= task->deadline;
}

static bool can_start(struct task *task, uint64_t *wake_at)
{
	const struct stream *stream = task->stream;

	if (stream->halted_at)
		return !stream->reclaimer && is_due(task, MONITOR_NS, wake_at);
	if (stream->stopped)
		return false;
	if (stream_is_doomed(stream) || !task->type->ready || task->type->ready(task))
		return true;
	*wake_at = next_look(*wake_at);
	return task->timeout_ns && is_due(task, task->timeout_ns, wake_at);
}

static struct task *first_task(const struct stream *stream)
{
	if (STAILQ_EMPTY(&stream->queue) && stream->held.active)
		return stream->held.tasks[stream->held.next];
	return STAILQ_FIRST(&stream->queue);
}

static struct task *next_task(struct device *device, uint64_t *wake_at)
{
	struct task *best = NULL;

	if (device->turn)
		return NULL;
	for (struct stream *stream = TAILQ_FIRST(&device->streams); stream;
	     stream = TAILQ_NEXT(stream, link)) {
		struct task *task = first_task(stream);

		if (task && !stream->running && (!best || task->sequence < best->sequence) &&
		    can_start(task, wake_at))
			best = task;
	}
	return best;
}

static void run(struct task *task)
{
	struct stream *stream = task->stream;
	const struct task_type *type = task->type;

	task->start_ns = task->end_ns = MAX_OF(stream->now_ns, task->submitted_ns);
	if (stream_is_doomed(stream))
		return;
	if (type->ready && !type->ready(task)) {
		task->result = ACL_ERROR_RT_TASK_TIMEOUT;
		task->end_ns += task->timeout_ns;
	} else if (type->run) {
		stream->running = true;
		task->result = type->run(task);
		stream->running = false;
	}
	task->end_ns = ROUND_UP(task->end_ns + TASK_NS, TICK_NS);
	task->ran = true;
	log_task(task);
}

static void finish(struct task *task)
{
	if (task->is_held) {
		finish_held_task(task);
	} else if (task->result && !stream_is_doomed(task->stream)) {
		task->stream->halted_at = task;
		task->deadline = 0;
		announce_progress();
	} else {
		stream_finish(task);
	}
}

/* A callback may take long, and may wait for the device's other streams. */
static void reclaim_unasked(struct stream *stream)
{
	this_thread.context = stream->context;
	engine_kick();
	stream_reclaim(stream);
	this_thread.context = NULL;
}

static void *work(void *argument)
{
	struct device *device = argument;

	runtime_lock();
	device->idle_workers--;
	for (;;) {
		uint64_t wake_at = NEVER;
		struct task *task = next_task(device, &wake_at);

		if (!task) {
			device->idle_workers++;
			runtime_sleep(&device->work, wake_at);
			device->idle_workers--;
			continue;
		}
		if (task->stream->halted_at) {
			reclaim_unasked(task->stream);
			continue;
		}
		device->turn = task;
		run(task);
		/*
		 * Other devices may wait for this task. This one keeps its turn, and needs no call.
		 */
		engine_kick();
		if (device->turn == task)
			device->turn = NULL;
		finish(task);
	}
	return NULL;
}

/* Workers block every signal, so that the program's own threads get them all. */
static void add_worker(struct device *device)
{
	sigset_t all, before;
	pthread_t worker;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&worker, NULL, work, device);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error) {
		say_once("cannot start a thread for the device: %s", strerror(error));
		return;
	}
	pthread_detach(worker);
	device->idle_workers++;
}

void engine_kick(void)
{
	for (struct device *device = devices; device < devices + settings.devices; device++) {
		if (!device->queued || device->turn)
			continue;
		if (device->idle_workers)
			pthread_cond_signal(&device->work);
		else
			add_worker(device);
	}
}

void engine_step_aside(struct task *task)
{
	struct device *device = task->stream->context->device;

	if (device->turn == task)
		device->turn = NULL;
	engine_kick();
}

void let_host_in(void)
{
	UNLOCKED(sched_yield());
}
