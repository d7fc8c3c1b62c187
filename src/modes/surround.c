#include "modes/surround.h"

#include <inttypes.h>

#include "base/log.h"
#include "core/kernels.h"
#include "core/selection.h"
#include "modes/footprint.h"
#include "modes/overlap.h"

/* The one place that decides whether a launch may be surrounded. Only room is yet to be found. */
static enum trace_outcome why_not(const struct launch *launch, struct kernel *kernel,
				  const struct sequence *sequence)
{
	const struct stream *stream = sequence->stream;

	if (kernel && !selection_admits(sequence->thread, kernel))
		return OUTCOME_NOT_SELECTED;
	if (launch->raw)
		return OUTCOME_RAW_TASK;
	if (!kernel || !stream || stream->origin_unknown ||
	    stream->context != context_of(sequence->thread))
		return OUTCOME_UNTRACKED;
	if (stream->updating)
		return OUTCOME_TASK_UPDATE;
	/* Any stream can join a capture by waiting for one of its events. */
	if (any_capture_is_open())
		return OUTCOME_CAPTURE;
	if (stream->detached || stream->bound)
		return OUTCOME_MODEL_STREAM;
	return trace_is_full() ? OUTCOME_NO_RESOURCES : NO_REFUSAL;
}

void surround_begin(struct surround *surround, struct call *call, const struct operation *operation)
{
	struct kernel *kernel = kernel_find(&operation->launch.kernel);

	if (context_learn(call->thread) && operation->on_stream)
		call->stream = stream_find(call->thread, operation->stream);
	if (call->stream)
		pthread_mutex_lock(&call->stream->samples.sequence_lock);
	*surround = (struct surround){
		.kernel = kernel,
		.sequence.thread = call->thread,
		.sequence.stream = call->stream,
		.sequence.kernel_name = kernel ? kernel->name : NULL,
		.sequence.cold = session.options.cache != CACHE_KEEP,
	};
	surround->refusal = why_not(&operation->launch, kernel, &surround->sequence);
}

void surround_take_turn(struct surround *surround)
{
	if (surround->refusal != NO_REFUSAL)
		return;
	surround->has_turn = selection_take_turn(surround->kernel);
	if (!surround->has_turn)
		surround->refusal = OUTCOME_NOT_SELECTED;
}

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
		    !(session.options.wait || samples_are_ripe(sampler->context, NULL) ||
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

static enum trace_outcome reserve(struct sequence *sequence)
{
	enum trace_outcome refusal;

	sequence->sampler = sampler_enter(sequence->stream->context, &refusal);
	if (!sequence->sampler)
		return refusal;
	sequence->sample = find_room(sequence->sampler, sequence->stream, sequence->kernel_name);
	if (sequence->sample)
		return NO_REFUSAL;
	refusal = sequence->sampler->made ? OUTCOME_BACKLOG : OUTCOME_NO_RESOURCES;
	sampler_leave(sequence->sampler);
	return refusal;
}

void surround_open(struct surround *surround)
{
	if (surround->refusal != NO_REFUSAL)
		return;
	footprint_begin();
	surround->refusal = reserve(&surround->sequence);
	if (surround->refusal == NO_REFUSAL) {
		sequence_measure_floor_if_due(&surround->sequence);
		sequence_open(&surround->sequence);
	}
	footprint_end();
}

bool surround_came_to_nothing(const struct surround *surround, const struct call *call)
{
	return call->result ||
	       (surround->refusal != NO_REFUSAL && surround->refusal != OUTCOME_REPLAYED);
}

void surround_end(struct surround *surround, struct call *call)
{
	enum trace_outcome refusal = surround->refusal;
	struct stream *stream = call->stream;

	footprint_launched();
	if (refusal == NO_REFUSAL) {
		footprint_begin();
		sequence_close(&surround->sequence, call);
		footprint_end();
		sampler_leave(surround->sequence.sampler);
	} else {
		bool failed = call->result && refusal != OUTCOME_NOT_SELECTED;

		trace_slot_complete(&call->slot,
				    &(struct trace_sample){
					    .outcome = failed ? OUTCOME_LAUNCH_FAILED : refusal });
		if (stream && !call->result && !stream->capturing && !stream->updating &&
		    !stream->bound)
			overlap_note_untimed(stream);
	}
	if (surround->has_turn && surround_came_to_nothing(surround, call))
		selection_return_turn(surround->kernel);
	if (surround->sequence.stream)
		pthread_mutex_unlock(&surround->sequence.stream->samples.sequence_lock);
}
