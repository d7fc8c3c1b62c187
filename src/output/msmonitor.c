#include "output/msmonitor.h"

#include <stdlib.h>
#include <string.h>

#include "import/walk.h"

enum {
	NO_DEVICE = -1,
	/* With each byte escaped, a message still fits. */
	LONGEST_MARKER_NAME = 512,
	LONGEST_MARKER_DOMAIN = 128,
};

#define MARKER_ON_HOST UINT32_MAX

struct activity {
	enum activity_kind kind;
	const char *name;
	struct interval time; /* zero for a kernel that ran untimed */
	const struct trace_stream *stream;
	const struct trace_annotation *marker;
	uint32_t tid;
	uint64_t number; /* of its record, which a kernel shares with the call that launched it */
};

struct finder {
	struct walk walk;
	const struct activity_query *query;
	void (*found)(struct finder *finder, const struct activity *activity);
	struct map range_starts; /* by id and domain */
	uint64_t number;
	struct index sums_by_key;
	VECTOR(struct sum *) sums;
};

static void offer(struct finder *finder, enum activity_kind kind, struct activity activity)
{
	activity.kind = kind;
	activity.name = activity.name ?: "";
	if (finder->query->kinds & 1U << kind &&
	    activity_passes(finder->query->filter, kind, activity.name))
		finder->found(finder, &activity);
}

static void find_marker(struct finder *finder, const struct trace_annotation *call,
			struct activity activity)
{
	if (call->action == TRACE_RANGE_START)
		map_put(&finder->range_starts, (uint64_t)call->domain + 1, call->range_id,
			activity.time.start);
	if (call->action == TRACE_RANGE_END)
		activity.time.start =
			map_get(&finder->range_starts, (uint64_t)call->domain + 1, call->range_id);
	activity.name = trace_label(finder->walk.reader, call->name);
	activity.marker = call;
	if (call->action == TRACE_MARK || (call->action == TRACE_RANGE_END && activity.time.start))
		offer(finder, ACTIVITY_MARKER, activity);
}

/* Whether it ran on the device, and only chance kept it from being timed. */
static bool was_passed_over(const struct trace_event *event)
{
	uint8_t outcome =
		event->type == TRACE_TIMED_LAUNCH || event->type == TRACE_TIMED_GRAPH_REPLAY
			? event->timed_launch->sample.outcome
			: OUTCOME_MEASURED;

	return outcome == OUTCOME_BACKLOG || outcome == OUTCOME_INTERLEAVED ||
	       outcome == OUTCOME_DEVICE_SYNC;
}

static void find_kernel(struct finder *finder, const struct moment *moment,
			struct activity activity)
{
	const struct trace_event *event = &moment->event;
	char graph[32];

	if (!moment->sample && !was_passed_over(event))
		return;
	if (trace_is_launch(event)) {
		activity.name = walk_kernel(&finder->walk, event->launch->kernel)->name;
	} else {
		snprintf(graph, sizeof(graph), "graph %u", event->graph_replay->graph);
		activity.name = graph;
	}
	activity.time = moment->device;
	offer(finder, ACTIVITY_KERNEL, activity);
}

static void find_memory(struct finder *finder, const struct trace_memory_call *call,
			struct activity activity)
{
	if (call->action == TRACE_COPY)
		offer(finder, ACTIVITY_MEMCPY, activity);
	else if (call->action == TRACE_FILL)
		offer(finder, ACTIVITY_MEMSET, activity);
	else if (call->place < PLACE_TENSOR)
		offer(finder, ACTIVITY_MEMORY, activity);
}

static void find_in(struct finder *finder, const struct moment *moment)
{
	const struct trace_event *event = &moment->event;
	struct activity activity = { .name = trace_api_name(finder->walk.reader, event->api) ?: "",
				     .time = moment->host,
				     .stream = moment->stream,
				     .tid = event->tid,
				     .number = ++finder->number };

	if (event->type == TRACE_ANNOTATION) {
		find_marker(finder, event->annotation, activity);
		return;
	}
	offer(finder, ACTIVITY_API, activity);
	if (!strncmp(activity.name, "acl", 3))
		offer(finder, ACTIVITY_ACL_API, activity);
	else if (!strncmp(activity.name, "rt", 2))
		offer(finder, ACTIVITY_RUNTIME_API, activity);
	if (event->type == TRACE_MEMORY_CALL && !event->result)
		find_memory(finder, event->memory_call, activity);
	else if (moment->stream && (trace_is_launch(event) || trace_is_graph_replay(event)))
		find_kernel(finder, moment, activity);
}

static void find_all(struct finder *finder, struct trace_reader *reader)
{
	struct moment moment;

	/* So that the numbers of one interval do not come again in the next. */
	finder->number = reader->file.header.started.ns;
	walk_open(&finder->walk, reader);
	while (walk_next(&finder->walk, &moment))
		if (trace_is_call(&moment.event) && !walk_is_ours(&finder->walk, &moment.event))
			find_in(finder, &moment);
}

static void finder_close(struct finder *finder)
{
	map_release(&finder->range_starts);
	index_release(&finder->sums_by_key);
	free(finder->sums.items);
	walk_close(&finder->walk);
}

static const char *domain_of(const struct finder *finder, const struct activity *activity)
{
	return trace_label(finder->walk.reader, activity->marker->domain) ?: "default";
}

static void list_one(struct finder *finder, const struct activity *activity)
{
	struct row row;

	if (!activity->time.end)
		return;
	row.count = 0;
	row_add(&row, "kind", NULL, TEXT_VALUE(activity_names[activity->kind]));
	row_add(&row, "name", NULL, TEXT_VALUE(activity->name));
	row_add(&row, "startNs", NULL, COUNT_VALUE(activity->time.start));
	row_add(&row, "endNs", NULL, COUNT_VALUE(activity->time.end));
	if (activity->kind == ACTIVITY_KERNEL) {
		row_add(&row, "deviceId", NULL, INTEGER_VALUE(activity->stream->device));
		row_add(&row, "streamId", NULL, INTEGER_VALUE(activity->stream->runtime_id));
	} else {
		row_add(&row, "processId", NULL, COUNT_VALUE(finder->walk.reader->file.header.pid));
		row_add(&row, "threadId", NULL, COUNT_VALUE(activity->tid));
	}
	if (activity->marker) {
		row_add(&row, "sourceKind", NULL, TEXT_VALUE("Host"));
		row_add(&row, "domain", NULL, TEXT_VALUE(domain_of(finder, activity)));
		row_add(&row, "id", NULL, COUNT_VALUE(activity->marker->range_id));
	} else {
		row_add(&row, "correlationId", NULL, COUNT_VALUE(activity->number));
	}
	finder->query->take(&row, finder->query->context);
}

void activities_list(struct trace_reader *reader, const struct activity_query *query)
{
	struct finder finder = { .query = query, .found = list_one };

	find_all(&finder, reader);
	finder_close(&finder);
}

/* Kernels are summed by name first, so that those that ran untimed can be estimated. */
struct sum {
	enum activity_kind kind;
	int64_t device;
	uint64_t ns;
	uint64_t timed;
	uint64_t untimed;
};

/* A synchronous copy names no stream, and goes to the device that the process used first. */
static int64_t device_of(const struct finder *finder, const struct activity *activity)
{
	struct trace_reader *reader = finder->walk.reader;
	const struct trace_stream *stream = activity->stream;

	if (activity->kind != ACTIVITY_KERNEL && activity->kind < ACTIVITY_MEMORY)
		return NO_DEVICE;
	if (!stream && trace_largest_id(reader, TRACE_STREAM))
		stream = trace_stream(reader, 1);
	return stream ? stream->device : 0;
}

static struct sum *find_sum(struct finder *finder, enum activity_kind kind, int64_t device,
			    const char *name)
{
	const int64_t key[] = { kind, device, (int64_t)hash_bytes(name, strlen(name)) };
	struct index_entry *entry =
		index_find(&finder->sums_by_key, &finder->walk.pool, key, sizeof(key));

	if (!entry->value)
		entry->value = *VECTOR_ADD(&finder->sums) = pool_copy(
			&finder->walk.pool, &(struct sum){ .kind = kind, .device = device },
			sizeof(struct sum));
	return entry->value;
}

static void add_to_sum(struct finder *finder, const struct activity *activity)
{
	struct sum *sum = find_sum(finder, activity->kind, device_of(finder, activity),
				   activity->kind == ACTIVITY_KERNEL ? activity->name : "");

	sum->ns += activity->time.end - activity->time.start;
	sum->timed += activity->time.end != 0;
	sum->untimed += !activity->time.end;
}

static int compare_sums(const void *left, const void *right)
{
	const struct sum *a = *(struct sum *const *)left, *b = *(struct sum *const *)right;

	return FIRST_ORDER(ORDER_OF(a->kind, b->kind), ORDER_OF(a->device, b->device));
}

/* The keys are in the order of the alphabet, as msmonitor has them. */
static void give_sums(struct finder *finder)
{
	uint64_t now_ns = clock_ns(CLOCK_REALTIME), ns = 0;
	struct row row;

	VECTOR_SORT(&finder->sums, compare_sums);
	foreach(each, &finder->sums) {
		const struct sum *sum = *each;

		ns += sum->ns + (sum->timed ? sum->ns / sum->timed * sum->untimed : 0);
		if (each + 1 < finder->sums.items + finder->sums.count &&
		    !compare_sums(each, each + 1))
			continue;
		row.count = 0;
		row_add(&row, "deviceId", NULL, INTEGER_VALUE(sum->device));
		row_add(&row, "duration", NULL, COUNT_VALUE(ns));
		row_add(&row, "kind", NULL, TEXT_VALUE(activity_names[sum->kind]));
		row_add(&row, "timestamp", NULL, COUNT_VALUE(now_ns));
		finder->query->take(&row, finder->query->context);
		ns = 0;
	}
}

static void give_range(struct finder *finder, const struct activity *activity)
{
	char name[LONGEST_MARKER_NAME], domain[LONGEST_MARKER_DOMAIN];
	struct row row;

	if (activity->marker->action != TRACE_RANGE_END)
		return;
	snprintf(name, sizeof(name), "%s", activity->name);
	snprintf(domain, sizeof(domain), "%s", domain_of(finder, activity));
	row.count = 0;
	row_add(&row, "deviceId", NULL, COUNT_VALUE(MARKER_ON_HOST));
	row_add(&row, "domain", NULL, TEXT_VALUE(domain));
	row_add(&row, "duration", NULL, COUNT_VALUE(activity->time.end - activity->time.start));
	row_add(&row, "kind", NULL, TEXT_VALUE(activity_names[ACTIVITY_MARKER]));
	row_add(&row, "name", NULL, TEXT_VALUE(name));
	row_add(&row, "timestamp", NULL, COUNT_VALUE(activity->time.start));
	finder->query->take(&row, finder->query->context);
}

void activities_sum(struct trace_reader *reader, const struct activity_query *query)
{
	struct activity_query part = *query;
	struct finder finder = { .query = &part, .found = add_to_sum };

	part.kinds = query->kinds & ~(1U << ACTIVITY_MARKER);
	find_all(&finder, reader);
	give_sums(&finder);
	finder_close(&finder);

	part.kinds = query->kinds & 1U << ACTIVITY_MARKER;
	finder = (struct finder){ .query = &part, .found = give_range };
	find_all(&finder, reader);
	finder_close(&finder);
}
