#include "modes/sequence.h"

#include <stdlib.h>

#include "base/log.h"
#include "cann/calls.h"
#include "core/launch.h"
#include "modes/overlap.h"

enum {
	FIRST_FLOOR_SAMPLES = 3,
	SAMPLES_PER_FLOOR = 64,
};

unsigned sequence_tasks(const struct sampler *sampler)
{
	enum {
		HOLD_START_STOP = 3
	};
	unsigned clear = clearer_tasks(&sampler->clearer);

	return HOLD_START_STOP + (clear ? 1 + clear : 0);
}

static struct call begin_own_launch(const struct sequence *sequence,
				    const struct device_kernel *kernel)
{
	return (struct call){
		.thread = sequence->thread,
		.api = kernel ? kernel->launch_api : API_COUNT,
		.stream = sequence->stream,
		.start = clock_ticks(),
	};
}

static void clear_l2(const struct sequence *sequence)
{
	const struct sampler *sampler = sequence->sampler;
	struct call call = begin_own_launch(sequence, sampler->clearer.kernel);

	call.result = clearer_queue(&sampler->clearer, sequence->stream->handle);
	call.end = clock_ticks();
	if (call.result)
		log_once("clearing L2 failed with error %d; such samples are not cold",
			 call.result);
	else
		sequence->sample->result.flags |= SAMPLE_CLEARED;
	if (sampler->clearer.kernel && sampler->sweep_in_trace)
		record_own_launch(&call, sampler->sweep_in_trace, sampler->clearer.blocks, false);
}

/* A reused event keeps its old time when a record fails, so the sample is then no good. */
static bool record_event(const struct sequence *sequence, aclrtEvent event)
{
	int error = cann_record_event(event, sequence->stream->handle);

	if (error)
		sequence->sample->result.outcome = OUTCOME_RUNTIME_ERROR;
	return !error;
}

void sequence_open(struct sequence *sequence)
{
	struct sample *sample = sequence->sample;

	sample->result = (struct trace_sample){ .flags = sequence->cold ? SAMPLE_CLEAR_WANTED : 0 };
	sample->tasks = sequence_tasks(sequence->sampler);
	sequence->submissions = sequence->stream->samples.submissions_ended;
	sequence->held = !sequence->unholdable &&
			 hold(&sequence->sampler->holder, sample->gate, sequence->stream->handle);
	if (!sequence->held)
		sample->result.flags |= SAMPLE_UNHELD;
	if (sample->opened && record_event(sequence, sample->opened) && sequence->cold)
		clear_l2(sequence);
	record_event(sequence, sample->start);
}

void sequence_close(struct sequence *sequence, const struct call *launch)
{
	struct sample *sample = sequence->sample;
	bool all_recorded;
	uint32_t task;

	sample->task = cann_last_task(&task) ? task + UINT64_C(1) : 0;
	sample->of_graph = sequence->of_graph;
	record_event(sequence, sample->stop);
	all_recorded = !sample->result.outcome;
	if (launch->result)
		sample->result.outcome = OUTCOME_LAUNCH_FAILED;
	else if (all_recorded &&
		 sequence->stream->samples.submissions_begun != sequence->submissions)
		sample->result.outcome = OUTCOME_INTERLEAVED;
	if (sequence->held)
		hold_release(&sequence->sampler->holder, sample->gate);

	sample->slot = launch->slot;
	sample->time_out = sequence->time_out;
	sample->kernel_name = sequence->kernel_name;
	if (all_recorded) {
		if (sample->result.outcome == OUTCOME_INTERLEAVED)
			overlap_note_untimed(sequence->stream);
		overlap_queue_sample(sequence->stream, sample);
		return;
	}
	/*
	 * Nothing will tell when the device is done with this one, so it leaves the pool for good.
	 */
	trace_slot_complete(&sample->slot, &sample->result);
	overlap_note_untimed(sequence->stream);
	sequence->stream->context->samples.lost++;
	free(sample);
}

static void measure_floor(struct sequence *sequence)
{
	const struct sampler *sampler = sequence->sampler;
	uint64_t dummy = 0; /* the runtime refuses a launch with no arguments */
	struct call call;

	sequence_open(sequence);
	call = begin_own_launch(sequence, sampler->empty);
	call.result = device_kernel_launch(sampler->empty, 1, sequence->stream->handle, &dummy,
					   sizeof(dummy));
	call.end = clock_ticks();
	if (sampler->empty_in_trace)
		record_own_launch(&call, sampler->empty_in_trace, 1, true);
	sequence_close(sequence, &call);
}

void sequence_measure_floor_if_due(const struct sequence *next)
{
	struct sampler *sampler = next->sampler;
	unsigned taken = sampler->taken++;
	unsigned due = !taken ? FIRST_FLOOR_SAMPLES : taken % SAMPLES_PER_FLOOR == 0;
	struct sequence floor = *next;

	floor.time_out = NULL;
	floor.of_graph = false;
	floor.unholdable = false;
	while (sampler->empty && due-- &&
	       (floor.sample = sampler_take(sampler, floor.stream, sequence_tasks(sampler))))
		measure_floor(&floor);
}
