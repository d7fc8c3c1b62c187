#include "import/in_flight.h"

#include <stdlib.h>
#include <string.h>

#include "import/memory.h"

struct failure {
	struct trace_reader *reader;
	uint64_t at; /* the first; UINT64_MAX for none */
	bool of_device;
};

static void note_occurrence(const struct trace_occurrence *occurrence, void *context)
{
	struct failure *failure = context;
	const struct trace_finding *finding =
		trace_definition(failure->reader, TRACE_FINDING, occurrence->finding);

	if (!finding || (finding->kind != FINDING_DEVICE_ERROR && finding->kind != FINDING_HANG))
		return;
	failure->at = MIN_OF(failure->at, occurrence->ticks);
	failure->of_device |= finding->kind == FINDING_DEVICE_ERROR;
}

/* By stream: when the last wait began that found it done. At 0, that of the whole device. */
static uint64_t *find_waits(const struct failure *failure, uint32_t streams)
{
	uint64_t *waited = allocate(streams + 1, sizeof(*waited));
	struct trace_event event;

	for (trace_reader_rewind(failure->reader); trace_next_call(failure->reader, &event);) {
		uint32_t stream = trace_event_stream(&event);

		if (event.type == TRACE_STREAM_CALL &&
		    event.stream_call->action == TRACE_STREAM_SYNC && !event.result &&
		    event.call->start + event.ticks < failure->at && stream <= streams &&
		    (stream || strstr(trace_api_name(failure->reader, event.api) ?: "", "Device")))
			waited[stream] = MAX_OF(waited[stream], event.call->start);
	}
	return waited;
}

void each_replay_in_flight(struct trace_reader *reader,
			   void (*visit)(void *context, const struct trace_graph_replay *replay),
			   void *context)
{
	uint32_t streams = trace_largest_id(reader, TRACE_STREAM);
	struct failure failure = { reader, UINT64_MAX, false };
	struct trace_event event;
	uint64_t *waited;

	trace_each_occurrence(reader, note_occurrence, &failure);
	if (failure.at == UINT64_MAX && reader->file.header.ending != TRACE_RUNNING)
		return;
	waited = find_waits(&failure, streams);
	for (trace_reader_rewind(reader); trace_next_call(reader, &event);) {
		uint32_t stream = trace_event_stream(&event);

		if (!trace_is_graph_replay(&event) || event.result || stream > streams ||
		    event.call->start > failure.at ||
		    event.call->start < MAX_OF(waited[0], waited[stream]))
			continue;
		/* One with a time has ended, but it may be the one that failed. */
		if (failure.of_device || event.type == TRACE_GRAPH_REPLAY ||
		    event.timed_launch->sample.outcome != OUTCOME_MEASURED)
			visit(context, event.graph_replay);
	}
	free(waited);
}
