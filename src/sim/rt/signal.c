#include "sim/rt/signal.h"

#include <stdlib.h>

struct signal_task {
	struct task task;
	struct signal *signal;
};

struct signal *signal_new(struct model *model)
{
	struct signal *signal = malloc(sizeof(*signal));

	if (signal)
		*signal = (struct signal){ .references = 1, .model = model };
	return signal;
}

struct signal *signal_hold(struct signal *signal)
{
	if (signal)
		signal->references++;
	return signal;
}

void signal_drop(struct signal *signal)
{
	if (signal && !--signal->references)
		free(signal);
}

void signal_set(struct signal *signal, const struct task *record)
{
	signal->set = true;
	signal->ns = record->end_ns + TASK_NS;
	signal->replay = signal->model ? signal->model->replays : 0;
}

static struct signal *signal_of(const struct task *task)
{
	return ((const struct signal_task *)task)->signal;
}

static int run_record(struct task *task)
{
	signal_set(signal_of(task), task);
	return 0;
}

static bool is_set(struct task *task)
{
	const struct signal *signal = signal_of(task);

	return signal->set && (!signal->model || signal->replay == signal->model->replays);
}

static int run_wait(struct task *task)
{
	advance(&task->end_ns, signal_of(task)->ns);
	return 0;
}

static int run_reset(struct task *task)
{
	signal_of(task)->set = false;
	return 0;
}

static void release(struct task *task)
{
	signal_drop(signal_of(task));
}

static const struct task_type types[] = {
	[SIGNAL_RECORD] = { "event_record", .run = run_record, .release = release },
	[SIGNAL_WAIT] = { "event_wait", is_set, run_wait, .release = release },
	[SIGNAL_RESET] = { "event_reset", .run = run_reset, .release = release },
};

int signal_submit(enum signal_step step, struct signal *signal, struct stream *stream,
		  uint64_t timeout_ns)
{
	struct signal_task *task = task_new(&types[step], sizeof(*task));

	REQUIRE_MEMORY(task);
	task->signal = signal_hold(signal);
	task->task.timeout_ns = timeout_ns;
	return stream_submit(stream, &task->task);
}

const struct signal *signal_recorded_by(const struct task *task)
{
	return task->type == &types[SIGNAL_RECORD] ? signal_of(task) : NULL;
}
