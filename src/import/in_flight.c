#include "import/in_flight.h"

#include "trace/standing.h"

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

void each_replay_in_flight(struct trace_reader *reader, const char *path,
			   void (*visit)(void *context, uint32_t graph, uint64_t replay),
			   void *context)
{
	struct failure failure = { reader, UINT64_MAX, false };
	struct standing standing;

	trace_each_occurrence(reader, note_occurrence, &failure);
	if (failure.at == UINT64_MAX && reader->file.header.ending != TRACE_RUNNING)
		return;
	if (!standing_read(&standing, path,
			   (struct standing_query){ .as_of = failure.at,
						    .doubts_samples = failure.of_device }))
		return;
	for (uint32_t stream = 1; stream < standing.lane_count; stream++)
		for (const struct act *act = NULL;
		     (act = standing_next_unfinished(&standing, stream, act));)
			if (act->kind == ACT_GRAPH && trace_is_in_view(reader, act->start))
				visit(context, act->subject, act->number);
	standing_release(&standing);
}
