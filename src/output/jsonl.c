#include "output/jsonl.h"

#include <stdlib.h>

#include "base/map.h"
#include "output/findings.h"
#include "output/graph_events.h"
#include "output/json.h"
#include "output/messages.h"
#include "output/report.h"

#define NAME_OF(names, index) TEXT_VALUE((index) < ARRAY_SIZE(names) ? (names)[index] : NULL)

static const char *const memory_actions[] = {
	[TRACE_ALLOCATE] = "allocate",
	[TRACE_FREE] = "free",
	[TRACE_COPY] = "copy",
	[TRACE_FILL] = "fill",
};

static const char *const stream_actions[] = {
	[TRACE_STREAM_WORK] = "work",
	[TRACE_STREAM_ORDER] = "order",
	[TRACE_STREAM_SYNC] = "synchronize",
};

static const char *const places[] = {
	[PLACE_DEVICE] = "device",     [PLACE_HOST] = "host",	    [PLACE_ADDRESSES] = "addresses",
	[PLACE_PHYSICAL] = "physical", [PLACE_MAPPING] = "mapping", [PLACE_TENSOR] = "tensor",
	[PLACE_HEAP] = "heap",	       [PLACE_REGION] = "region",
};

static const char *const directions[] = {
	[HOST_TO_HOST] = "host_to_host",
	[HOST_TO_DEVICE] = "host_to_device",
	[DEVICE_TO_HOST] = "device_to_host",
	[DEVICE_TO_DEVICE] = "device_to_device",
};

static const char *const annotation_actions[] = {
	[TRACE_MARK] = "mark",
	[TRACE_RANGE_START] = "range_start",
	[TRACE_RANGE_END] = "range_end",
	[TRACE_DOMAIN_CREATE] = "domain_create",
	[TRACE_DOMAIN_DESTROY] = "domain_destroy",
};

static const char *const event_types[] = {
	[TRACE_CALL] = "call",
	[TRACE_STREAM_CALL] = "call",
	[TRACE_MEMORY_CALL] = "call",
	[TRACE_LAUNCH] = "launch",
	[TRACE_TIMED_LAUNCH] = "launch",
	[TRACE_ANNOTATION] = "annotation",
	[TRACE_REPLAY] = "replay",
	[TRACE_BENCH] = "bench",
	[TRACE_GRAPH_REPLAY] = "graph_replay",
	[TRACE_TIMED_GRAPH_REPLAY] = "graph_replay",
	[TRACE_COLLECTIVE] = "collective",
};

static const char *const roles[] = {
	[TRACE_ROLE_CLEAR] = "clear",
	[TRACE_ROLE_FLOOR] = "floor",
	[TRACE_ROLE_CHECK] = "check",
};

struct exporter {
	struct run *run;
	struct json json;
	struct symbols symbols;
	struct ranges ranges;
	struct findings findings;

	/* For the file being read. */
	struct trace_reader reader;
	struct overlaps overlaps;
	struct graph_events graphs;
	struct obstack pool;
	struct map names;   /* by kernel id */
	struct map tensors; /* by kernel id and signature */
	struct index tensor_texts;
};

static const char *kernel_name(struct exporter *exporter, const struct trace_kernel *kernel)
{
	const char *name = (const char *)map_get(&exporter->names, kernel->id, 0);

	if (!name) {
		name = demangle(&exporter->pool, kernel->name, true);
		map_put(&exporter->names, kernel->id, 0, (uintptr_t)name);
	}
	return *name ? name : NULL;
}

static void keep_tensors(const struct trace_shapes *shapes, void *context)
{
	struct exporter *exporter = context;
	struct tensors tensors = tensors_spell(&exporter->tensor_texts, &exporter->pool, shapes);

	if (shapes->signature)
		map_put(&exporter->tensors, shapes->kernel, shapes->signature,
			(uintptr_t)pool_copy(&exporter->pool, &tensors, sizeof(tensors)));
}

static void describe_origin(struct row *row, struct trace_reader *reader,
			    const struct trace_event *event)
{
	row_add(row, "type", NULL, NAME_OF(event_types, event->type));
	if (event->type != TRACE_BENCH)
		row_add(row, "api", NULL, TEXT_VALUE(trace_api_name(reader, event->api)));
	row_add(row, "pid", NULL, COUNT_VALUE(reader->file.header.pid));
	row_add(row, "tid", NULL, COUNT_VALUE(event->tid));
}

static void describe_call(struct row *row, struct trace_reader *reader,
			  const struct trace_event *event)
{
	const struct trace_file *file = &reader->file;
	const struct trace_stream *stream = trace_stream(reader, trace_event_stream(event));
	bool has_clock = !isnan(file->ns_per_tick);
	uint64_t start = event->call->start;

	if (stream || trace_is_launch(event)) {
		row_add(row, "device", NULL,
			VALUE_IF(stream && stream->device >= 0, INTEGER_VALUE(stream->device)));
		row_add(row, "stream", NULL,
			VALUE_IF(stream && stream->runtime_id >= 0,
				 INTEGER_VALUE(stream->runtime_id)));
	}
	row_add(row, "start_ns", NULL,
		VALUE_IF(has_clock, COUNT_VALUE(trace_file_ns(file, start))));
	row_add(row, "end_ns", NULL,
		VALUE_IF(has_clock, COUNT_VALUE(trace_file_ns(file, start + event->ticks))));
	row_add(row, "result", NULL, INTEGER_VALUE(event->result));
}

/* What names the row that it belongs to. */
static void describe_launch(struct row *row, struct exporter *exporter,
			    const struct trace_launch *launch)
{
	const struct trace_kernel *kernel = trace_kernel(&exporter->reader, launch->kernel);
	const struct trace_binary *binary =
		trace_binary(&exporter->reader, kernel ? kernel->binary : 0);
	const struct tensors *tensors = (const struct tensors *)map_get(
		&exporter->tensors, launch->kernel, launch->signature);
	const struct range *range =
		ranges_find(&exporter->ranges, &exporter->reader, exporter->reader.range);
	bool has_key = kernel && kernel->has_tiling_key;

	row_add(row, "kernel", NULL, VALUE_IF(kernel, TEXT_VALUE(kernel_name(exporter, kernel))));
	row_add(row, "symbol", NULL, VALUE_IF(kernel && *kernel->name, TEXT_VALUE(kernel->name)));
	row_add(row, "binary", NULL, VALUE_IF(binary, HEX_VALUE(binary->hash, 16)));
	row_add(row, "tiling_key", NULL, VALUE_IF(has_key, COUNT_VALUE(kernel->tiling_key)));
	row_add(row, "tiling_key_text", NULL, VALUE_IF(has_key, DIGITS_VALUE(kernel->tiling_key)));
	row_add(row, "blocks", NULL, COUNT_VALUE(launch->blocks));
	row_add(row, "signature", NULL,
		VALUE_IF(launch->signature, HEX_VALUE(launch->signature, 8)));
	row_add(row, "shapes", NULL, VALUE_IF(tensors, TEXT_VALUE(tensors->shapes)));
	row_add(row, "types", NULL, VALUE_IF(tensors, TEXT_VALUE(tensors->types)));
	row_add(row, "case", NULL,
		TEXT_VALUE(trace_label(&exporter->reader, exporter->reader.case_name)));
	row_add(row, "range", NULL, VALUE_IF(range, TEXT_VALUE(range->path)));
	row_add(row, "injected", NULL, FLAG_VALUE(kernel && kernel->role != TRACE_ROLE_PROGRAM));
	row_add(row, "role", NULL, VALUE_IF(kernel, NAME_OF(roles, kernel->role)));
}

static void describe_sample(struct row *row, struct exporter *exporter,
			    const struct trace_event *event)
{
	bool timed = event->type != TRACE_LAUNCH && event->type != TRACE_GRAPH_REPLAY,
	     measured = false;
	struct sample sample = { 0 };

	if (timed) {
		sample = sample_judge(&exporter->overlaps, &exporter->reader, event->timed_launch);
		measured = sample.outcome == OUTCOME_MEASURED;
	}
	row_add(row, "device_us", NULL, VALUE_IF(measured, TIME_VALUE(sample.device_us)));
	row_add(row, "cold", NULL, VALUE_IF(measured, FLAG_VALUE(sample.cold)));
	row_add(row, "overlapped", NULL, VALUE_IF(measured, FLAG_VALUE(sample.overlapped)));
	row_add(row, "unheld", NULL, VALUE_IF(measured, FLAG_VALUE(sample.unheld)));
	if (event->type == TRACE_REPLAY)
		row_add(row, "cache", NULL,
			TEXT_VALUE(event->timed_launch->sample.flags & SAMPLE_CLEAR_WANTED
					   ? "clear"
					   : "keep"));
	row_add(row, "skipped", NULL,
		VALUE_IF(timed && !measured, TEXT_VALUE(outcome_keys[sample.outcome])));
}

static void describe_bench(struct row *row, struct exporter *exporter,
			   const struct trace_bench *record)
{
	struct trace_launch launch = { .kernel = record->kernel,
				       .blocks = record->blocks,
				       .signature = record->signature };
	struct bench bench = bench_of(record);

	describe_launch(row, exporter, &launch);
	row_add(row, "cache", NULL, TEXT_VALUE(record->clear_wanted ? "clear" : "keep"));
	describe_benching(row, &bench);
}

static void describe_annotation(struct row *row, struct trace_reader *reader,
				const struct trace_annotation *call)
{
	row_add(row, "action", NULL, NAME_OF(annotation_actions, call->action));
	row_add(row, "name", NULL, TEXT_VALUE(trace_label(reader, call->name)));
	row_add(row, "domain", NULL, TEXT_VALUE(trace_label(reader, call->domain)));
	row_add(row, "range_id", NULL,
		VALUE_IF(call->action == TRACE_RANGE_START || call->action == TRACE_RANGE_END,
			 DIGITS_VALUE(call->range_id)));
}

void describe_memory(struct row *row, const struct trace_memory_call *call)
{
	row_add(row, "action", NULL, NAME_OF(memory_actions, call->action));
	row_add(row, "address", NULL, VALUE_IF(call->address, HEX_VALUE(call->address, 16)));
	row_add(row, "bytes", NULL, VALUE_IF(call->bytes, BYTES_VALUE(call->bytes)));
	if (call->action == TRACE_COPY)
		row_add(row, "direction", NULL, NAME_OF(directions, call->direction));
	if (call->action == TRACE_ALLOCATE || call->action == TRACE_FREE)
		row_add(row, "place", NULL, NAME_OF(places, call->place));
}

static void describe_collective(struct row *row, struct trace_reader *reader,
				const struct trace_collective *call)
{
	const struct trace_communicator *on = trace_communicator(reader, call->in.communicator);

	row_add(row, "communicator", NULL, VALUE_IF(on, HEX_VALUE(on->key, 16)));
	row_add(row, "rank", NULL, VALUE_IF(on, COUNT_VALUE(on->rank)));
	row_add(row, "ranks", NULL, VALUE_IF(on, COUNT_VALUE(on->size)));
	row_add(row, "sequence", NULL, VALUE_IF(call->in.sequence, COUNT_VALUE(call->in.sequence)));
	row_add(row, "peer", NULL, VALUE_IF(call->in.peer >= 0, INTEGER_VALUE(call->in.peer)));
	row_add(row, "bytes", NULL, VALUE_IF(call->bytes, BYTES_VALUE(call->bytes)));
}

/* The labels are put in `frames`. */
static void describe_stack(struct row *row, struct exporter *exporter, uint32_t id,
			   const char *frames[static TRACE_DEEPEST_STACK])
{
	const struct trace_stack *stack = trace_stack(&exporter->reader, id);
	const struct frame *site = symbols_site(&exporter->symbols, &exporter->reader, id);
	size_t depth = site ? trace_stack_depth(stack) : 0;

	for (size_t at = 0; at < depth; at++)
		frames[at] = symbols_frame(&exporter->symbols, &exporter->reader, stack->frames[at])
				     ->label;
	if (site) {
		row_add(row, "site", NULL, TEXT_VALUE(site->label));
		row_add(row, "stack", NULL, TEXTS_VALUE(frames, (unsigned)depth));
	}
}

static void export_call(struct exporter *exporter, const struct trace_event *event)
{
	const char *frames[TRACE_DEEPEST_STACK];
	struct row row;

	row.count = 0;
	describe_origin(&row, &exporter->reader, event);
	if (event->type == TRACE_BENCH)
		describe_bench(&row, exporter, event->bench);
	else
		describe_call(&row, &exporter->reader, event);
	if (trace_is_launch(event) || event->type == TRACE_REPLAY) {
		describe_launch(&row, exporter, event->launch);
		describe_sample(&row, exporter, event);
	} else if (trace_is_graph_replay(event)) {
		describe_graph_replay(&row, event->graph_replay);
		describe_sample(&row, exporter, event);
	} else if (event->type == TRACE_ANNOTATION) {
		describe_annotation(&row, &exporter->reader, event->annotation);
	} else if (event->type == TRACE_MEMORY_CALL) {
		describe_memory(&row, event->memory_call);
	} else if (event->type == TRACE_COLLECTIVE) {
		describe_collective(&row, &exporter->reader, event->collective);
	} else if (event->type == TRACE_STREAM_CALL) {
		row_add(&row, "action", NULL, NAME_OF(stream_actions, event->stream_call->action));
	}
	if (event->stack)
		describe_stack(&row, exporter, event->stack, frames);
	json_put_line(&exporter->json, &row);
}

static void export_message(const struct trace_message *message, void *context)
{
	struct exporter *exporter = context;
	const struct trace_kernel *kernel = trace_kernel(&exporter->reader, message->kernel);
	struct row row;

	row.count = 0;
	describe_message(&row, &exporter->reader, message);
	row_add(&row, "kernel", NULL, VALUE_IF(kernel, TEXT_VALUE(kernel_name(exporter, kernel))));
	json_put_line(&exporter->json, &row);
}

static void export_heading(struct exporter *exporter, const struct process *process)
{
	static const char *const facts[] = { TRACE_FACT_MODE,	      TRACE_FACT_SOC,
					     TRACE_FACT_CANN_VERSION, TRACE_FACT_CACHE,
					     TRACE_FACT_CLEAR_METHOD, TRACE_FACT_FLOOR_METHOD };
	struct trace_reader *reader = &exporter->reader;
	struct row row = { 0 };

	row_add(&row, "type", NULL, TEXT_VALUE("process"));
	describe_process(&row, process);
	row_add(&row, "simulated", NULL, fact_flag(trace_fact(reader, TRACE_FACT_SIMULATED)));
	for (size_t at = 0; at < ARRAY_SIZE(facts); at++)
		row_add(&row, facts[at], NULL,
			TEXT_VALUE(pool_text(&exporter->pool, trace_fact(reader, facts[at]))));
	json_put_line(&exporter->json, &row);
}

static void export_process(struct exporter *exporter, struct process *process)
{
	struct trace_event event;

	if (!process_open(exporter->run, process, &exporter->reader))
		return;
	pool_open(&exporter->pool);
	overlaps_find(&exporter->overlaps, &exporter->reader);
	trace_each_shapes(&exporter->reader, keep_tensors, exporter);
	export_heading(exporter, process);
	graph_events_open(&exporter->graphs, &exporter->json, &exporter->reader);
	while (!ferror_unlocked(exporter->json.out) && trace_next_call(&exporter->reader, &event)) {
		if (!trace_is_detail(&event))
			export_call(exporter, &event);
		graph_events_write(&exporter->graphs, &event);
	}
	graph_events_close(&exporter->graphs);
	trace_each_message(&exporter->reader, export_message, exporter);
	findings_read(&exporter->findings, exporter->run, process, &exporter->reader);
	overlaps_release(&exporter->overlaps);
	map_release(&exporter->names);
	map_release(&exporter->tensors);
	index_release(&exporter->tensor_texts);
	ranges_end_file(&exporter->ranges);
	pool_close(&exporter->pool);
	process_close(exporter->run, process, &exporter->reader);
}

static void export_finding(struct exporter *exporter, const struct finding *finding)
{
	struct row row = { 0 };

	row_add(&row, "type", NULL, TEXT_VALUE("finding"));
	describe_finding(&row, finding);
	json_put_line(&exporter->json, &row);
}

void export_jsonl(struct run *run, FILE *out)
{
	struct exporter exporter = { .run = run, .symbols.run = run, .ranges.pool = &run->pool };

	json_open(&exporter.json, out);
	foreach(process, &run->processes)
		export_process(&exporter, process);
	foreach(finding, &exporter.findings.shown)
		export_finding(&exporter, *finding);
	foreach(finding, &exporter.findings.suppressed)
		export_finding(&exporter, *finding);
	foreach(warning, &run->warnings) {
		struct row row = { 0 };

		row_add(&row, "type", NULL, TEXT_VALUE("warning"));
		row_add(&row, "text", NULL, TEXT_VALUE(*warning));
		json_put_line(&exporter.json, &row);
	}
	json_close(&exporter.json);
	findings_release(&exporter.findings);
	ranges_release(&exporter.ranges);
	symbols_release(&exporter.symbols);
}
