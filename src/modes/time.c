/* `time`: each selected launch is timed once, in place, without making the program wait. */
#include <inttypes.h>

#include "base/log.h"
#include "core/kernels.h"
#include "core/selection.h"
#include "modes/footprint.h"
#include "modes/modes.h"
#include "modes/overlap.h"
#include "modes/sequence.h"

enum {
	FIRST_FLOOR_SAMPLES = 3,
	SAMPLES_PER_FLOOR = 64,
};

/* What `before` leaves for `after`. */
static __thread struct {
	struct stream *stream; /* locked, or being submitted to */
	struct kernel *kernel;
	enum trace_outcome refusal;
	struct sequence sequence;
	struct context *contexts_at_close;
} in_progress;

#define NO_REFUSAL OUTCOME_MEASURED

static struct sample *find_room(struct sampler *sampler, struct stream *stream,
				const char *kernel_name)
{
	uint64_t deadline = 0;

	for (;;) {
		uint64_t seen = samples_progress();
		struct sample *sample = sampler_take(sampler, stream, sequence_tasks(sampler));

		if (sample) {
			stream->samples.stalled = false;
			return sample;
		}
		/* Waiting for the collector to pick up finished work is not waiting for the device.
		 */
		if (stream->samples.stalled || !sampler->made ||
		    !(session.options.wait || samples_are_ripe(sampler->context) ||
		      samples_progress() != seen))
			return NULL;
		deadline = deadline ? deadline : wait_deadline();
		if (!samples_await_progress(seen, deadline))
			break;
	}
	stream->samples.stalled = true;
	log_once("no room to time %s after %" PRIu64 " s; skipping samples until its stream moves. "
		 "Without --wait there is no such pause",
		 kernel_name, session.options.wait_limit);
	return NULL;
}

static void measure_floor_if_due(const struct sequence *next)
{
	struct sampler *sampler = next->sampler;
	unsigned taken = sampler->taken++;
	unsigned due = !taken ? FIRST_FLOOR_SAMPLES : taken % SAMPLES_PER_FLOOR == 0;
	struct sequence floor = *next;

	while (sampler->empty && due-- &&
	       (floor.sample = sampler_take(sampler, floor.stream, sequence_tasks(sampler))))
		sequence_measure_floor(&floor);
}

static enum trace_outcome reserve(struct sequence *sequence, struct context *context)
{
	enum trace_outcome refusal;

	sequence->sampler = sampler_enter(context, &refusal);
	if (!sequence->sampler)
		return refusal;
	sequence->sample = find_room(sequence->sampler, sequence->stream, sequence->kernel_name);
	if (sequence->sample)
		return NO_REFUSAL;
	refusal = sequence->sampler->made ? OUTCOME_BACKLOG : OUTCOME_NO_RESOURCES;
	sampler_leave(sequence->sampler);
	return refusal;
}

/* The one place that decides whether a launch may be surrounded. On yes, all is reserved. */
static enum trace_outcome why_not_surround(const struct launch *launch, struct kernel *kernel,
					   struct sequence *sequence)
{
	const struct stream *stream = sequence->stream;
	struct context *context = context_of(sequence->thread);
	enum trace_outcome refusal;

	if (kernel && !selection_admits(sequence->thread, kernel))
		return OUTCOME_NOT_SELECTED;
	if (launch->raw)
		return OUTCOME_RAW_TASK;
	if (!kernel || !stream || stream->origin_unknown || stream->context != context)
		return OUTCOME_UNTRACKED;
	if (stream->updating)
		return OUTCOME_TASK_UPDATE;
	/* Any stream can join a capture by waiting for one of its events. */
	if (any_capture_is_open())
		return OUTCOME_CAPTURE;
	if (stream->detached || stream->bound)
		return OUTCOME_MODEL_STREAM;
	if (trace_is_full())
		return OUTCOME_NO_RESOURCES;
	if (!selection_take_turn(kernel))
		return OUTCOME_NOT_SELECTED;

	footprint_begin();
	sequence->kernel_name = kernel->name;
	refusal = reserve(sequence, context);
	if (refusal != NO_REFUSAL) {
		footprint_end();
		selection_return_turn(kernel);
	}
	return refusal;
}

static void lock_stream(struct call *call, const struct operation *operation)
{
	(void)operation;
	in_progress.stream = call->stream;
	if (call->stream)
		pthread_mutex_lock(&call->stream->samples.sequence_lock);
}

static void unlock_stream(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	if (in_progress.stream)
		pthread_mutex_unlock(&in_progress.stream->samples.sequence_lock);
}

static void before_launch(struct call *call, const struct operation *operation)
{
	struct sequence *sequence = &in_progress.sequence;

	if (context_learn(call->thread))
		call->stream = stream_find(call->thread, operation->stream);
	lock_stream(call, operation);
	*sequence = (struct sequence){ .thread = call->thread,
				       .stream = call->stream,
				       .cold = session.options.cache == CACHE_CLEAR };
	in_progress.kernel = kernel_find(&operation->launch.kernel);
	in_progress.refusal = why_not_surround(&operation->launch, in_progress.kernel, sequence);
	if (in_progress.refusal != NO_REFUSAL)
		return;
	measure_floor_if_due(sequence);
	sequence_open(sequence);
	footprint_end();
}

static void after_launch(struct call *call, const struct operation *operation)
{
	enum trace_outcome refusal = in_progress.refusal;

	footprint_launched();
	if (refusal == NO_REFUSAL) {
		footprint_begin();
		sequence_close(&in_progress.sequence, call);
		footprint_end();
		sampler_leave(in_progress.sequence.sampler);
		if (call->result)
			selection_return_turn(in_progress.kernel);
	} else {
		if (call->result && refusal != OUTCOME_NOT_SELECTED)
			refusal = OUTCOME_LAUNCH_FAILED;
		trace_slot_complete(&call->slot, &(struct trace_sample){ .outcome = refusal });
		if (call->stream && !call->result && !call->stream->capturing &&
		    !call->stream->updating && !call->stream->bound)
			overlap_note_untimed(call->stream);
	}
	unlock_stream(call, operation);
}

static void before_submission(struct call *call, const struct operation *operation)
{
	(void)operation;
	in_progress.stream = call->stream;
	if (call->stream)
		call->stream->samples.submissions_begun++;
}

static void after_submission(struct call *call, const struct operation *operation)
{
	if (in_progress.stream)
		in_progress.stream->samples.submissions_ended++;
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

static bool ends(const struct operation *operation, const struct context *context)
{
	if (operation->kind == OP_DESTROY_CONTEXT)
		return context->handle == operation->context;
	return operation->kind == OP_FINALIZE || context->device == operation->device;
}

static void before_ending(struct call *call, const struct operation *operation)
{
	in_progress.contexts_at_close = contexts_first();
	footprint_begin();
	for (struct context *context = in_progress.contexts_at_close; context;
	     context = context->next)
		if (ends(operation, context))
			sampler_close(context, call->thread);
	footprint_end();
}

static void after_ending(struct call *call, const struct operation *operation)
{
	(void)call;
	for (struct context *context = in_progress.contexts_at_close; context;
	     context = context->next)
		if (ends(operation, context))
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
