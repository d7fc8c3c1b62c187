/*
 * The device stamps events by a clock of its own. No work starts before it is submitted, so each
 * sample gives a least offset between the clocks, and one that found its stream idle gives the
 * true offset less the dispatch latency. We keep the largest, and let it fade as fast as the clocks
 * can drift apart. So work is never drawn before its launch, nor after a wait for it has returned.
 */
#include "import/walk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/profile.h"
#include "trace/reader_graphs.h"

enum {
	RECENT_SAMPLES = 1024,
	FAR_OFF_US = 60000000,
	DRIFT_ONE_IN = 10000, /* two crystals, each good to 50 in a million */
};

/* Past this a damaged sample would overflow the sums below. */
#define LATEST_US (UINT64_C(1) << 50)

struct device_clock {
	int32_t device;
	int64_t offset; /* the host's clock less the device's */
	uint64_t as_of; /* by the device's */
	bool sampled;	/* else the offset is the largest that readings' arrivals allow */
};

struct placed {
	struct reading work;
	uint64_t offset;
};

uint64_t walk_unix_ns(const struct walk *walk, uint64_t ticks)
{
	const struct trace_file *file = &walk->reader->file;

	return file->header.started_unix_ns + trace_file_ns(file, ticks) - file->header.started.ns;
}

const struct trace_sample *walk_sample_of(const struct trace_event *event)
{
	if (event->type == TRACE_TIMED_LAUNCH || event->type == TRACE_REPLAY ||
	    event->type == TRACE_TIMED_GRAPH_REPLAY)
		return &event->timed_launch->sample;
	return NULL;
}

static uint64_t whole_ns(float us)
{
	return us > 0 && us < (float)LATEST_US ? (uint64_t)llround((double)us * 1000) : 0;
}

/* All but the places on the host's clock of what the device did. */
static void read_moment(struct walk *walk, struct moment *moment)
{
	const struct trace_event *event = &moment->event;
	const struct trace_sample *sample = walk_sample_of(event);
	uint64_t ns;

	moment->host = (struct interval){ walk->now, walk->now };
	if (trace_is_call(event) || sample)
		moment->host =
			(struct interval){ walk_unix_ns(walk, event->call->start),
					   walk_unix_ns(walk, event->call->start + event->ticks) };
	moment->stream = trace_stream(walk->reader, trace_event_stream(event));
	moment->sample = NULL;
	moment->device = moment->counted = (struct interval){ 0 };
	moment->opened = 0;
	if (!sample || !moment->stream || !sample_is_measured(sample) ||
	    sample->closed_us > LATEST_US || sample->opened_us > sample->closed_us)
		return;
	/* Both stamps were truncated, so the later of the two estimates is the better. */
	ns = whole_ns(sample->device_us);
	moment->counted.end = MAX_OF(sample->closed_us * 1000, sample->opened_us * 1000 + ns);
	moment->counted.start = moment->counted.end - ns;
	moment->sample = sample;
}

static uint64_t counted_opening(const struct moment *moment)
{
	return moment->sample->flags & SAMPLE_CLEARED ? moment->sample->opened_us * 1000
						      : moment->counted.start;
}

/* A held stream is released only after the call has returned. */
static int64_t least_offset(const struct moment *moment)
{
	if (moment->sample->flags & SAMPLE_COOPERATING) /* it began with an earlier launch */
		return (int64_t)(moment->host.start - moment->counted.end);
	if (moment->sample->flags & SAMPLE_UNHELD)
		return (int64_t)(moment->host.start - moment->counted.start);
	return (int64_t)(moment->host.end - counted_opening(moment));
}

static int64_t faded(int64_t offset, uint64_t from, uint64_t to)
{
	return (int64_t)((uint64_t)offset - (MAX_OF(from, to) - MIN_OF(from, to)) / DRIFT_ONE_IN);
}

static struct device_clock *device_clock(struct walk *walk, int32_t device)
{
	for (size_t at = 0; at < walk->clocks.count; at++)
		if (walk->clocks.items[at].device == device)
			return &walk->clocks.items[at];
	*VECTOR_ADD(&walk->clocks) = (struct device_clock){ device, .offset = INT64_MAX };
	return &walk->clocks.items[walk->clocks.count - 1];
}

static struct device_clock *clock_of(struct walk *walk, const struct moment *moment)
{
	struct device_clock *clock = device_clock(walk, moment->stream->device);

	if (!clock->sampled)
		*clock = (struct device_clock){ clock->device, least_offset(moment),
						moment->counted.start, true };
	return clock;
}

/* The first samples may have queued behind other work, and then only later ones tell the offset. */
static void look_ahead(struct walk *walk)
{
	struct moment moment;

	while (trace_next_call(walk->reader, &moment.event)) {
		struct device_clock *clock;

		if (!walk_sample_of(&moment.event))
			continue;
		read_moment(walk, &moment);
		if (!moment.sample)
			continue;
		clock = clock_of(walk, &moment);
		clock->offset = MAX_OF(clock->offset, faded(least_offset(&moment),
							    moment.counted.start, clock->as_of));
	}
	trace_reader_rewind(walk->reader);
}

static void place(struct walk *walk, struct moment *moment)
{
	struct device_clock *clock = clock_of(walk, moment);
	uint64_t now = moment->counted.start, opening = counted_opening(moment);
	uint64_t stream_end = map_get(&walk->stream_ends, moment->stream->id, 0);
	int64_t offset = faded(clock->offset, clock->as_of, now);
	struct reading work = { clock->device, .counted = moment->counted };

	offset = MAX_OF(offset, least_offset(moment));
	if (now >= clock->as_of || offset > clock->offset)
		*clock = (struct device_clock){ clock->device, offset, now, true };
	/* Truncated stamps can make neighbours overlap by a part of a microsecond. */
	moment->opened = MAX_OF(opening + (uint64_t)offset, stream_end);
	moment->device.start = moment->opened + (now - opening);
	moment->device.end = moment->device.start + (moment->counted.end - now);
	map_put(&walk->stream_ends, moment->stream->id, 0, moment->device.end);
	if (trace_is_graph_replay(&moment->event))
		work.graph = moment->event.graph_replay->graph;
	else
		work.kernel = moment->event.launch->kernel;
	walk->recent[walk->placed++ % RECENT_SAMPLES] =
		(struct placed){ work, moment->device.start - now };
}

/* What lay within a sample moves with it, and so stays inside its bar. */
struct interval walk_place(struct walk *walk, struct reading reading)
{
	struct device_clock *clock = device_clock(walk, reading.device);
	struct interval time = reading.counted;
	uint64_t offset;

	if (!clock->sampled)
		clock->offset = MIN_OF(clock->offset, (int64_t)(reading.arrived - time.end));
	offset = (uint64_t)clock->offset;
	/* A chip's cores may count from another moment than its events. */
	if (fabs(interval_us((struct interval){ time.end + offset, reading.arrived })) > FAR_OFF_US)
		offset = reading.arrived - time.end;
	for (size_t back = 1; back <= MIN_OF(walk->placed, (size_t)RECENT_SAMPLES); back++) {
		const struct placed *placed = &walk->recent[(walk->placed - back) % RECENT_SAMPLES];
		const struct reading *work = &placed->work;

		if (work->device != reading.device || work->graph != reading.graph ||
		    work->kernel != reading.kernel || work->counted.start > time.start)
			continue;
		/* The sample's stamps were truncated to microseconds, and these were not. */
		if (time.end <= work->counted.end + 1000) {
			offset = placed->offset;
			time.end = MIN_OF(time.end, work->counted.end);
			time.start = MIN_OF(time.start, time.end);
		}
		break;
	}
	return (struct interval){ time.start + offset, time.end + offset };
}

bool walk_graph_task(struct walk *walk, const struct trace_stamps *stamps, size_t index,
		     struct graph_task *task)
{
	const struct trace_stamped *stamped = &stamps->kernels[index];
	const struct trace_part *part = trace_part(walk->reader, stamped->part);
	uint64_t start = stamps->opened_ns + whole_ns(stamped->start_us);
	struct reading reading = { .graph = stamps->graph,
				   .counted = { start, start + whole_ns(stamped->device_us) },
				   .arrived = walk_unix_ns(walk, stamps->call.start) };

	task->stream = part && part->kind == PART_KERNEL && !stamps->overruns
			       ? trace_stream(walk->reader, part->stream)
			       : NULL;
	if (!task->stream)
		return false;
	reading.device = task->stream->device;
	task->launch = (struct trace_launch){ .kernel = part->kernel.id,
					      .blocks = part->kernel.blocks,
					      .signature = part->kernel.signature };
	task->time = walk_place(walk, reading);
	task->time.end = task->time.start + whole_ns(stamped->device_us);
	return true;
}

void walk_open(struct walk *walk, struct trace_reader *reader)
{
	*walk = (struct walk){ .reader = reader,
			       .now = reader->file.header.started_unix_ns,
			       .recent = allocate(RECENT_SAMPLES, sizeof(struct placed)),
			       .ranges.pool = &walk->pool };
	pool_open(&walk->pool);
	trace_reader_rewind(reader);
	/*
	 * The simulator's clock stands still while the host works, so its offset only holds for
	 * now.
	 */
	if (!condition_is(trace_fact(reader, TRACE_FACT_SIMULATED), "1") &&
	    !condition_is(trace_fact(reader, TRACE_FACT_MODE), "record"))
		look_ahead(walk);
	merge_open(&walk->merge, reader);
}

bool walk_next(struct walk *walk, struct moment *moment)
{
	if (!merge_next(&walk->merge, &moment->event))
		return false;
	read_moment(walk, moment);
	if (moment->sample)
		place(walk, moment);
	walk->now = MAX_OF(walk->now, moment->host.end);
	return true;
}

void walk_close(struct walk *walk)
{
	merge_close(&walk->merge);
	free(walk->clocks.items);
	free(walk->recent);
	map_release(&walk->stream_ends);
	kernel_set_release(&walk->kernels);
	ranges_release(&walk->ranges);
	map_release(&walk->kernels_by_id);
	map_release(&walk->tensors);
	index_release(&walk->texts);
	pool_close(&walk->pool);
}

const struct kernel *walk_kernel(struct walk *walk, uint32_t id)
{
	const struct kernel *kernel = (const struct kernel *)map_get(&walk->kernels_by_id, 1, id);

	if (!kernel) {
		kernel = kernel_find(&walk->kernels, &walk->pool, trace_kernel(walk->reader, id),
				     NULL, NULL);
		map_put(&walk->kernels_by_id, 1, id, (uintptr_t)kernel);
	}
	return kernel;
}

const char *walk_work_name(struct walk *walk, const struct trace_event *event)
{
	char name[sizeof("graph 4294967295")];

	if (!trace_is_graph_replay(event))
		return walk_kernel(walk, event->launch->kernel)->op;
	snprintf(name, sizeof(name), "graph %u", event->graph_replay->graph);
	return index_text(&walk->texts, &walk->pool, name);
}

bool walk_is_stream_wait(struct walk *walk, const struct trace_event *event)
{
	return event->type == TRACE_STREAM_CALL &&
	       event->stream_call->action == TRACE_STREAM_ORDER &&
	       strstr(trace_api_name(walk->reader, event->api) ?: "", "Wait");
}

static void keep_tensors(const struct trace_shapes *shapes, void *context)
{
	struct walk *walk = context;
	struct tensors tensors = tensors_spell(&walk->texts, &walk->pool, shapes);

	if (shapes->signature)
		map_put(&walk->tensors, shapes->kernel, shapes->signature,
			(uintptr_t)pool_copy(&walk->pool, &tensors, sizeof(tensors)));
}

const struct tensors *walk_tensors(struct walk *walk, const struct trace_launch *launch)
{
	static const struct tensors none;

	if (!walk->has_tensors)
		trace_each_shapes(walk->reader, keep_tensors, walk);
	walk->has_tensors = true;
	return (const struct tensors *)map_get(&walk->tensors, launch->kernel, launch->signature)
		       ?: &none;
}

const char *walk_range(struct walk *walk)
{
	const struct range *range = ranges_find(&walk->ranges, walk->reader, walk->reader->range);

	return range ? range->path : NULL;
}

bool walk_is_ours(struct walk *walk, const struct trace_event *event)
{
	const struct trace_kernel *kernel =
		trace_is_launch(event) ? trace_kernel(walk->reader, event->launch->kernel) : NULL;

	return event->type == TRACE_REPLAY || (kernel && kernel->role != TRACE_ROLE_PROGRAM);
}
