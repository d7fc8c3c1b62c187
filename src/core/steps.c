#include "core/steps.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "core/kernels.h"
#include "core/streams.h"
#include "core/window.h"

static _Atomic int64_t current = NO_STEP;
static atomic_bool told_by_program;

static void begin_step(int64_t step)
{
	if (session.watching & WATCH_WINDOWS)
		window_note_step(step);
}

static bool is_step_kernel(const struct kernel *kernel)
{
	enum {
		UNKNOWN,
		NO,
		YES
	};
	static struct map answers;
	uintptr_t answer = map_get(&answers, (uintptr_t)kernel, 0);

	if (answer == UNKNOWN) {
		answer = pattern_matches(session.options.step_kernel, kernel->name) ? YES : NO;
		registries_lock();
		map_put(&answers, (uintptr_t)kernel, 0, answer);
		registries_unlock();
	}
	return answer == YES;
}

/* The call is the first of its step. */
static void begin_with(const struct call *call)
{
	begin_step(++current);
	window_follow(call->thread);
}

/* A launch that only goes into a graph leaves that to the graph's replays. */
static void before_launch(struct call *call, const struct operation *operation)
{
	const struct kernel *kernel = kernel_find(&operation->launch.kernel);
	const struct stream *stream = call->stream;
	struct graph *graph = stream ? stream->in.graph : NULL;

	if (!kernel || !is_step_kernel(kernel))
		return;
	if (!stream || !(stream->capturing || stream->updating || stream->bound))
		begin_with(call);
	else if (graph)
		graph->has_step_kernel = true;
}

static void before_replay(struct call *call, const struct operation *operation)
{
	const struct graph *graph = graph_find(operation->model);

	if (graph && graph->has_step_kernel)
		begin_with(call);
}

void steps_prepare(void)
{
	static const struct mode counter = {
		.on[OP_LAUNCH].before = before_launch,
		.on[OP_RUN_GRAPH].before = before_replay,
	};

	if (!session.options.step_kernel)
		return;
	current = NO_STEP;
	session_listen(LISTENER_STEPS, &counter);
}

int64_t steps_current(void)
{
	return current;
}

/* The first call ends step 0, as torch_npu counts. */
void steps_advance(void)
{
	if (session.options.step_kernel)
		return;
	told_by_program = true;
	atomic_compare_exchange_strong(&current, &(int64_t){ NO_STEP }, 0);
	begin_step(++current);
}

bool steps_note_range(const char *name)
{
	static const char prefix[] = "step ";
	const char *digits =
		name && !strncmp(name, prefix, strlen(prefix)) ? name + strlen(prefix) : "";
	char *rest;
	int64_t step = isdigit((unsigned char)*digits) ? strtoll(digits, &rest, 10) : NO_STEP;

	if (step == NO_STEP || step == INT64_MAX || *rest)
		return false;
	if (!session.options.step_kernel && !told_by_program) {
		current = step;
		begin_step(step);
	}
	return true;
}
