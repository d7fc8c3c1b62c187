#include "output/graph_events.h"

#include "import/graph.h"
#include "import/symbols.h"

static void begin_line(struct row *row, const struct graph_events *events, const char *type)
{
	row->count = 0;
	row_add(row, "type", NULL, TEXT_VALUE(type));
	row_add(row, "pid", NULL, COUNT_VALUE(events->reader->file.header.pid));
}

/* A detail has the time of the launch that it belongs to. */
static void begin_detail(struct row *row, const struct graph_events *events, const char *type,
			 const struct trace_event *event)
{
	const struct trace_file *file = &events->reader->file;

	begin_line(row, events, type);
	row_add(row, "tid", NULL, COUNT_VALUE(event->tid));
	row_add(row, "start_ns", NULL,
		VALUE_IF(!isnan(file->ns_per_tick),
			 COUNT_VALUE(trace_file_ns(file, event->call->start))));
}

static void add_id(struct row *row, const char *key, uint64_t id)
{
	row_add(row, key, NULL, VALUE_IF(id, COUNT_VALUE(id)));
}

static void add_stream(struct row *row, const struct graph_events *events, uint32_t id)
{
	const struct trace_stream *stream = trace_stream(events->reader, id);

	row_add(row, "stream", NULL,
		VALUE_IF(stream && stream->runtime_id >= 0, INTEGER_VALUE(stream->runtime_id)));
}

static void add_kernel(struct row *row, struct graph_events *events, uint32_t id)
{
	const struct trace_kernel *kernel = trace_kernel(events->reader, id);

	row_add(row, "kernel", NULL,
		VALUE_IF(kernel, TEXT_VALUE(demangle(&events->pool, kernel->name, true))));
}

static void add_doorbell(struct row *row, const struct trace_doorbell *doorbell, uint64_t replay)
{
	row_add(row, "context", NULL, COUNT_VALUE(doorbell->context));
	row_add(row, "address", NULL, HEX_VALUE(doorbell->address, 16));
	row_add(row, "index", NULL, COUNT_VALUE(doorbell_index_at(doorbell, replay)));
	row_add(row, "step", NULL, COUNT_VALUE(doorbell->step));
}

static void end_line(struct graph_events *events, const struct row *row)
{
	json_put_line(events->json, row);
	obstack_free(&events->pool, events->pool_start);
	events->pool_start = pool_allocate(&events->pool, 1);
}

static void write_graph(struct graph_events *events, const struct trace_graph *graph)
{
	struct row row;

	begin_line(&row, events, "graph");
	add_id(&row, "graph", graph->id);
	row_add(&row, "device", NULL, INTEGER_VALUE(graph->device));
	row_add(&row, "origin", NULL,
		VALUE_IF(graph->origin <= GRAPH_UNSEEN, TEXT_VALUE(graph_origins[graph->origin])));
	end_line(events, &row);
}

static void write_part(struct graph_events *events, const struct trace_part *part)
{
	static const char *const kinds[] = {
		[PART_STREAM] = "stream",     [PART_KERNEL] = "kernel",
		[PART_DOORBELL] = "doorbell", [PART_ADVANCE] = "advance",
		[PART_FLOOR] = "floor",	      [PART_ABANDONED] = "abandoned",
		[PART_JUMP] = "jump",
	};
	struct row row;

	begin_line(&row, events, "graph_part");
	add_id(&row, "graph", part->graph);
	add_id(&row, "part", part->id);
	row_add(&row, "kind", NULL,
		VALUE_IF(part->kind < ARRAY_SIZE(kinds), TEXT_VALUE(kinds[part->kind])));
	add_stream(&row, events, part->stream);
	if (part->kind == PART_KERNEL) {
		add_kernel(&row, events, part->kernel.id);
		row_add(&row, "blocks", NULL, COUNT_VALUE(part->kernel.blocks));
		row_add(&row, "signature", NULL,
			VALUE_IF(part->kernel.signature, HEX_VALUE(part->kernel.signature, 8)));
		add_id(&row, "task_group", part->task_group);
		add_id(&row, "replaces", part->kernel.replaces);
		row_add(&row, "after_replays", NULL,
			VALUE_IF(part->kernel.replaces, COUNT_VALUE(part->kernel.after_replays)));
	} else if (part->kind == PART_DOORBELL) {
		add_doorbell(&row, &part->doorbell, 1);
	}
	end_line(events, &row);
}

void graph_events_open(struct graph_events *events, struct json *json, struct trace_reader *reader)
{
	struct map last_doorbell = { .used = 0 };

	*events = (struct graph_events){ .json = json, .reader = reader };
	pool_open(&events->pool);
	events->pool_start = pool_allocate(&events->pool, 1);
	for (uint32_t id = 1; id <= trace_largest_id(reader, TRACE_GRAPH); id++)
		if (trace_own_graph(reader, id))
			write_graph(events, trace_own_graph(reader, id));
	for (uint32_t id = 1; id <= trace_largest_id(reader, TRACE_PART); id++) {
		const struct trace_part *part = trace_part(reader, id);

		if (!part || !trace_own_graph(reader, part->graph))
			continue;
		write_part(events, part);
		if (part->kind != PART_DOORBELL)
			continue;
		map_put(&events->next_doorbell, part->graph,
			map_get(&last_doorbell, part->graph, 0), id);
		map_put(&last_doorbell, part->graph, 0, id);
	}
	map_release(&last_doorbell);
}

void graph_events_close(struct graph_events *events)
{
	map_release(&events->next_doorbell);
	pool_close(&events->pool);
}

void describe_graph_replay(struct row *row, const struct trace_graph_replay *replay)
{
	add_id(row, "graph", replay->graph);
	add_id(row, "replay", replay->number);
}

static void write_replays_doorbells(struct graph_events *events, const struct trace_event *event)
{
	const struct trace_graph_replay *replay = event->graph_replay;
	struct row row;

	for (uint32_t id = 0;
	     replay->number && replay->graph &&
	     (id = (uint32_t)map_get(&events->next_doorbell, replay->graph, id));) {
		begin_detail(&row, events, "doorbell", event);
		describe_graph_replay(&row, replay);
		add_doorbell(&row, &trace_part(events->reader, id)->doorbell, replay->number);
		end_line(events, &row);
	}
}

static void write_stamps(struct graph_events *events, const struct trace_stamps *stamps)
{
	struct row row;

	for (size_t at = 0; at < TRACE_ITEMS(stamps, kernels); at++) {
		const struct trace_stamped *stamped = &stamps->kernels[at];
		const struct trace_part *part = trace_part(events->reader, stamped->part);

		begin_line(&row, events, "stamp");
		add_id(&row, "graph", stamps->graph);
		add_id(&row, "replay", stamps->replay);
		add_id(&row, "part", stamped->part);
		add_kernel(&row, events, part && part->kind == PART_KERNEL ? part->kernel.id : 0);
		row_add(&row, "device_us", NULL,
			VALUE_IF(!stamps->overruns, TIME_VALUE(stamped->device_us)));
		add_id(&row, "overruns", stamps->overruns);
		end_line(events, &row);
	}
}

static void write_ffts(struct graph_events *events, const struct trace_event *event)
{
	const struct trace_ffts *task = event->ffts;
	uint64_t counts[TRACE_CONTEXT_KINDS] = { 0 };
	const struct tally by_type = { context_keys, counts };
	struct row row;

	count_contexts(counts, task);
	begin_detail(&row, events, "ffts", event);
	add_stream(&row, events, task->stream);
	add_id(&row, "graph", task->graph);
	row_add(&row, "contexts", NULL, COUNT_VALUE(task->contexts));
	row_add(&row, "context_types", NULL,
		VALUE_IF(!task->on_device, TALLY_VALUE(&by_type, TRACE_CONTEXT_KINDS)));
	end_line(events, &row);
	/* A captured one rings nothing yet, and its doorbells are among the graph's parts. */
	for (size_t at = 0; !task->graph && at < TRACE_ITEMS(task, doorbells); at++) {
		begin_detail(&row, events, "doorbell", event);
		describe_graph_replay(&row, &(struct trace_graph_replay){ .graph = 0 });
		add_doorbell(&row, &task->doorbells[at], 1);
		end_line(events, &row);
	}
}

static void write_cooperation(struct graph_events *events, const struct trace_event *event)
{
	unsigned count = MIN_OF(event->cooperation->count, (unsigned)TRACE_MOST_MEMBERS);
	const char *members[TRACE_MOST_MEMBERS];
	struct row row;

	for (unsigned at = 0; at < count; at++)
		members[at] = member_title(&events->pool, events->reader,
					   &event->cooperation->members[at]);
	begin_detail(&row, events, "cooperation", event);
	row_add(&row, "members", NULL, TEXTS_VALUE(members, count));
	end_line(events, &row);
}

static void write_update(struct graph_events *events, const struct trace_event *event)
{
	struct row row;

	begin_detail(&row, events, "task_update", event);
	add_id(&row, "graph", event->task_update->graph);
	add_id(&row, "part", event->task_update->part);
	end_line(events, &row);
}

void graph_events_write(struct graph_events *events, const struct trace_event *event)
{
	if (trace_is_graph_replay(event))
		write_replays_doorbells(events, event);
	else if (event->type == TRACE_STAMPS)
		write_stamps(events, event->stamps);
	else if (event->type == TRACE_FFTS)
		write_ffts(events, event);
	else if (event->type == TRACE_COOPERATION)
		write_cooperation(events, event);
	else if (event->type == TRACE_TASK_UPDATE)
		write_update(events, event);
}
