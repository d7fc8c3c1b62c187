/* Lengths are by the device's own clock. The host's only tells whether a launch came too late. */
#include "analysis/activity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/walk.h"

const char *const use_keys[USES] = { "busy", "dispatch", "host", "event", "untimed" };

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
	struct index places; /* of streams in the list */
	const struct process *process;
	struct walk walk;
	VECTOR(struct lane) lanes; /* by stream id */
};

static void keep_if_long(struct finder *finder, struct idle_gap gap)
{
	struct activity *activity = finder->activity;
	size_t at = activity->gap_count;

	while (at && activity->gaps[at - 1].us < gap.us)
		at--;
	if (at == LONGEST_GAPS || gap.cause == USE_UNTIMED || gap.us <= 0)
		return;
	activity->gap_count += activity->gap_count < LONGEST_GAPS;
	memmove(&activity->gaps[at + 1], &activity->gaps[at],
		(activity->gap_count - 1 - at) * sizeof(gap));
	gap.after = pool_text(finder->pool, gap.after);
	gap.before = pool_text(finder->pool, gap.before);
	activity->gaps[at] = gap;
}

static void end_gap(struct finder *finder, struct lane *lane, const struct moment *moment,
		    const char *name)
{
	double until_us = interval_us((struct interval){ finder->origin, moment->opened });

	lane->use.us[lane->cause] += lane->gap_us;
	keep_if_long(finder,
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
	struct lane *lane;

	while (finder->lanes.count <= stream->id)
		*VECTOR_ADD(&finder->lanes) = (struct lane){ 0 };
	lane = &finder->lanes.items[stream->id];
	lane->use.name =
		(struct stream_name){ finder->process, stream->device, stream->runtime_id };
	if (moment->sample)
		add_task(finder, lane, moment);
	else if (is_untimed_work(&finder->walk, &moment->event))
		lane->cause = USE_UNTIMED;
	else if (walk_is_stream_wait(&finder->walk, &moment->event))
		lane->cause = MAX_OF(lane->cause, USE_EVENT);
}

/*
 * Among the same streams of a repetition's processes, the order of starting tells which is which.
 */
static void add_stream(struct finder *finder, const struct stream_use *use)
{
	const struct trace_header *header = &finder->process->header;
	const char *name = pool_format(finder->pool, "%s/%d/%d/%d", header->host, header->rank,
				       use->name.device, use->name.stream);
	uint64_t *place = index_nth(&finder->places, finder->pool, name, header->repetition);
	struct stream_use *sum;

	if (!*place) {
		*VECTOR_ADD(&finder->activity->streams) = (struct stream_use){ .name = use->name };
		*place = finder->activity->streams.count;
	}
	sum = &finder->activity->streams.items[*place - 1];
	for (enum use at = 0; at < USES; at++) {
		sum->us[at] += fmax(use->us[at], 0);
		sum->span_us += fmax(use->us[at], 0);
	}
}

static void read_process(struct finder *finder, const struct process *process)
{
	struct trace_reader reader;
	struct moment moment;

	if (!process_reopen(finder->run, process, &reader))
		return;
	finder->process = process;
	finder->lanes.count = 0;
	walk_open(&finder->walk, &reader);
	while (walk_next(&finder->walk, &moment))
		if (moment.stream && !moment.event.result)
			add_moment(finder, &moment);
	foreach(lane, &finder->lanes)
		if (lane->use.us[USE_BUSY] > 0)
			add_stream(finder, &lane->use);
	walk_close(&finder->walk);
	trace_reader_close(&reader);
}

static int compare_streams(const void *left, const void *right)
{
	const struct stream_use *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF(b->us[USE_BUSY], a->us[USE_BUSY]),
			   ORDER_OF(a->name.process, b->name.process),
			   ORDER_OF(a->name.device, b->name.device),
			   ORDER_OF(a->name.stream, b->name.stream));
}

static double lifetime_us(const struct trace_header *header)
{
	return header->exited.ns
		       ? interval_us((struct interval){ header->started.ns, header->exited.ns })
		       : NAN;
}

void activity_find(struct activity *activity, const struct profile *profile, struct obstack *pool)
{
	struct finder finder = { activity, pool, &profile->run,
				 .origin = run_started_ns(&profile->run) };
	bool timed = profile->counts.outcomes[OUTCOME_MEASURED];

	/* Replays and checks would be most of what the device did. */
	if (profile->stored_runs || !(condition_is(profile->conditions.mode, "record") ||
				      condition_is(profile->conditions.mode, "time")))
		return;
	foreach(process, &profile->run.processes) {
		for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
			waiting_merge(&activity->waits[kind], process->waits[kind]);
		activity->lifetime_us += lifetime_us(&process->header);
		if (timed)
			read_process(&finder, process);
	}
	VECTOR_SORT(&activity->streams, compare_streams);
	index_release(&finder.places);
	free(finder.lanes.items);
}

void activity_release(struct activity *activity)
{
	free(activity->streams.items);
}
