#include "monitor/collector.h"

#include "cann/calls.h"
#include "core/streams.h"

enum {
	HURRIED_NAP_NS = 50000,
	SHORTEST_NAP_NS = 100000,
	LONGEST_NAP_NS = 2000000,
};

static int poll_event(aclrtEvent event, bool *all_complete)
{
	bool complete = false;
	int error = 0;

	/* The first query of a finished event only makes the runtime notice, and says not ready. */
	for (int try = 0; try < 2 && !complete && !error; try++)
		error = cann_query_event(event, &complete);
	*all_complete &= complete;
	return error;
}

/* Some chips answer for events that are not complete, with rubbish, so this comes after polling. */
static bool read_times(const struct sample *sample, struct trace_sample *result)
{
	float ms;

	if (cann_elapsed_ms(sample->start, sample->stop, &ms) || !(ms >= 0) ||
	    cann_timestamp_us(sample->opened ? sample->opened : sample->start,
			      &result->opened_us) ||
	    cann_timestamp_us(sample->stop, &result->closed_us))
		return false;
	result->device_us = ms * 1000;
	/* An aborted stream completes its events with no time. */
	return result->closed_us != 0;
}

/* Event queries need no context, so this thread never has one. */
static bool collect(const struct sample *sample, struct trace_sample *result)
{
	bool complete = true;
	/*
	 * Behind a failed kernel the stop event stays not ready until an earlier one is asked
	 * about.
	 */
	bool failed = (sample->opened && poll_event(sample->opened, &complete)) ||
		      poll_event(sample->start, &complete) || poll_event(sample->stop, &complete);

	if (!failed && !complete)
		return false;
	result->outcome =
		!failed && read_times(sample, result) ? OUTCOME_MEASURED : OUTCOME_RUNTIME_ERROR;
	return true;
}

static bool collect_finished(struct stream *stream)
{
	bool any = false, finished = true;

	for (struct sample *sample; finished && (sample = samples_borrow_oldest(stream));
	     any |= finished) {
		struct trace_sample result = { 0 };

		finished = collect(sample, &result);
		samples_return(stream, finished ? &result : NULL);
	}
	return any;
}

static uint64_t collect_all(uint64_t now_ns)
{
	static uint64_t nap = SHORTEST_NAP_NS;
	enum sample_demand demand;

	(void)now_ns;
	nap = MIN_OF(2 * nap, (uint64_t)LONGEST_NAP_NS);
	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		if (collect_finished(stream))
			nap = SHORTEST_NAP_NS;
	demand = samples_demand();
	if (demand == SAMPLES_NONE)
		return DUTY_IDLE;
	return clock_ns(CLOCK_MONOTONIC) + (demand == SAMPLES_AWAITED ? HURRIED_NAP_NS : nap);
}

struct duty collector_duty = { .run = collect_all };
