#include "trace/standing.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"

enum {
	/* No stream's queue is deeper, so what came before has finished. */
	KEPT_TASKS = 4096,
	/* About a second's reading. */
	MOST_BYTES_READ = 1 << 30,
};

struct tally {
	uint64_t launches;
	uint32_t tid;
	bool several_threads; /* whose records are not in the order of time */
};

struct pass {
	struct standing standing; /* first, so that the reader leads back here */
	struct standing_query query;
	struct tally *tallies; /* by kernel */
	size_t kernel_count;
	struct map last_streams; /* by thread: that of its last launch */
	bool out_of_memory;
};

static int by_start(const void *left, const void *right)
{
	const struct act *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int by_start_indirectly(const void *left, const void *right)
{
	return by_start(*(const struct act *const *)left, *(const struct act *const *)right);
}

static void keep_newest(struct acts *acts)
{
	size_t at = 1, kept = MIN_OF(acts->count, (size_t)KEPT_TASKS);

	while (at < acts->count && acts->items[at - 1].start <= acts->items[at].start)
		at++;
	if (at < acts->count)
		qsort(acts->items, acts->count, sizeof(*acts->items), by_start);
	if (kept < acts->count)
		memmove(acts->items, acts->items + acts->count - kept, kept * sizeof(*acts->items));
	acts->count = kept;
}

static void add(struct pass *pass, struct acts *acts, const struct act *act)
{
	if (acts->count / 2 == KEPT_TASKS)
		keep_newest(acts);
	if (acts->count == acts->capacity) {
		size_t capacity = MAX_OF(2 * acts->capacity, 16);
		struct act *items = realloc(acts->items, capacity * sizeof(*items));

		pass->out_of_memory |= !items;
		if (!items)
			return;
		acts->items = items;
		acts->capacity = capacity;
	}
	acts->items[acts->count++] = *act;
}

static void finish_through(struct standing *standing, const struct act *act)
{
	struct lane *lane = &standing->lanes[act->stream];

	lane->finished_before = MAX_OF(lane->finished_before, act->start + 1);
}

/* A stream that was defined since the file was opened counts as none. */
static uint32_t known_stream(const struct standing *standing, uint32_t id)
{
	return id < standing->lane_count ? id : 0;
}

static void note_membership(struct standing *standing, const struct trace_membership *in)
{
	struct attendance *attendance =
		&standing->attendance[in->communicator < standing->communicator_count
					      ? in->communicator
					      : 0];

	*attendance = (struct attendance){ true, MAX_OF(attendance->last, in->sequence) };
}

static void note_entry(struct pass *pass, const struct trace_entry *entry)
{
	size_t extra = TRACE_HEAD_BYTES(entry->head) - sizeof(*entry);
	struct act call = {
		.start = entry->start,
		.api = TRACE_HEAD_API(entry->head),
		.tid = pass->standing.reader.tid,
		.stream = known_stream(&pass->standing, entry->stream),
	};

	if (TRACE_HEAD_TYPE(entry->head) == TRACE_HCCL_ENTRY) {
		call.kind = ACT_HCCL;
		memcpy(&call.in, entry + 1, MIN_OF(extra, sizeof(call.in)));
	} else {
		memcpy(&call.link, entry + 1, MIN_OF(extra, sizeof(call.link)));
	}
	add(pass, &pass->standing.blocked, &call);
}

static void note_task_id(struct pass *pass, const struct trace_task *task)
{
	uint32_t tid = pass->standing.reader.tid;
	struct acts *tasks = &pass->standing.lanes[map_get(&pass->last_streams, tid, 0)].tasks;
	size_t at = tasks->count;

	while (at && tasks->items[at - 1].tid != tid)
		at--;
	if (at) {
		tasks->items[at - 1].has_task = true;
		tasks->items[at - 1].task = task->id;
	}
}

static void note_aside(struct trace_reader *reader, const void *record)
{
	uint32_t head = *(const uint32_t *)record, type = TRACE_HEAD_TYPE(head);

	if (type == TRACE_TASK)
		note_task_id((struct pass *)reader, record);
	else if ((type == TRACE_ENTRY || type == TRACE_HCCL_ENTRY) &&
		 TRACE_HEAD_BYTES(head) >= sizeof(struct trace_entry))
		note_entry((struct pass *)reader, record);
}

static bool is_ours(struct standing *standing, const struct trace_event *event)
{
	const struct trace_kernel *kernel =
		trace_is_launch(event) ? trace_kernel(&standing->reader, event->launch->kernel)
				       : NULL;

	return kernel && kernel->role != TRACE_ROLE_PROGRAM;
}

/* Only HCCL's calls have other calls of the program's inside them. */
static void note_return(struct acts *blocked, const struct trace_event *event)
{
	for (size_t at = blocked->count; at--;)
		if (blocked->items[at].tid == event->tid &&
		    (blocked->items[at].kind != ACT_HCCL || event->type == TRACE_COLLECTIVE))
			blocked->items[at] = blocked->items[--blocked->count];
}

static uint64_t count_launch(struct pass *pass, uint32_t kernel, uint32_t tid)
{
	struct tally *tally = &pass->tallies[kernel < pass->kernel_count ? kernel : 0];

	tally->several_threads |= tally->launches && tally->tid != tid;
	tally->tid = tid;
	return ++tally->launches;
}

/* False for what puts no task on a stream. */
static bool describe(struct pass *pass, const struct trace_event *event, struct act *act)
{
	if (trace_is_launch(event)) {
		act->kind = ACT_LAUNCH;
		act->subject = event->launch->kernel;
		act->number = count_launch(pass, act->subject, act->tid);
		if (map_get(&pass->last_streams, act->tid, 0) != act->stream)
			map_put(&pass->last_streams, act->tid, 0, act->stream);
	} else if (trace_is_graph_replay(event)) {
		act->kind = ACT_GRAPH;
		act->subject = event->graph_replay->graph;
		act->number = event->graph_replay->number;
	} else if (event->type == TRACE_COLLECTIVE) {
		act->kind = ACT_HCCL;
		act->in = event->collective->in;
		note_membership(&pass->standing, &act->in);
	} else if (event->type == TRACE_STREAM_CALL) {
		return event->stream_call->action == TRACE_STREAM_WORK ||
		       event->stream_call->action == TRACE_STREAM_ORDER;
	} else {
		return event->type == TRACE_MEMORY_CALL;
	}
	return true;
}

/* OUTCOME_COUNT for an event with no sample. */
static enum trace_outcome outcome_of(const struct trace_event *event)
{
	return event->type == TRACE_TIMED_LAUNCH || event->type == TRACE_TIMED_GRAPH_REPLAY ||
			       event->type == TRACE_REPLAY
		       ? event->timed_launch->sample.outcome
		       : OUTCOME_COUNT;
}

/* Our own launches and replays show how far a stream has come, as well as the program's. */
static void note_sample(struct standing *standing, const struct trace_event *event)
{
	if (outcome_of(event) == OUTCOME_MEASURED || outcome_of(event) == OUTCOME_FAULTED)
		finish_through(standing,
			       &(struct act){ .start = event->call->start,
					      .stream = known_stream(standing,
								     trace_event_stream(event)) });
}

static void note_call(struct pass *pass, const struct trace_event *event)
{
	struct standing *standing = &pass->standing;
	struct act act = {
		.start = event->call->start,
		.end = event->call->start + event->ticks,
		.api = event->api,
		.tid = event->tid,
		.stream = known_stream(standing, trace_event_stream(event)),
		.stack = event->stack,
		.sampled = outcome_of(event) == OUTCOME_UNFINISHED,
		.link = trace_event_link(event),
	};

	if (act.link.kind == LINK_STREAM_DONE) {
		finish_through(standing, &act);
	} else if (act.link.kind == LINK_EVENT_DONE || act.link.kind == LINK_DEVICE_DONE) {
		act.stream = 0;
		add(pass, &standing->lanes[0].tasks, &act);
	} else if (describe(pass, event, &act) && act.stream) {
		add(pass, &standing->lanes[act.stream].tasks, &act);
	}
}

static bool is_on_device(struct standing *standing, uint32_t id, uint64_t device)
{
	const struct trace_stream *stream = trace_stream(&standing->reader, id);

	return stream && (uint64_t)stream->device == device;
}

static void find_records(struct act *const *acts, size_t count)
{
	struct map records = { .used = 0 }, collectives = { .used = 0 };

	for (size_t at = 0; at < count; at++) {
		struct act *act = acts[at];
		const struct act *outer = (const struct act *)map_get(&collectives, act->tid, 0);

		act->inner = outer && act->start < outer->end;
		if (act->kind == ACT_HCCL)
			map_put(&collectives, act->tid, 0, (uintptr_t)act);
		else if (act->link.kind == LINK_RECORD_EVENT)
			map_put(&records, act->link.object, 0, (uintptr_t)act);
		else if (act->link.kind == LINK_AWAIT_EVENT || act->link.kind == LINK_EVENT_DONE)
			act->awaited = (const struct act *)map_get(&records, act->link.object, 0);
	}
	map_release(&records);
	map_release(&collectives);
}

/* What a finished wait waited for has finished too. That lies earlier, so one pass back will do. */
static void spread_finishes(struct standing *standing, struct act *const *acts, size_t count)
{
	while (count--) {
		const struct act *act = acts[count];

		if (!act->end)
			continue;
		if (act->awaited && (!act->stream || act_is_finished(standing, act)))
			finish_through(standing, act->awaited);
		if (act->link.kind != LINK_DEVICE_DONE)
			continue;
		for (uint32_t id = 1; id < standing->lane_count; id++)
			if (is_on_device(standing, id, act->link.object))
				finish_through(standing,
					       &(struct act){ .start = act->start, .stream = id });
	}
}

static size_t list_acts(struct acts *acts, struct act **list)
{
	for (size_t at = 0; at < acts->count; at++)
		list[at] = &acts->items[at];
	return acts->count;
}

static bool settle(struct pass *pass)
{
	struct standing *standing = &pass->standing;
	size_t count, listed;
	struct act **all;

	/* Calls that were lost may have been the returns. */
	if (standing->reader.file.header.lost)
		standing->blocked.count = 0;
	keep_newest(&standing->blocked);
	count = standing->blocked.count;
	for (size_t at = 0; at < count; at++)
		note_membership(standing, &standing->blocked.items[at].in);
	for (size_t id = 0; id < standing->lane_count; id++) {
		keep_newest(&standing->lanes[id].tasks);
		count += standing->lanes[id].tasks.count;
	}
	all = calloc(count + 1, sizeof(struct act *));
	if (!all)
		return false;
	listed = list_acts(&standing->blocked, all);
	for (size_t id = 0; id < standing->lane_count; id++)
		listed += list_acts(&standing->lanes[id].tasks, all + listed);
	qsort(all, listed, sizeof(struct act *), by_start_indirectly);
	find_records(all, listed);
	spread_finishes(standing, all, listed);
	for (size_t at = 0; at < listed; at++)
		if (all[at]->kind == ACT_LAUNCH &&
		    (standing->partial || all[at]->subject >= pass->kernel_count ||
		     pass->tallies[all[at]->subject].several_threads))
			all[at]->number = 0;
	free(all);
	return true;
}

/* Work counts from the start of its call, but a wait tells nothing until it has returned. */
static bool is_too_late(const struct trace_event *event, uint64_t as_of)
{
	bool waits =
		event->type == TRACE_STREAM_CALL && event->stream_call->action == TRACE_STREAM_SYNC;

	return as_of && event->call->start + (waits ? event->ticks : 0) > as_of;
}

static bool read_calls(struct pass *pass)
{
	struct standing *standing = &pass->standing;
	struct trace_reader *reader = &standing->reader;
	struct trace_event event;

	pass->kernel_count = trace_largest_id(reader, TRACE_KERNEL) + 1;
	pass->tallies = calloc(pass->kernel_count, sizeof(*pass->tallies));
	standing->communicator_count = trace_largest_id(reader, TRACE_COMMUNICATOR) + 1;
	standing->attendance = calloc(standing->communicator_count, sizeof(*standing->attendance));
	standing->lane_count = trace_largest_id(reader, TRACE_STREAM) + 1;
	standing->lanes = calloc(standing->lane_count, sizeof(*standing->lanes));
	if (!pass->tallies || !standing->attendance || !standing->lanes)
		return false;

	standing->partial = trace_file_keep_newest(&reader->file, MOST_BYTES_READ);
	reader->aside = note_aside;
	while (trace_next_call(reader, &event)) {
		if (is_too_late(&event, pass->query.as_of))
			continue;
		if (!pass->query.doubts_samples)
			note_sample(standing, &event);
		if (!trace_is_call(&event) || is_ours(standing, &event))
			continue;
		note_return(&standing->blocked, &event);
		if (event.result)
			continue;
		note_call(pass, &event);
		if (pass->query.visit)
			pass->query.visit(&event, pass->query.context);
	}
	reader->aside = NULL;
	standing->windowed = reader->window;
	standing->partial |= reader->overwritten.calls || standing->windowed;
	return !pass->out_of_memory && settle(pass);
}

bool standing_read(struct standing *standing, const char *path, struct standing_query query)
{
	struct pass pass = { .query = query };
	bool done;

	if (trace_reader_open(&pass.standing.reader, path))
		return false;
	done = read_calls(&pass);
	free(pass.tallies);
	map_release(&pass.last_streams);
	*standing = pass.standing;
	if (!done)
		standing_release(standing);
	return done;
}

void standing_release(struct standing *standing)
{
	for (size_t id = 0; standing->lanes && id < standing->lane_count; id++)
		free(standing->lanes[id].tasks.items);
	free(standing->lanes);
	free(standing->blocked.items);
	free(standing->attendance);
	trace_reader_close(&standing->reader);
}

bool act_is_finished(const struct standing *standing, const struct act *act)
{
	return act->start < standing->lanes[act->stream].finished_before;
}

const struct act *standing_next_unfinished(const struct standing *standing, uint32_t stream,
					   const struct act *after)
{
	const struct acts *tasks;

	if (!known_stream(standing, stream))
		return NULL;
	tasks = &standing->lanes[stream].tasks;
	for (size_t at = after ? (size_t)(after - tasks->items) + 1 : 0; at < tasks->count; at++)
		if (!tasks->items[at].inner && !act_is_finished(standing, &tasks->items[at]))
			return &tasks->items[at];
	return NULL;
}

bool standing_call_awaits(struct standing *standing, const struct act *call, uint32_t stream)
{
	if (call->link.kind == LINK_DEVICE_DONE)
		return is_on_device(standing, stream, call->link.object);
	return stream == (call->awaited ? call->awaited->stream : call->stream);
}

/* Each step goes back in time, so it ends. */
const struct act *standing_obstacle(const struct standing *standing, uint32_t stream)
{
	const struct act *task = standing_next_unfinished(standing, stream, NULL);

	while (task && task->awaited) {
		const struct act *next =
			act_is_finished(standing, task->awaited)
				? NULL
				: standing_next_unfinished(standing, task->awaited->stream, NULL);

		if (!next || next->start >= task->start)
			break;
		task = next;
	}
	return task;
}
