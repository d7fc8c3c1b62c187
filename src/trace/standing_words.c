#include "trace/standing_words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum {
	LONGEST_NAME = 200,
	LAST_LAUNCHES = 5,
	FIRST_TASKS = 5,
	LATER_WAITS = 3,
	MOST_STREAMS = 16,
	MOST_THREADS = 16,
};

static void write_collective(FILE *out, const struct act *act, const char *api)
{
	if (!act->in.sequence)
		fputs(api, out);
	else
		fprintf(out, "%s %" PRIu64, api + (strncmp(api, "Hccl", 4) ? 0 : 4),
			act->in.sequence);
}

void write_act(FILE *out, struct standing *standing, const struct act *act)
{
	const struct trace_kernel *kernel =
		act->kind == ACT_LAUNCH ? trace_kernel(&standing->reader, act->subject) : NULL;
	const char *api = trace_api_name(&standing->reader, act->api) ?: "an unknown call";

	if (act->kind == ACT_HCCL)
		write_collective(out, act, api);
	else if (act->kind == ACT_GRAPH)
		fprintf(out, "graph %" PRIu32, act->subject);
	else
		fprintf(out, "%.*s", LONGEST_NAME, kernel ? kernel->name : api);
	if (act->number)
		fprintf(out, ", %s %" PRIu64, act->kind == ACT_GRAPH ? "replay" : "launch",
			act->number);
	if (act->has_task)
		fprintf(out, ", task %" PRIu32, act->task);
}

/* "device 0 stream 2". */
static void write_stream_name(FILE *out, struct standing *standing, uint32_t id)
{
	const struct trace_stream *stream = trace_stream(&standing->reader, id);

	if (stream)
		fprintf(out, "device %" PRId32 " stream %" PRId32, stream->device,
			stream->runtime_id);
	else
		fputs("an unknown stream", out);
}

static bool runs_kernels(const struct act *act)
{
	return act->kind != ACT_OTHER;
}

static bool write_lane(FILE *out, struct standing *standing, uint32_t id, const struct act *failed)
{
	const struct acts *tasks = &standing->lanes[id].tasks;
	size_t first = tasks->count, found = 0;

	while (first && found < LAST_LAUNCHES)
		found += runs_kernels(&tasks->items[--first]);
	if (!found)
		return false;
	fputs("Last launches on ", out);
	write_stream_name(out, standing, id);
	fputs(":\n", out);
	for (size_t at = 0; at < tasks->count; at++) {
		const struct act *task = &tasks->items[at];

		if (task != failed && (at < first || !runs_kernels(task)))
			continue;
		fputs("  ", out);
		write_act(out, standing, task);
		fputs(task != failed ? "\n"
		      : at < first   ? "  <- failed\n  ...\n"
				     : "  <- failed\n",
		      out);
	}
	return true;
}

void write_last_launches(FILE *out, struct standing *standing, const struct act *failed)
{
	size_t written = failed && write_lane(out, standing, failed->stream, failed);

	for (uint32_t id = 1; id < standing->lane_count && written < MOST_STREAMS; id++)
		if (!failed || id != failed->stream)
			written += write_lane(out, standing, id, NULL);
}

static bool is_wait(const struct act *act)
{
	return act->kind == ACT_HCCL || act->link.kind == LINK_AWAIT_EVENT ||
	       act->link.kind == LINK_AWAIT_NOTIFY || act->link.kind == LINK_AWAIT_VALUE ||
	       act->link.kind == LINK_CALLBACK;
}

static void write_peers(FILE *out, struct standing *standing, const struct act *act)
{
	const struct trace_communicator *on =
		trace_communicator(&standing->reader, act->in.communicator);

	if (act->in.action == TRACE_EXCHANGE && act->in.peer != NO_PEER)
		fprintf(out, "rank %" PRId32, act->in.peer);
	else
		fputs("its peers", out);
	if (on)
		fprintf(out, " in a communicator of %" PRIu32, on->size);
}

static void write_cause(FILE *out, struct standing *standing, const struct act *act)
{
	if (!is_wait(act) && act->link.kind != LINK_EVENT_DONE)
		return;
	fputs(", which waits for ", out);
	if (act->kind == ACT_HCCL) {
		write_peers(out, standing, act);
	} else if (act->awaited) {
		fputs("an event that ", out);
		write_stream_name(out, standing, act->awaited->stream);
		fputs(act_is_finished(standing, act->awaited) ? " has reached" : " records", out);
	} else if (act->link.kind == LINK_CALLBACK) {
		fputs("a function on the host", out);
	} else {
		fprintf(out, "%s %#" PRIx64,
			act->link.kind == LINK_AWAIT_NOTIFY  ? "notify"
			: act->link.kind == LINK_AWAIT_VALUE ? "the value at"
							     : "event",
			act->link.object);
	}
}

static void write_unfinished(FILE *out, struct standing *standing, uint32_t id)
{
	const struct act *task = NULL;
	size_t count = 0, shown = 0;

	fputs("Not seen to finish on ", out);
	write_stream_name(out, standing, id);
	fputs(", oldest first:\n", out);
	for (; (task = standing_next_unfinished(standing, id, task)); count++) {
		if (count >= FIRST_TASKS && (!is_wait(task) || shown >= FIRST_TASKS + LATER_WAITS))
			continue;
		fputs(shown++ == count ? "  " : "  later: ", out);
		write_act(out, standing, task);
		write_cause(out, standing, task);
		fputc('\n', out);
	}
	if (count > shown)
		fprintf(out, "  and %zu more\n", count - shown);
}

static void write_moment(FILE *out, const struct trace_file *file, uint64_t ticks)
{
	struct tm fields;
	char text[32];
	time_t when;

	if (isnan(file->ns_per_tick))
		return;
	when = (time_t)((trace_file_ns(file, ticks) - file->header.started.ns +
			 file->header.started_unix_ns) /
			NS_PER_SECOND);
	if (gmtime_r(&when, &fields) && strftime(text, sizeof(text), "%F %T UTC", &fields))
		fprintf(out, ", since %s", text);
}

static void write_blocked(FILE *out, struct standing *standing, const struct act *call)
{
	fprintf(out, "Thread %" PRIu32 " is blocked in ", call->tid);
	write_act(out, standing, call);
	if (call->stream) {
		fputs(" on ", out);
		write_stream_name(out, standing, call->stream);
	}
	write_cause(out, standing, call);
	write_moment(out, &standing->reader.file, call->start);
	fputc('\n', out);
}

/* Marks the streams that this one waits for. Returns whether any was not marked before. */
static bool mark_awaited(const struct standing *standing, bool *stuck, uint32_t id)
{
	const struct act *task = NULL;
	bool more = false;

	while ((task = standing_next_unfinished(standing, id, task)))
		if (task->awaited && !stuck[task->awaited->stream] &&
		    !act_is_finished(standing, task->awaited))
			more = stuck[task->awaited->stream] = true;
	return more;
}

static bool is_awaited(struct standing *standing, uint32_t id)
{
	for (size_t at = 0; at < standing->blocked.count; at++)
		if (standing_call_awaits(standing, &standing->blocked.items[at], id))
			return true;
	return false;
}

/* Of several tasks that were not seen to finish, only a sample says that the first has not. */
static void blame(struct standing *standing, const struct act *task, struct trace_finding *finding)
{
	finding->stream = task->stream;
	finding->stacks[STACK_EARLIER] = task->stack;
	if (task->kind != ACT_LAUNCH)
		return;
	finding->kernel = task->subject;
	finding->launch = task->number;
	finding->certainty =
		task->sampled || !standing_next_unfinished(standing, task->stream, task)
			? BLAME_LIKELY
			: BLAME_POSSIBLE;
}

void write_standstill(FILE *out, struct standing *standing, bool *stuck,
		      struct trace_finding *finding)
{
	const struct act *oldest = NULL;
	size_t streams = 0;

	for (uint32_t id = 1; id < standing->lane_count; id++)
		stuck[id] |= is_awaited(standing, id);
	for (bool more = true; more;) {
		more = false;
		for (uint32_t id = 1; id < standing->lane_count; id++)
			more |= stuck[id] && mark_awaited(standing, stuck, id);
	}
	for (uint32_t id = 1; id < standing->lane_count; id++) {
		const struct act *task = stuck[id] ? standing_obstacle(standing, id) : NULL;

		if (!task)
			continue;
		if (!oldest || task->start < oldest->start)
			oldest = task;
		if (streams++ < MOST_STREAMS)
			write_unfinished(out, standing, id);
	}
	if (streams > MOST_STREAMS)
		fprintf(out, "And so on %zu more streams\n", streams - MOST_STREAMS);
	if (oldest)
		blame(standing, oldest, finding);
	for (size_t at = 0; at < MIN_OF(standing->blocked.count, (size_t)MOST_THREADS); at++)
		write_blocked(out, standing, &standing->blocked.items[at]);
	if (standing->blocked.count > MOST_THREADS)
		fprintf(out, "And %zu more threads\n", standing->blocked.count - MOST_THREADS);
}
