/* What each kind of record looks like on the timeline: a row of `painters`. */
#include "output/perfetto.h"

#include <inttypes.h>
#include <stdlib.h>

#include "output/canvas.h"
#include "output/findings.h"
#include "output/jsonl.h"
#include "output/perfetto_ranges.h"
#include "output/report.h"
#include "trace/reader_graphs.h"

#define MEMORY_COUNTER "device memory"

struct timeline {
	struct canvas canvas;
	struct run *run;
	struct findings findings; /* which has the symbols too */

	/* For the process being drawn. */
	const struct process *process;
	struct map findings_by_id;
	struct walk walk;
	struct open_ranges ranges;
	struct map allocations; /* their sizes, by address and place */
	uint64_t device_bytes;
	bool counter_has_begun;
};

/* The call's own bar. A painter adds to its details, and may draw more. */
struct sketch {
	const struct moment *moment;
	struct bar call;
	struct row details;
	bool ours;
};

static void add_detail(struct sketch *sketch, const char *key, struct value value)
{
	row_add(&sketch->details, key, NULL, value);
}

/* Draws what the device did for the call, if that was measured. */
static void draw_work(struct timeline *timeline, const struct sketch *sketch, const char *category,
		      const char *name)
{
	const struct moment *moment = sketch->moment;
	struct track own_track = { .kind = TRACK_OWN_STREAM, .stream = moment->stream };
	struct bar work = {
		.track = { sketch->ours ? TRACK_OWN_STREAM : TRACK_STREAM,
			   .stream = moment->stream },
		.category = sketch->ours ? "injected" : category,
		.name = name,
		.time = moment->device,
		.details = &sketch->details,
	};

	if (!moment->sample)
		return;
	if (moment->opened < moment->device.start)
		canvas_bar(&timeline->canvas,
			   &(struct bar){ own_track,
					  "injected",
					  "clear L2",
					  { moment->opened, moment->device.start },
					  NULL });
	canvas_bar(&timeline->canvas, &work);
	if (work.time.start >= sketch->call.time.start)
		canvas_arrow(&timeline->canvas, &sketch->call, &work);
}

static void describe_launch(struct row *row, struct walk *walk, const struct trace_launch *launch)
{
	const struct kernel *kernel = walk_kernel(walk, launch->kernel);
	const struct tensors *tensors = walk_tensors(walk, launch);

	row_add(row, "kernel", NULL, TEXT_VALUE(kernel->name));
	row_add(row, "blocks", NULL, COUNT_VALUE(launch->blocks));
	row_add(row, "tiling_key", NULL,
		VALUE_IF(kernel->tiling_key, DIGITS_VALUE(kernel->tiling_key)));
	row_add(row, "shapes", NULL, TEXT_VALUE(tensors->shapes));
	row_add(row, "types", NULL, TEXT_VALUE(tensors->types));
}

/* A launch, or a graph's replay. */
static void paint_work(struct timeline *timeline, struct sketch *sketch)
{
	const struct trace_event *event = &sketch->moment->event;
	const struct trace_sample *sample = walk_sample_of(event);
	struct walk *walk = &timeline->walk;
	bool is_graph = trace_is_graph_replay(event);

	if (is_graph) {
		add_detail(sketch, "graph", COUNT_VALUE(event->graph_replay->graph));
		add_detail(sketch, "replay", COUNT_VALUE(event->graph_replay->number));
	} else {
		describe_launch(&sketch->details, walk, event->launch);
	}
	add_detail(sketch, "case", TEXT_VALUE(trace_label(walk->reader, walk->reader->case_name)));
	add_detail(sketch, "range", TEXT_VALUE(walk_range(walk)));
	if (sample && sample->outcome != OUTCOME_MEASURED)
		add_detail(sketch, "not_timed",
			   TEXT_VALUE(outcome_keys[MIN_OF(sample->outcome, OUTCOME_OTHER)]));
	draw_work(timeline, sketch, is_graph ? "graph" : "kernel", walk_work_name(walk, event));
}

static void paint_graph_kernels(struct timeline *timeline, struct sketch *sketch)
{
	const struct trace_stamps *stamps = sketch->moment->event.stamps;
	struct walk *walk = &timeline->walk;
	struct graph_task task;

	for (size_t at = 0; at < TRACE_ITEMS(stamps, kernels); at++) {
		if (!walk_graph_task(walk, stamps, at, &task))
			continue;
		sketch->details.count = 0;
		describe_launch(&sketch->details, walk, &task.launch);
		add_detail(sketch, "replay", COUNT_VALUE(stamps->replay));
		canvas_bar(&timeline->canvas,
			   &(struct bar){ { TRACK_STREAM, stamps->graph, task.stream, "graph" },
					  "kernel",
					  walk_kernel(walk, task.launch.kernel)->op,
					  task.time,
					  &sketch->details });
	}
}

static void paint_collective(struct timeline *timeline, struct sketch *sketch)
{
	const struct trace_collective *call = sketch->moment->event.collective;
	const struct trace_communicator *communicator =
		trace_communicator(timeline->walk.reader, call->in.communicator);

	sketch->call.category = "collective";
	add_detail(sketch, "communicator",
		   VALUE_IF(communicator, HEX_VALUE(communicator->key, 16)));
	add_detail(sketch, "ranks", VALUE_IF(communicator, COUNT_VALUE(communicator->size)));
	add_detail(sketch, "sequence", VALUE_IF(call->in.sequence, COUNT_VALUE(call->in.sequence)));
	add_detail(sketch, "peer", VALUE_IF(call->in.peer >= 0, INTEGER_VALUE(call->in.peer)));
	add_detail(sketch, "bytes", VALUE_IF(call->bytes, BYTES_VALUE(call->bytes)));
}

/* A window that begins later starts from what was allocated by then. */
static void count_memory(struct timeline *timeline, uint64_t time, uint64_t bytes)
{
	struct canvas *canvas = &timeline->canvas;

	if (time >= canvas->window.start && !timeline->counter_has_begun) {
		timeline->counter_has_begun = true;
		if (timeline->device_bytes)
			canvas_counter(canvas, MEMORY_COUNTER, canvas->window.start,
				       timeline->device_bytes);
	}
	if (bytes != timeline->device_bytes &&
	    canvas_shows(canvas, (struct interval){ time, time }))
		canvas_counter(canvas, MEMORY_COUNTER, time, bytes);
	timeline->device_bytes = bytes;
}

static void paint_memory(struct timeline *timeline, struct sketch *sketch)
{
	const struct trace_memory_call *call = sketch->moment->event.memory_call;
	uint64_t before, after = call->action == TRACE_ALLOCATE ? call->bytes : 0;

	describe_memory(&sketch->details, call);
	if (sketch->moment->event.result || call->action > TRACE_FREE ||
	    (call->place != PLACE_DEVICE && call->place != PLACE_PHYSICAL))
		return;
	before = map_get(&timeline->allocations, call->address, call->place);
	map_put(&timeline->allocations, call->address, call->place, after);
	count_memory(timeline, sketch->moment->host.end, timeline->device_bytes - before + after);
}

static void paint_annotation(struct timeline *timeline, struct sketch *sketch)
{
	ranges_draw(&timeline->ranges, sketch->moment);
	sketch->call.name = NULL;
}

static void (*const painters[TRACE_HEAD_TYPE(UINT32_MAX) + 1])(struct timeline *timeline,
							       struct sketch *sketch) = {
	[TRACE_LAUNCH] = paint_work,
	[TRACE_TIMED_LAUNCH] = paint_work,
	[TRACE_REPLAY] = paint_work,
	[TRACE_MEMORY_CALL] = paint_memory,
	[TRACE_ANNOTATION] = paint_annotation,
	[TRACE_GRAPH_REPLAY] = paint_work,
	[TRACE_TIMED_GRAPH_REPLAY] = paint_work,
	[TRACE_STAMPS] = paint_graph_kernels,
	[TRACE_COLLECTIVE] = paint_collective,
};

static void draw_moment(struct timeline *timeline, const struct moment *moment)
{
	const struct trace_event *event = &moment->event;
	struct trace_reader *reader = timeline->walk.reader;
	const struct frame *site = symbols_site(&timeline->findings.symbols, reader, event->stack);
	struct sketch sketch;

	sketch.moment = moment;
	sketch.details.count = 0;
	sketch.ours = walk_is_ours(&timeline->walk, event);
	sketch.call = (struct bar){
		.track = { sketch.ours ? TRACK_OWN_THREAD : TRACK_THREAD, .number = event->tid },
		.category = sketch.ours ? "injected" : "call",
		.time = moment->host,
		.details = &sketch.details,
	};
	if (trace_is_call(event) || sketch.ours)
		sketch.call.name = trace_api_name(reader, event->api) ?: "(unknown)";
	if (painters[event->type])
		painters[event->type](timeline, &sketch);
	if (!sketch.call.name)
		return;
	add_detail(&sketch, "stream",
		   VALUE_IF(moment->stream, INTEGER_VALUE(moment->stream->runtime_id)));
	add_detail(&sketch, "error", VALUE_IF(event->result, INTEGER_VALUE(event->result)));
	add_detail(&sketch, "site", VALUE_IF(site, TEXT_VALUE(site->label)));
	canvas_bar(&timeline->canvas, &sketch.call);
}

static void draw_until(struct timeline *timeline, uint64_t time)
{
	struct moment moment;

	while (timeline->walk.now < time && !ferror_unlocked(timeline->canvas.json.out) &&
	       walk_next(&timeline->walk, &moment))
		draw_moment(timeline, &moment);
}

/* What a kernel printed, marked or spanned, in its core's lane below the stream. */
static void draw_message(const struct trace_message *message, void *context)
{
	struct timeline *timeline = context;
	struct walk *walk = &timeline->walk;
	struct trace_stream no_stream = { .id = UINT32_MAX - message->device,
					  .device = message->device,
					  .runtime_id = -1 };
	struct reading reading = { message->device, .kernel = message->kernel,
				   .counted = { message->device_start_ns, message->device_end_ns },
				   .arrived = walk_unix_ns(walk, message->ticks) };
	struct row details;
	struct bar bar = {
		.track = { TRACK_STREAM, message->core,
			   trace_stream(walk->reader, message->stream) ?: &no_stream, "core" },
		.category = "device",
		.name = message->text,
		.time = { reading.arrived, reading.arrived },
		.details = &details,
	};

	draw_until(timeline, reading.arrived);
	if (!*message->text)
		return;
	if (reading.counted.end)
		bar.time = walk_place(walk, reading);
	details.count = 0;
	row_add(&details, "kernel", NULL,
		VALUE_IF(message->kernel, TEXT_VALUE(walk_kernel(walk, message->kernel)->name)));
	row_add(&details, "block", NULL, COUNT_VALUE(message->block));
	if (message->kind == MESSAGE_SPAN)
		canvas_bar(&timeline->canvas, &bar);
	else
		canvas_instant(&timeline->canvas, &bar);
}

static void draw_finding(const struct trace_occurrence *occurrence, void *context)
{
	struct timeline *timeline = context;
	struct map *known = &timeline->findings_by_id;
	const struct finding *finding = (struct finding *)map_get(known, occurrence->finding, 0);
	uint64_t time = walk_unix_ns(&timeline->walk, occurrence->ticks);
	struct finding counted;
	struct row details;

	finding = finding
			  ?: finding_by_id(&timeline->findings, timeline->run, timeline->process,
					   timeline->walk.reader, occurrence->finding);
	map_put(known, occurrence->finding, 0, (uintptr_t)finding);
	if (!finding || finding->suppressed_by)
		return;
	counted = *finding;
	counted.count = occurrence->times;
	details.count = 0;
	describe_finding(&details, &counted);
	canvas_instant(&timeline->canvas, &(struct bar){ { TRACK_NOTICES, .part = "findings" },
							 "finding",
							 finding->kind,
							 { time, time },
							 &details });
}

static void begin_group(struct timeline *timeline)
{
	const struct trace_header *header = &timeline->process->header;
	struct trace_reader *reader = timeline->walk.reader;
	struct obstack *pool = &timeline->walk.pool;
	const char *name;

	if (header->rank >= 0)
		obstack_printf(pool, "rank %" PRId32 ", ", header->rank);
	if (header->repetition)
		obstack_printf(pool, "run %" PRIu32 ", ", header->repetition + 1);
	obstack_printf(pool, "%s pid %" PRIu32, header->host, header->pid);
	if (condition_is(trace_fact(reader, TRACE_FACT_SIMULATED), "1"))
		obstack_printf(pool, " (simulated)");
	name = pool_finish_text(pool);
	canvas_begin_group(&timeline->canvas, name, trace_fact(reader, TRACE_FACT_SOC) ?: "");
}

static void draw_process(struct timeline *timeline, const struct process *process,
			 struct trace_reader *reader)
{
	struct canvas *canvas = &timeline->canvas;

	walk_open(&timeline->walk, reader);
	timeline->ranges = (struct open_ranges){ .canvas = canvas, .walk = &timeline->walk };
	timeline->device_bytes = 0;
	timeline->counter_has_begun = false;
	timeline->process = process;
	timeline->findings.symbols.run = timeline->run;
	begin_group(timeline);
	trace_each_occurrence(reader, draw_finding, timeline);
	map_release(&timeline->findings_by_id);
	trace_each_message(reader, draw_message, timeline);
	draw_until(timeline, UINT64_MAX);
	ranges_close(&timeline->ranges);
	count_memory(timeline, timeline->walk.now, timeline->device_bytes);
	map_release(&timeline->allocations);
	canvas_end_group(canvas);
	walk_close(&timeline->walk);
}

static int compare_groups(const void *left, const void *right)
{
	const struct trace_header *a = &((const struct process *)left)->header;
	const struct trace_header *b = &((const struct process *)right)->header;

	return FIRST_ORDER(ORDER_OF(a->repetition, b->repetition),
			   ORDER_OF((uint32_t)a->rank, (uint32_t)b->rank),
			   ORDER_OF(a->started_unix_ns, b->started_unix_ns));
}

static uint64_t seconds_after(uint64_t origin, double seconds)
{
	return origin + (uint64_t)llround(fmin(seconds, UINT32_MAX) * NS_PER_SECOND);
}

void export_perfetto(struct run *run, struct time_window window, FILE *out)
{
	uint64_t origin = run_started_ns(run);
	struct timeline timeline = {
		.canvas.origin = origin,
		.canvas.window = { window.from ? seconds_after(origin, window.from) : 0,
				   seconds_after(origin, window.to) },
		.run = run,
	};
	struct json *json = &timeline.canvas.json;
	struct trace_reader reader;

	VECTOR_SORT(&run->processes, compare_groups);
	json_open(json, out);
	json_put(json, "displayTimeUnit", TEXT_VALUE("ns"));
	json_put(json, "baseTimeNanoseconds", COUNT_VALUE(origin));
	json_begin_array(json, "traceEvents");
	foreach(process, &run->processes)
		if (process_open(run, process, &reader)) {
			draw_process(&timeline, process, &reader);
			process_close(run, process, &reader);
		}
	json_end_array(json, timeline.canvas.events);
	json_close(json);
	findings_release(&timeline.findings);
}

void export_process_timeline(struct run *run, struct process *process, struct trace_reader *reader,
			     FILE *out)
{
	struct timeline timeline = { .canvas.window.end = UINT64_MAX, .run = run };

	json_open(&timeline.canvas.json, out);
	draw_process(&timeline, process, reader);
	json_end_array(&timeline.canvas.json, timeline.canvas.events);
	json_close(&timeline.canvas.json);
	findings_release(&timeline.findings);
}
