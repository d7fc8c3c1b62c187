#include "modes/surround.h"

#include <inttypes.h>

#include "base/log.h"
#include "core/cooperation.h"
#include "core/kernels.h"
#include "core/selection.h"
#include "modes/footprint.h"
#include "modes/overlap.h"

struct kernel *surround_subject(const struct operation *operation)
{
	const struct graph *graph;

	if (operation->kind == OP_LAUNCH)
		return kernel_find(&operation->launch.kernel);
	graph = graph_find(operation->model);
	return graph ? graph->whole : NULL;
}

enum trace_outcome why_not(const struct call *call, const struct operation *operation,
			   struct kernel *kernel)
{
	enum membership membership = cooperation_membership();
	const struct stream *stream = call->stream;

	/* A group goes by its last member's name. */
	if (kernel && (!membership || membership == LAST_MEMBER) &&
	    !selection_admits(call->thread, kernel))
		return OUTCOME_NOT_SELECTED;
	if (operation->kind == OP_LAUNCH && operation->launch.raw)
		return OUTCOME_RAW_TASK;
	if (!operation->on_stream)
		return OUTCOME_BLOCKING;
	if (!kernel || !stream || stream->origin_unknown ||
	    stream->context != context_of(call->thread))
		return OUTCOME_UNTRACKED;
	if (stream->updating)
		return OUTCOME_TASK_UPDATE;
	/* Any stream can join a capture by waiting for one of its events. */
	if (any_capture_is_open())
		return OUTCOME_CAPTURE;
	if (stream->detached || stream->bound)
		return OUTCOME_MODEL_STREAM;
	if (membership)
		return OUTCOME_COOPERATING;
	return trace_is_full() ? OUTCOME_NO_RESOURCES : NO_REFUSAL;
}

/*
 * The call that replays a graph may have to load it first, and then waits for the default stream.
 * Those for a built model can wait for any.
 */
static bool may_hold(const struct operation *operation, const struct stream *stream)
{
	const struct graph *graph;

	if (operation->kind == OP_LAUNCH)
		return !cooperation_membership();
	graph = graph_find(operation->model);
	return graph && graph->origin == GRAPH_CAPTURED && stream &&
	       stream != stream->context->default_stream;
}

void surround_begin(struct surround *surround, struct call *call, const struct operation *operation)
{
	struct kernel *kernel = surround_subject(operation);

	if (context_learn(call->thread) && operation->on_stream)
		call->stream = stream_find(call->thread, operation->stream);
	if (call->stream)
		pthread_mutex_lock(&call->stream->samples.sequence_lock);
	*surround = (struct surround){
		.kernel = kernel,
		.sequence.thread = call->thread,
		.sequence.stream = call->stream,
		.sequence.kernel_name = kernel ? kernel->name : NULL,
		.sequence.of_graph = operation->kind == OP_RUN_GRAPH,
		.sequence.cold = session.options.cache != CACHE_KEEP,
		.sequence.unholdable = !may_hold(operation, call->stream),
	};
	surround->refusal = why_not(call, operation, kernel);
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
		/*
		 * Waiting for the collector to pick up finished work is not waiting for the device.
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

/*
 * A cooperating group has one sample, from before its first member to after its last. Nothing goes
 * between them, and nothing that needs a core goes before: the last group may still have them all.
 */
static __thread struct {
	struct sequence sequence; /* has a sample while the group is being timed */
	enum trace_outcome refusal;
} group = { .refusal = OUTCOME_UNTRACKED };

static void drop_group(void)
{
	if (group.sequence.sample) {
		samples_give_spare(group.sequence.sampler->context, group.sequence.sample);
		sampler_leave(group.sequence.sampler);
	}
	group.sequence.sample = NULL;
	group.refusal = OUTCOME_UNTRACKED;
}

static void open_group(const struct surround *first)
{
	drop_group();
	group.refusal = first->refusal;
	if (first->refusal != OUTCOME_COOPERATING)
		return;
	group.sequence = first->sequence;
	group.sequence.cold = false;
	footprint_begin();
	group.refusal = reserve(&group.sequence);
	if (group.refusal == NO_REFUSAL) {
		sequence_open(&group.sequence);
		group.sequence.sample->result.flags |= SAMPLE_COOPERATING;
	}
	footprint_end();
}

/* From here on the last member is like any launch whose sample is open. */
static void take_over_group(struct surround *last)
{
	if (last->refusal == OUTCOME_COOPERATING)
		last->refusal = group.refusal;
	surround_take_turn(last);
	if (last->refusal == NO_REFUSAL) {
		last->sequence.sampler = group.sequence.sampler;
		last->sequence.sample = group.sequence.sample;
		last->sequence.submissions = last->sequence.stream->samples.submissions_ended;
		group.sequence.sample = NULL;
	}
	drop_group();
}

void surround_open(struct surround *surround)
{
	enum membership membership = cooperation_membership();

	if (membership == FIRST_MEMBER)
		open_group(surround);
	else if (membership == LAST_MEMBER)
		take_over_group(surround);
	if (membership || surround->refusal != NO_REFUSAL)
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
		    !stream->bound && !group.sequence.sample)
			overlap_note_untimed(stream);
		if (call->result)
			drop_group();
	}
	if (surround->has_turn && surround_came_to_nothing(surround, call))
		selection_return_turn(surround->kernel);
	if (surround->sequence.stream)
		pthread_mutex_unlock(&surround->sequence.stream->samples.sequence_lock);
}
