#include "modes/slots.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "cann/calls.h"
#include "core/window.h"
#include "modes/sampler.h"

enum {
	/*
	 * Each further ring of a stream is twice as wide and half as deep: a graph that long takes
	 * that much longer to replay, so its rows last as long.
	 */
	FIRST_WIDTH = 16,
	LAST_LEVEL = 5,
	CELLS_AT_A_TIME = 16 << 10,
	PERIOD_NS = 4000000,
};

static uint64_t read_all(uint64_t now_ns);

static struct duty duty = { .run = read_all };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slots *_Atomic newest;
static atomic_bool idle;

/* Held by the monitor for a round. `rounds` counts those that have ended. */
static pthread_mutex_t round_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t rounds;
static atomic_uint suspensions;
static uint64_t suspended_at;

static struct trace_cursor cursor;

void slots_lock(void)
{
	pthread_mutex_lock(&lock);
}

void slots_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

struct slots *slots_add(const struct graph *graph, unsigned level, uint32_t tick_ns)
{
	uint32_t wanted =
		(uint32_t)MIN_OF(session.options.graph_slots, (uint64_t)STAMP_DEEPEST_RING);
	unsigned shift = MIN_OF(level, (unsigned)LAST_LEVEL);
	uint32_t width = FIRST_WIDTH << shift;
	struct slots *slots = calloc(1, sizeof(*slots) + width * sizeof(slots->parts[0]));
	int error = ACL_ERROR_RT_MEMORY_ALLOCATION;

	if (slots && duty_start(&duty))
		error = stamp_ring_open(&slots->ring, width, MAX_OF(wanted >> shift, 2U));
	if (error) {
		log_once("no room for the stamps of %s (error %d); some of its kernels go untimed",
			 graph->whole->name, error);
		free(slots);
		return NULL;
	}
	slots->tick_ns = tick_ns;
	slots->graph = graph;
	slots->graph_id = graph->id;
	slots->context = graph->context;
	slots->device = graph->context->device;
	slots->next = newest;
	newest = slots;
	return slots;
}

static bool has_lost_its_graph(const struct slots *slots)
{
	return !slots->graph->alive || slots->graph->id != slots->graph_id;
}

static float us_of(const struct slots *slots, uint64_t ticks)
{
	return (float)((double)ticks * slots->tick_ns / 1000);
}

/* With no row, it records that so many replays were lost. */
static void record_next(struct slots *slots, const uint64_t *row, const struct stamp_head *head,
			uint64_t overruns)
{
	uint64_t opened = row ? stamp_ticks(row[0], head) : 0, replay = slots->done + 1;
	struct trace_stamps *record;
	size_t bytes = sizeof(*record);

	slots->done += overruns ?: 1;
	for (uint32_t column = 1; column < slots->ring.used; column++)
		bytes += slots->parts[column] ? sizeof(record->kernels[0]) : 0;
	bytes += -bytes % TRACE_WORD;
	record = trace_reserve(&cursor, bytes);
	if (!record)
		return;
	*record = (struct trace_stamps){ .call.start = clock_ticks(),
					 .graph = slots->graph_id,
					 .replay = replay,
					 .overruns = overruns,
					 .opened_ns = opened * slots->tick_ns };
	for (uint32_t column = 1; column < slots->ring.used; column++) {
		struct trace_stamped stamped = { .part = slots->parts[column] };

		if (row) {
			stamped.start_us =
				us_of(slots, stamp_ticks(row[column - 1], head) - opened);
			stamped.device_us =
				us_of(slots, stamp_interval(row[column - 1], row[column]));
		}
		if (stamped.part)
			record->kernels[record->count++] = stamped;
	}
	trace_publish(&record->call.head, TRACE_HEAD(TRACE_STAMPS, bytes, 0));
}

static void read_ring(struct slots *slots, uint64_t last)
{
	static uint64_t cells[CELLS_AT_A_TIME];
	const struct stamp_ring *ring = &slots->ring;
	struct stamp_head head;

	if (stamp_read_head(ring, &head))
		return;
	last = MIN_OF(last, head.replay);
	if (slots->done < last && head.replay > slots->done + ring->depth)
		record_next(slots, NULL, &head,
			    MIN_OF(head.replay - ring->depth, last) - slots->done);
	while (slots->done < last) {
		uint64_t count = MIN_OF(last - slots->done, CELLS_AT_A_TIME / ring->width);

		if (stamp_read_rows(ring, slots->done + 1, &count, cells))
			return;
		for (const uint64_t *row = cells; count--; row += ring->width)
			if (stamp_row_is_whole(ring, row, slots->done + 1))
				record_next(slots, row, &head, 0);
			else if (slots->done + 1 < head.replay)
				record_next(slots, NULL, &head, 1);
			else
				return; /* it is still running */
	}
}

/* A copy needs a context. In relaxed mode no capture of another thread refuses it. */
static bool borrow_context(const struct context *context)
{
	return !cann_set_context(context->handle) && cann_relax(true).taken;
}

static void forget(struct slots *gone)
{
	slots_lock();
	if (newest == gone)
		newest = gone->next;
	for (struct slots *slots = newest; slots; slots = slots->next)
		if (slots->next == gone)
			slots->next = gone->next;
	slots_unlock();
	free(gone);
}

/* Whether the ring has replays still to come. The runtime destroys a graph only once it is idle. */
static bool serve(struct slots *slots)
{
	uint64_t last = slots->graph->recorded_through, unrecorded = slots->graph->unrecorded;
	bool over = has_lost_its_graph(slots);

	if (slots->graph->id != slots->graph_id)
		last = cursor.muted ? 0 : UINT64_MAX;
	else
		slots->done = MAX_OF(slots->done, cursor.muted ? last : unrecorded);
	if ((over || slots->done < last) && borrow_context(slots->context)) {
		read_ring(slots, last);
		if (over)
			stamp_ring_close(&slots->ring);
	}
	if (over)
		forget(slots);
	return !over && slots->done < last;
}

/* Stamps come after their replays, so they still go to a window that is closing. */
static void follow_window(void)
{
	static uint32_t directed;
	struct window window = window_now();

	if (window.state != WINDOW_OPEN && window.state != WINDOW_CLOSING)
		trace_cursor_mute(&cursor);
	else if (cursor.muted || directed != window.generation)
		trace_cursor_direct(&cursor, window.annex, window.number);
	directed = window.generation;
}

static uint64_t read_all(uint64_t now_ns)
{
	bool busy = false;

	pthread_mutex_lock(&round_lock);
	idle = true;
	if (window_generation)
		follow_window();
	if (!cursor.tid)
		trace_cursor_assign(&cursor, (uint32_t)syscall(SYS_gettid));
	for (struct slots *slots = suspensions ? NULL : newest, *next; slots; slots = next) {
		next = slots->next;
		busy |= serve(slots);
	}
	if (busy)
		idle = false;
	rounds++;
	pthread_mutex_unlock(&round_lock);
	return busy ? now_ns + PERIOD_NS : DUTY_IDLE;
}

void slots_flush(void)
{
	if (newest)
		read_all(0);
}

void slots_attend(void)
{
	if (newest && idle && atomic_exchange(&idle, false))
		duty_wake(&duty);
}

void slots_suspend(void)
{
	/* The round that is under way may have passed some rings already. */
	uint64_t deadline = wait_deadline(), enough = rounds + 2;

	for (; newest && rounds < enough && clock_ns(CLOCK_MONOTONIC) < deadline; usleep(100))
		duty_wake(&duty);
	pthread_mutex_lock(&round_lock);
	if (!suspensions++)
		suspended_at = clock_ticks();
	pthread_mutex_unlock(&round_lock);
}

/* Memory outlives its context, but not its device. If that was closed, the address is another's. */
static struct context *open_throughout(int32_t device)
{
	struct context *context = contexts_first();

	while (context && !(context->device == device && context_is_open(context) &&
			    context->opened_at < suspended_at))
		context = context->next;
	return context;
}

void slots_resume(void)
{
	pthread_mutex_lock(&round_lock);
	for (struct slots *slots = --suspensions ? NULL : newest, *next; slots; slots = next) {
		next = slots->next;
		if (has_lost_its_graph(slots) && !(slots->context = open_throughout(slots->device)))
			forget(slots);
	}
	pthread_mutex_unlock(&round_lock);
	slots_attend();
}
