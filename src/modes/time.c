/* `time`: each selected launch is timed once, in place, without making the program wait. */
#include "cann/calls.h"
#include "modes/footprint.h"
#include "modes/modes.h"
#include "modes/overlap.h"
#include "modes/surround.h"

/* What a `before` leaves for its `after`. */
static __thread struct surround surround;
static __thread struct stream *stream_in_use;
static __thread struct context *context_in_sync, *contexts_at_close;

static void before_launch(struct call *call, const struct operation *operation)
{
	surround_begin(&surround, call, operation);
	surround_take_turn(&surround);
	surround_open(&surround);
}

static void after_launch(struct call *call, const struct operation *operation)
{
	(void)operation;
	surround_end(&surround, call);
}

static void lock_stream(struct call *call, const struct operation *operation)
{
	(void)operation;
	stream_in_use = call->stream;
	if (stream_in_use)
		pthread_mutex_lock(&stream_in_use->samples.sequence_lock);
}

static void unlock_stream(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	if (stream_in_use)
		pthread_mutex_unlock(&stream_in_use->samples.sequence_lock);
}

static void begin_context_sync(struct thread *thread, bool it_is_one)
{
	context_in_sync = it_is_one ? context_learn(thread) : NULL;
	if (context_in_sync)
		sampler_note_synchronize(context_in_sync, true);
}

static void end_context_sync(void)
{
	if (context_in_sync)
		sampler_note_synchronize(context_in_sync, false);
}

static void before_sync(struct call *call, const struct operation *operation)
{
	begin_context_sync(call->thread, operation->kind == OP_SYNC && !operation->on_stream);
	overlap_before_sync(call, operation);
}

static void after_sync(struct call *call, const struct operation *operation)
{
	end_context_sync();
	overlap_after_sync(call, operation);
}

/*
 * It lets a sample in progress end first: a thread that filled the queue behind a hold would block
 * the launch that releases it. It does not keep the lock, since some of these calls wait.
 */
static void before_submission(struct call *call, const struct operation *operation)
{
	begin_context_sync(call->thread,
			   operation->kind == OP_MEMORY && operation->memory.syncs_context);
	lock_stream(call, operation);
	if (call->stream)
		call->stream->samples.submissions_begun++;
	unlock_stream(call, operation);
}

static void after_submission(struct call *call, const struct operation *operation)
{
	end_context_sync();
	if (stream_in_use)
		stream_in_use->samples.submissions_ended++;
	if (!call->stream || call->result || call->stream->capturing)
		return;
	if (operation->kind == OP_RECORD_EVENT || operation->kind == OP_AWAIT_EVENT)
		overlap_note_event(call->stream, operation);
	else if (operation->kind != OP_ORDER)
		overlap_note_untimed(call->stream);
}

static void before_capture(struct call *call, const struct operation *operation)
{
	lock_stream(call, operation);
	samplers_pause_setup();
}

static void after_capture(struct call *call, const struct operation *operation)
{
	samplers_resume_setup();
	unlock_stream(call, operation);
}

/* A plain destroy waits for the stream anyway. */
static void before_destroying_stream(struct call *call, const struct operation *operation)
{
	if (call->stream)
		samples_drain(call->stream, operation->forced ? DRAIN_FINISHED : DRAIN_ALL);
}

static void before_ending(struct call *call, const struct operation *operation)
{
	contexts_at_close = contexts_first();
	footprint_begin();
	for (struct context *context = contexts_at_close; context; context = context->next) {
		if (!operation_ends(operation, context))
			continue;
		sampler_close(context);
		if (context_survives(operation, context))
			continue;
		/* What is ours would outlive the context, and its end unbinds the thread again. */
		if (operation->kind == OP_DESTROY_CONTEXT && context->created &&
		    !context_learn(call->thread))
			cann_set_context(context->handle);
		sampler_empty(context, call->thread);
	}
	footprint_end();
}

static void after_ending(struct call *call, const struct operation *operation)
{
	(void)call;
	for (struct context *context = contexts_at_close; context; context = context->next)
		if (operation_ends(operation, context))
			sampler_reopen(context);
}

static void exiting(void)
{
	for (struct context *context = contexts_first(); context; context = context->next) {
		sampler_close(context);
		sampler_empty(context, NULL);
	}
}

const struct mode time_mode = {
	.takes_samples = true,
	.exiting = exiting,
	.on = {
		[OP_LAUNCH] = { before_launch, after_launch },
		[OP_RUN_GRAPH] = { before_launch, after_launch },
		[OP_MEMORY] = { before_submission, after_submission },
		[OP_WORK] = { before_submission, after_submission },
		[OP_COLLECTIVE] = { before_submission, after_submission },
		[OP_ORDER] = { before_submission, after_submission },
		[OP_RECORD_EVENT] = { before_submission, after_submission },
		[OP_AWAIT_EVENT] = { before_submission, after_submission },
		[OP_SYNC] = { before_sync, after_sync },
		[OP_SYNC_EVENT] = { before_sync, after_sync },
		[OP_BIND_STREAM] = { lock_stream, unlock_stream },
		[OP_TASK_UPDATE] = { lock_stream, unlock_stream },
		[OP_CAPTURE] = { before_capture, after_capture },
		[OP_DESTROY_EVENT] = { overlap_forget_event, NULL },
		[OP_DESTROY_STREAM] = { before_destroying_stream, NULL },
		[OP_DESTROY_CONTEXT] = { before_ending, after_ending },
		[OP_RESET] = { before_ending, after_ending },
		[OP_FINALIZE] = { before_ending, after_ending },
		[OP_ELAPSED_TIME] = { NULL, overlap_check_elapsed_time },
		[OP_LAST_TASK] = { NULL, footprint_answer_last_task },
		[OP_LAST_ERROR] = { NULL, footprint_answer_last_error },
		[OP_DESCRIBE_LAUNCH] = { NULL, footprint_keep_description },
	},
};

static void after_untimed_launch(struct call *call, const struct operation *operation)
{
	footprint_launched();
	after_submission(call, operation);
}

const struct mode *time_standby(void)
{
	static struct mode standby;

	standby = time_mode;
	standby.takes_samples = false;
	standby.on[OP_LAUNCH].before = before_submission;
	standby.on[OP_LAUNCH].after = after_untimed_launch;
	standby.on[OP_RUN_GRAPH] = standby.on[OP_LAUNCH];
	return &standby;
}
