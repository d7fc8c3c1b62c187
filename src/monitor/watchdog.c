/*
 * The runtime tells only whether a stream is busy, not how far it has come. So we count its signs
 * of life, and ask only about a stream that has given none for the whole time.
 */
#include "monitor/watchdog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "cann/calls.h"
#include "core/duty.h"
#include "core/entry.h"
#include "core/record.h"
#include "monitor/hang.h"

enum {
	LOOKS_PER_TIMEOUT = 8,
};

/* Held across a query, since one that met the end of its stream or a capture would do harm. */
static pthread_mutex_t asking = PTHREAD_MUTEX_INITIALIZER;
static unsigned upheavals;

static struct map streams_by_event;
static atomic_uint open_calls;
static _Atomic uint64_t returned_calls;

static bool is_upheaval(const struct operation *operation)
{
	return operation->kind == OP_DESTROY_STREAM || operation->kind == OP_DESTROY_CONTEXT ||
	       operation->kind == OP_RESET || operation->kind == OP_FINALIZE ||
	       operation->kind == OP_CAPTURE;
}

static bool operation_submits(const struct operation *operation)
{
	static const bool submits[OP_COUNT] = {
		[OP_LAUNCH] = true,	 [OP_MEMORY] = true,	 [OP_WORK] = true,
		[OP_ORDER] = true,	 [OP_RUN_GRAPH] = true,	 [OP_RECORD_EVENT] = true,
		[OP_AWAIT_EVENT] = true, [OP_COLLECTIVE] = true,
	};

	return submits[operation->kind];
}

static void count_upheavals(int change)
{
	pthread_mutex_lock(&asking);
	upheavals += (unsigned)change;
	pthread_mutex_unlock(&asking);
}

static void place_event(aclrtEvent event, struct stream *stream)
{
	registries_lock();
	map_put(&streams_by_event, (uintptr_t)event, 0, (uintptr_t)stream);
	registries_unlock();
}

/* A task that was accepted is a sign too: the queue of a stream that stands soon fills. */
static void note_life(const struct call *call, const struct operation *operation)
{
	struct trace_link link = link_of(call, operation);
	struct stream *stream = call->stream;

	if (link.kind == LINK_RECORD_EVENT)
		place_event(operation->event, stream);
	if (link.kind == LINK_EVENT_DONE &&
	    (stream = (struct stream *)map_get(&streams_by_event, link.object, 0)))
		place_event((aclrtEvent)link.object, NULL);
	if (stream && (operation_submits(operation) || operation->kind == OP_SYNC ||
		       link.kind == LINK_EVENT_DONE))
		stream->watch.signs++;
}

static void before(struct call *call, const struct operation *operation)
{
	(void)call;
	if (is_upheaval(operation))
		count_upheavals(1);
	if (operation->kind != OP_QUERY)
		open_calls++;
}

static void note_task(struct call *call, const struct operation *operation)
{
	uint32_t task;

	if (operation->kind == OP_LAUNCH && !call->result && !session.runtime_inherited &&
	    cann_last_task(&task))
		record_task(call, task);
}

static void after(struct call *call, const struct operation *operation)
{
	note_task(call, operation);
	if (!call->result)
		note_life(call, operation);
	if (operation->kind != OP_QUERY) {
		open_calls--;
		returned_calls++;
	}
	if (is_upheaval(operation))
		count_upheavals(-1);
}

enum answer {
	NOT_ASKED,
	IDLE,
	BUSY
};

/* An error means that the context has failed, which is no hang. */
static enum answer ask(const struct stream *stream)
{
	enum answer answer = NOT_ASKED;

	pthread_mutex_lock(&asking);
	if (!stream->alive || stream->detached || stream->bound)
		answer = IDLE;
	else if (!upheavals && !any_capture_is_open())
		answer = !cann_set_context(stream->context->handle) &&
					 cann_stream_is_busy(stream->handle)
				 ? BUSY
				 : IDLE;
	pthread_mutex_unlock(&asking);
	return answer;
}

/* Whether `signs` has stayed the same for the whole time, and nobody has looked into it. */
static bool is_overdue(struct silence *silence, uint64_t signs, uint64_t now_ns)
{
	if (signs != silence->signs)
		*silence = (struct silence){ .signs = signs, .since_ns = now_ns, .open = true };
	return silence->open &&
	       (now_ns - silence->since_ns) / NS_PER_SECOND >= session.options.hang_timeout;
}

static uint64_t signs_of(struct stream *stream)
{
	uint64_t finished;

	samples_lock();
	finished = stream->samples.finished_through;
	samples_unlock();
	return stream->watch.signs + finished;
}

static bool has_just_stuck(struct stream *stream, uint64_t now_ns)
{
	struct stream_watch *watch = &stream->watch;
	bool overdue = is_overdue(&watch->silence, signs_of(stream), now_ns);
	enum answer answer = overdue || watch->stuck ? ask(stream) : NOT_ASKED;

	if (watch->stuck && (watch->silence.open || answer == IDLE)) {
		watch->stuck = false;
		log_message("device %" PRId32 " stream %" PRId32 " has moved again",
			    stream->context->device, stream->runtime_id);
	}
	if (!overdue || answer == NOT_ASKED)
		return false;
	watch->silence.open = false;
	return watch->stuck = answer == BUSY;
}

static uint64_t look(uint64_t now_ns)
{
	static struct silence of_process;
	const struct stream *first = NULL;
	uint64_t signs = returned_calls + open_calls;
	bool stuck = false;

	for (struct stream *stream = streams_first(); stream; stream = stream->next) {
		if (has_just_stuck(stream, now_ns))
			first = stream;
		stuck |= stream->watch.stuck;
		signs += stream->watch.silence.signs;
	}
	/* Some waits are for no stream, and during some no stream may be asked. */
	if ((is_overdue(&of_process, signs, now_ns) && open_calls && !stuck) || first) {
		of_process.open = false;
		hang_report(first);
		if (session.options.on_hang == ON_HANG_ABORT) {
			log_message("aborting, as --on-hang asks");
			abort();
		}
	}
	return now_ns + MIN_OF(session.options.hang_timeout, (uint64_t)LOOKS_PER_TIMEOUT) *
				NS_PER_SECOND / LOOKS_PER_TIMEOUT;
}

static void stop_asking(void)
{
	count_upheavals(1);
}

void watchdog_start(void)
{
	static const struct mode naming_tasks = { .on[OP_LAUNCH].after = note_task };
	static const struct mode watching = { .on = { [0 ... OP_COUNT - 1] = { before, after } },
					      .exiting = stop_asking };
	static struct duty duty = { .run = look };

	/* Any listener would keep a paused process from resting. */
	session_listen(LISTENER_WATCHDOG,
		       session.options.stacks && !session.options.paused ? &naming_tasks : NULL);
	if (session.options.hang_timeout && !session.runtime_inherited && duty_start(&duty))
		session_listen(LISTENER_WATCHDOG, &watching);
}
