/* Lengths are by the device's own clock. The host's only tells whether a launch came too late. */
#include "analysis/activity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/walk.h"

/* A stream of the file being read. */
struct lane {
	struct stream_use use;
	const char *latest; /* NULL before the first task, in each window of recording */
	uint32_t window;
	uint64_t counted_end;
	uint64_t placed_end;
	double gap_us; /* so far: a kernel of ours does not end a gap */
	enum use cause;
};

struct finder {
	struct activity *activity;
	struct obstack *pool;
	const struct run *run;
	uint64_t origin;
	const struct trace_header *header;
	struct walk walk;
	VECTOR(struct lane) lanes; /* by stream id */
};

static void end_gap(struct finder *finder, struct lane *lane, const struct moment *moment,
		    const char *name)
{
	double until_us = interval_us((struct interval){ finder->origin, moment->opened });

	lane->use.us[lane->cause] += lane->gap_us;
	activity_add_gap(finder->activity, finder->pool,
			 (struct idle_gap){ lane->use.name, lane->cause, lane->gap_us,
					    fmax(until_us - lane->gap_us, 0), lane->latest, name });
}

static void add_task(struct finder *finder, struct lane *lane, const struct moment *moment)
{
	uint64_t opened = moment->counted.start - (moment->device.start - moment->opened);
	const char *name;

	if (lane->window != finder->walk.reader->window)
		lane->latest = NULL;
	lane->window = finder->walk.reader->window;
	/*
	 * Truncated stamps make some gaps a little less than nothing, and others as much too long.
	 */
	lane->gap_us += interval_us((struct interval){ lane->counted_end, opened });
	if (moment->host.end > lane->placed_end)
		lane->cause = MAX_OF(lane->cause, USE_HOST);
	lane->counted_end = moment->counted.end;
	lane->placed_end = moment->device.end;
	if (walk_is_ours(&finder->walk, &moment->event))
		return;
	name = walk_work_name(&finder->walk, &moment->event);
	if (lane->latest)
		end_gap(finder, lane, moment, name);
	lane->use.us[USE_BUSY] += interval_us(moment->counted);
	lane->latest = name;
	lane->gap_us = 0;
	lane->cause = USE_DISPATCH;
}

static bool is_untimed_work(struct walk *walk, const struct trace_event *event)
{
	const struct trace_sample *sample = walk_sample_of(event);

	if (event->type == TRACE_STREAM_CALL)
		return event->stream_call->action == TRACE_STREAM_WORK;
	if (event->type == TRACE_MEMORY_CALL)
		return event->memory_call->action >= TRACE_COPY;
	if (sample)
		return !outcome_is_deferred(sample->outcome) && !walk_is_ours(walk, event);
	return trace_is_launch(event) || trace_is_graph_replay(event) ||
	       event->type == TRACE_COLLECTIVE;
}

static void add_moment(struct finder *finder, const struct moment *moment)
{
	const struct trace_stream *stream = moment->stream;
	const struct trace_header *header = finder->header;
	struct lane *lane;

	while (finder->lanes.count <= stream->id)
		*VECTOR_ADD(&finder->lanes) = (struct lane){ 0 };
	lane = &finder->lanes.items[stream->id];
	lane->use.name = (struct stream_name){ header->host, header->rank, header->pid,
					       stream->device, stream->runtime_id };
	if (moment->sample)
		add_task(finder, lane, moment);
	else if (is_untimed_work(&finder->walk, &moment->event))
		lane->cause = USE_UNTIMED;
	else if (walk_is_stream_wait(&finder->walk, &moment->event))
		lane->cause = MAX_OF(lane->cause, USE_EVENT);
}

static void read_process(struct finder *finder, const struct process *process)
{
	struct trace_reader reader;
	struct moment moment;

	if (!process_reopen(finder->run, process, &reader))
		return;
	finder->header = &process->header;
	finder->lanes.count = 0;
	walk_open(&finder->walk, &reader);
	while (walk_next(&finder->walk, &moment))
		if (moment.stream && !moment.event.result)
			add_moment(finder, &moment);
	foreach(lane, &finder->lanes)
		activity_add_stream(finder->activity, finder->pool, &lane->use,
				    process->header.repetition);
	walk_close(&finder->walk);
	trace_reader_close(&reader);
}

static int compare_streams(const void *left, const void *right)
{
	const struct stream_use *a = left, *b = right;

	return FIRST_ORDER(
		ORDER_OF(b->us[USE_BUSY], a->us[USE_BUSY]), ORDER_OF(a->name.rank, b->name.rank),
		strcmp(a->name.host, b->name.host), ORDER_OF(a->name.pid, b->name.pid),
		ORDER_OF(a->name.device, b->name.device), ORDER_OF(a->name.stream, b->name.stream));
}

static double lifetime_us(const struct trace_header *header)
{
	return header->exited.ns
		       ? interval_us((struct interval){ header->started.ns, header->exited.ns })
		       : NAN;
}

static void read_traces(struct activity *activity, const struct profile *profile,
			struct obstack *pool)
{
	struct finder finder = { activity, pool, &profile->run,
				 .origin = run_started_ns(&profile->run) };
	bool timed = profile->counts.outcomes[OUTCOME_MEASURED];

	foreach(process, &profile->run.processes) {
		for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
			waiting_merge(&activity->waits[kind], process->waits[kind]);
		activity->lifetime_us += lifetime_us(&process->header);
		if (timed)
			read_process(&finder, process);
	}
	free(finder.lanes.items);
}

static void copy_stored(struct activity *activity, const struct activity *stored)
{
	foreach(stream, &stored->streams)
		*VECTOR_ADD(&activity->streams) = *stream;
	memcpy(activity->gaps, stored->gaps, sizeof(stored->gaps));
	memcpy(activity->waits, stored->waits, sizeof(stored->waits));
	activity->gap_count = stored->gap_count;
	activity->lifetime_us = stored->lifetime_us;
}

/* In the other modes, replays and checks would be most of what the device did. */
void activity_find(struct activity *activity, const struct profile *profile, struct obstack *pool)
{
	if (profile->stored_runs)
		copy_stored(activity, &profile->stored_activity);
	else if (condition_is(profile->conditions.mode, "record") ||
		 condition_is(profile->conditions.mode, "time"))
		read_traces(activity, profile, pool);
	VECTOR_SORT(&activity->streams, compare_streams);
}
