/* Stops the device around a launch, and calls the checks that need that. */
#include "modes/check/paused.h"

#include "modes/check/graph_view.h"
#include "modes/footprint.h"
#include "modes/quiet.h"
#include "modes/repeat.h"

/* The scan comes before any replay, and a race is known before poison can be blamed for it. */
static const struct paused_check *const checks[] = {
	&nonfinite_check,
	&determinism_check,
	&sync_check,
	&uninit_check,
};

/* Kernels that did not finish by themselves. Written only with the device ours alone. */
static struct map waiting_kernels;

/* There is one at a time, from a launch's `before` to its `after`. */
static struct trial trial;
static struct view graph_view;
static unsigned prepared;
static __thread bool paused;

bool prepare_to_replay(struct trial *of)
{
	return trial_watch(of) && trial_prepare_replays(of);
}

static bool may_be_held(struct stream *stream)
{
	return order_doubt(stream) == DOUBT_HELD;
}

/* The first drain shares the lock, which a callback may need before its stream can go on. */
static bool take_device(struct thread *thread)
{
	if (!quiet_drain_device(thread, may_be_held) || !quiet_swap(true))
		return false;
	if (any_capture_is_open() || !quiet_drain_device(thread, may_be_held))
		return quiet_swap(false);
	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream->alive && stream->context->device == thread->context->device)
			order_note_idle(stream);
	return true;
}

static bool pause_for(const struct call *call, const struct view *view)
{
	if (view->refusal != NO_REFUSAL)
		return false;
	if (map_get(&waiting_kernels, (uintptr_t)view->deed.kernel, 0)) {
		order_cast_doubt(view->stream, DOUBT_HELD);
		tally(TALLY_WAITING);
		return false;
	}
	/* The checks of guards may have queued work there. */
	view->stream->samples.has_work = true;
	if (take_device(call->thread))
		return true;
	tally(TALLY_BUSY);
	return false;
}

static void prepare(struct trial planned, unsigned wanted)
{
	trial = planned;
	prepared = 0;
	for (size_t at = 0; at < ARRAY_SIZE(checks); at++)
		if (checking(checks[at]->bit & wanted) && checks[at]->prepare(&trial))
			prepared |= checks[at]->bit;
}

static void before_launch(struct call *call, const struct operation *operation)
{
	const struct view *view = launch_view();

	footprint_begin();
	paused = pause_for(call, view);
	if (paused) {
		view_fetch_arguments(&operation->launch);
		prepare((struct trial){ view, &operation->launch, .thread = call->thread },
			CHECKS_THAT_PAUSE);
	}
	footprint_end();
}

/*
 * A graph is watched for its writes. It is never run again, nor waited for if it may wait for us.
 */
static void before_graph(struct call *call, const struct operation *operation)
{
	(void)operation;
	paused = false;
	if (!checking(CHECK_SYNC))
		return;
	if (order_graphs_may_wait()) {
		tally(TALLY_UNWATCHED);
		return;
	}
	footprint_begin();
	paused = pause_for(call, launch_view());
	if (paused) {
		graph_view = *launch_view();
		graph_view_open(&graph_view);
		prepare((struct trial){ &graph_view, .thread = call->thread }, CHECK_SYNC);
	}
	footprint_end();
}

static void give_up_on_kernel(const struct view *view)
{
	map_put(&waiting_kernels, (uintptr_t)view->deed.kernel, 0, true);
	order_cast_doubt(view->stream, DOUBT_HELD);
	repeat_warn_unfinished(view->deed.kernel->name);
	tally(TALLY_WAITING);
}

static void judge(void)
{
	int error = quiet_drain_stream(trial.view->stream);

	if (error) {
		if (error == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT)
			give_up_on_kernel(trial.view);
		else
			tally(TALLY_BUSY);
		return;
	}
	trial_observe(&trial);
	for (size_t at = 0; at < ARRAY_SIZE(checks); at++)
		if (prepared & checks[at]->bit)
			checks[at]->judge(&trial);
	if (trial.state == TRIAL_STALLED)
		give_up_on_kernel(trial.view);
	else if (trial.state == TRIAL_SPOILED)
		tally(TALLY_TOO_LARGE);
	else if (trial.state == TRIAL_UNSTEADY && prepared & (CHECK_SYNC | CHECK_UNINIT))
		tally(TALLY_UNSTEADY);
}

static void resume(const struct call *call)
{
	footprint_begin();
	if (!call->result && prepared)
		judge();
	for (size_t at = 0; at < ARRAY_SIZE(checks); at++)
		if (checking(checks[at]->bit) && checks[at]->release)
			checks[at]->release();
	trial_end(&trial);
	graph_view_close(&graph_view);
	footprint_end();
	quiet_swap(false);
}

static void after_launch(struct call *call, const struct operation *operation)
{
	const struct view *view = launch_view();

	if (paused)
		resume(call);
	if (operation->kind == OP_LAUNCH && !call->result && checking(CHECK_SYNC))
		graph_view_note(view);
}

const struct mode paused_hooks = {
	.on = {
		[OP_LAUNCH] = { before_launch, after_launch },
		[OP_RUN_GRAPH] = { before_graph, after_launch },
		[OP_DESTROY_GRAPH] = { graph_view_forget, NULL },
	},
};
