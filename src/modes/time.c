/* `time`: each selected launch is timed once, in place, without making the program wait. */
#include "modes/footprint.h"
#include "modes/modes.h"
#include "modes/overlap.h"
#include "modes/surround.h"

/* What a `before` leaves for its `after`. */
static __thread struct surround surround;
static __thread struct stream *stream_in_use;
static __thread struct context *contexts_at_close;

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

static void before_submission(struct call *call, const struct operation *operation)
{
	(void)operation;
	stream_in_use = call->stream;
	if (call->stream)
		call->stream->samples.submissions_begun++;
}

static void after_submission(struct call *call, const struct operation *operation)
{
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
	if (call->stream && operation->forced)
		samples_abandon(call->stream);
	else if (call->stream)
		samples_drain(call->stream);
}

static void before_ending(struct call *call, const struct operation *operation)
{
	contexts_at_close = contexts_first();
	footprint_begin();
	for (struct context *context = contexts_at_close; context; context = context->next)
		if (operation_ends(operation, context))
			sampler_close(context, call->thread);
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
	for (struct context *context = contexts_first(); context; context = context->next)
		sampler_close(context, NULL);
}

const struct mode time_mode = {
	.takes_samples = true,
	.exiting = exiting,
	.on = {
		[OP_LAUNCH] = { before_launch, after_launch },
		[OP_MEMORY] = { before_submission, after_submission },
		[OP_WORK] = { before_submission, after_submission },
		[OP_ORDER] = { before_submission, after_submission },
		[OP_RECORD_EVENT] = { before_submission, after_submission },
		[OP_AWAIT_EVENT] = { before_submission, after_submission },
		[OP_SYNC] = { overlap_before_sync, overlap_after_sync },
		[OP_SYNC_EVENT] = { overlap_before_sync, overlap_after_sync },
		[OP_BIND_STREAM] = { lock_stream, unlock_stream },
		[OP_TASK_UPDATE] = { lock_stream, unlock_stream },
		[OP_CAPTURE] = { before_capture, after_capture },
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
