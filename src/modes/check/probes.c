#include "modes/check/probes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "cann/calls.h"
#include "core/graphs.h"
#include "core/launch.h"
#include "modes/check/gaps.h"
#include "modes/check/traffic.h"
#include "modes/footprint.h"
#include "modes/sampler.h"

enum {
	/* What we take of a stream's queue is lost to a program that fills it behind a wait. */
	MOST_TASKS = 384,
	ROOM_FOR_KERNEL = 128 << 10,
	ROOM_FOR_COPIES = 2 << 20,
	PATIENCE_SECONDS = 1,
	SHORTEST_NAP_US = 10,
	LONGEST_NAP_US = 1000,
};

struct probe {
	struct guard_reading reading;
	size_t room_bytes;
	unsigned tasks;
	struct guard_span *spans;
	STAILQ_ENTRY(probe) link;
	struct watch watches[];
};

/* What a stream needs for its readings. Made on first use, and kept like the stream's own entry. */
struct desk {
	/* Changed with the stream's sequence lock held. */
	const struct context *context;
	uint32_t endings;
	struct guard_reader reader;
	struct kernel *kernel_in_trace;
	uint8_t *ring; /* of pinned memory; NULL while the desk is closed */
	size_t ring_bytes;
	uint64_t tickets;
	bool broken;

	/* Under the lock below. */
	STAILQ_HEAD(, probe) pending;
	uint8_t *free_room; /* after the newest's */
	unsigned tasks;
	uint64_t arrivals;
	atomic_bool stalled; /* waiting for it was in vain, and nothing has arrived since */
	LIST_ENTRY(desk) busy;
};

/* Never held across a runtime call. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map desks;
static LIST_HEAD(, desk) busy_desks;
static __thread struct stream *locked_stream;

void probes_lock_stream(struct call *call, const struct operation *operation)
{
	(void)operation;
	locked_stream = call->stream;
	if (locked_stream)
		pthread_mutex_lock(&locked_stream->samples.sequence_lock);
}

void probes_unlock_stream(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	if (locked_stream)
		pthread_mutex_unlock(&locked_stream->samples.sequence_lock);
}

static struct desk *desk_of(const struct stream *stream)
{
	return (struct desk *)map_get(&desks, (uintptr_t)stream, 0);
}

/* Another thread can use a stream between our closing its desk and the end of its context. */
static bool is_stale(const struct desk *desk)
{
	return desk->endings != desk->context->endings;
}

static struct probe *take_oldest(struct desk *desk)
{
	struct probe *probe = STAILQ_FIRST(&desk->pending);

	STAILQ_REMOVE_HEAD(&desk->pending, link);
	if (STAILQ_EMPTY(&desk->pending))
		LIST_REMOVE(desk, busy);
	desk->tasks -= probe->tasks;
	return probe;
}

/* With no damages, the reading is lost. */
static void finish(struct probe *probe, const struct guard_damage *damages)
{
	if (!damages)
		tally(TALLY_UNREAD);
	for (size_t at = 0; at < probe->reading.count; at++) {
		struct watch *watch = &probe->watches[at];

		if (watch->gap) {
			gap_arrived(watch, damages ? &damages[at] : NULL);
		} else if (damages && damages[at].end) {
			if (watch->certainty == BLAME_CERTAIN &&
			    traffic_crossed(watch->deed.serial))
				watch->certainty = BLAME_LIKELY;
			watch_report(watch, &damages[at]);
			if (!probe->reading.repaints &&
			    guard_wants_paint(&watch->span, &damages[at]))
				watches_paint(watch, 1);
		}
		block_let_go(watch->block);
	}
	free(probe->spans);
	free(probe);
}

static bool collect_one(void)
{
	struct guard_damage damages[GUARD_MOST_SPANS];
	struct probe *probe = NULL;
	struct desk *desk;
	bool sound = false;

	pthread_mutex_lock(&lock);
	LIST_FOREACH(desk, &busy_desks, busy) {
		const struct guard_reading *reading = &STAILQ_FIRST(&desk->pending)->reading;

		if (!is_stale(desk) && !guard_has_arrived(&desk->reader, reading))
			continue;
		sound = !is_stale(desk) && guard_collect(&desk->reader, reading, damages);
		desk->arrivals++;
		desk->stalled = false;
		probe = take_oldest(desk);
		break;
	}
	pthread_mutex_unlock(&lock);
	if (probe)
		finish(probe, sound ? damages : NULL);
	return probe;
}

void probes_collect(void)
{
	/* So that a reading which has arrived is also reported by the time that this returns. */
	static pthread_mutex_t collecting = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&collecting);
	while (collect_one())
		continue;
	pthread_mutex_unlock(&collecting);
}

/* Where the probe's room can be, or NULL. Without a probe: non-NULL when nothing is pending. */
static uint8_t *place_for(const struct desk *desk, const struct probe *probe)
{
	const struct probe *oldest = STAILQ_FIRST(&desk->pending);
	uint8_t *next = desk->free_room;

	if (!oldest)
		return desk->ring;
	if (!probe || desk->tasks + probe->tasks > MOST_TASKS)
		return NULL;
	if (next > oldest->reading.room &&
	    next + probe->room_bytes <= desk->ring + desk->ring_bytes)
		return next;
	next = next > oldest->reading.room ? desk->ring : next;
	return next + probe->room_bytes <= oldest->reading.room ? next : NULL;
}

/* It watches memory: a synchronize of ours could take an error that is the program's. */
static uint8_t *await_place(struct desk *desk, const struct probe *probe, uint64_t seconds)
{
	uint64_t arrivals = UINT64_MAX, deadline = 0;

	for (unsigned nap = SHORTEST_NAP_US;; nap = MIN_OF(2 * nap, (unsigned)LONGEST_NAP_US)) {
		uint8_t *place;

		probes_collect();
		pthread_mutex_lock(&lock);
		place = place_for(desk, probe);
		if (arrivals != desk->arrivals)
			deadline = clock_ns(CLOCK_MONOTONIC) + seconds_to_ns(seconds);
		arrivals = desk->arrivals;
		pthread_mutex_unlock(&lock);
		if (place || !seconds || desk->stalled)
			return place;
		if (clock_ns(CLOCK_MONOTONIC) > deadline)
			break;
		usleep(nap);
	}
	desk->stalled = true;
	log_once("a stream has stood still for %" PRIu64
		 " s, so guards are read later, and blame is less sure; --wait and --wait-limit "
		 "wait longer",
		 seconds);
	return NULL;
}

static void equip(struct desk *desk, const struct context *context)
{
	struct target target = describe_target(context);

	desk->context = context;
	desk->endings = context->endings;
	desk->ring = NULL;
	desk->stalled = false;
	samplers_pause_setup();
	desk->broken = !guard_reader_open(&desk->reader, &target);
	samplers_resume_setup();
	desk->ring_bytes = desk->reader.kernel ? ROOM_FOR_KERNEL : ROOM_FOR_COPIES;
	if (desk->broken || cann_allocate_host((void **)&desk->ring, desk->ring_bytes)) {
		log_once("no memory for reading guards after each launch; they are read at "
			 "synchronize");
		guard_reader_close(&desk->reader);
		desk->ring = NULL;
		desk->broken = true;
	} else if (desk->reader.kernel) {
		desk->kernel_in_trace =
			kernel_named(NULL, desk->reader.kernel->object.symbol, TRACE_ROLE_CHECK);
	} else {
		log_once("guards are read by copies, which is slower, as our kernel cannot be used "
			 "here; see `npuinject build-kernels`");
	}
}

static struct desk *open_desk(const struct stream *stream)
{
	struct desk *desk = desk_of(stream);

	if (!desk && (desk = calloc(1, sizeof(*desk)))) {
		STAILQ_INIT(&desk->pending);
		pthread_mutex_lock(&lock);
		map_put(&desks, (uintptr_t)stream, 0, (uintptr_t)desk);
		pthread_mutex_unlock(&lock);
	}
	if (desk && (!desk->context || is_stale(desk))) {
		probes_collect();
		footprint_begin();
		equip(desk, stream->context);
		footprint_end();
	}
	return desk && !desk->broken ? desk : NULL;
}

/* Of as many of the watches as fit in one reading. */
static struct probe *make_probe(struct desk *desk, const struct watch *watches, size_t count,
				bool repaints)
{
	struct probe head = { .reading.repaints = repaints, .room_bytes = GUARD_LINE, .tasks = 2 },
		     *probe;
	size_t taken = 0;

	for (; taken < MIN_OF(count, (size_t)GUARD_MOST_SPANS) &&
	       head.room_bytes < desk->ring_bytes / 4;
	     taken++) {
		head.room_bytes += guard_room(&desk->reader, &watches[taken].span, repaints);
		head.tasks += guard_tasks(&desk->reader, &watches[taken].span, repaints);
	}
	head.reading.count = taken;
	head.reading.ticket = ++desk->tickets;
	head.reading.spans = head.spans = taken ? malloc(taken * sizeof(*head.spans)) : NULL;
	probe = head.spans ? malloc(sizeof(*probe) + taken * sizeof(*watches)) : NULL;
	if (!probe) {
		free(head.spans);
		return NULL;
	}
	*probe = head;
	for (size_t at = 0; at < taken; at++) {
		probe->watches[at] = watches[at];
		probe->spans[at] = watches[at].span;
	}
	return probe;
}

static bool submit(struct call own, struct desk *desk, struct probe *probe)
{
	/* After a failure they stay held, since some of the tasks may have been queued. */
	blocks_lock();
	for (size_t at = 0; at < probe->reading.count; at++)
		probe->watches[at].block->holds++;
	blocks_unlock();
	footprint_begin();
	own.start = clock_ticks();
	own.result = guard_queue(&desk->reader, &probe->reading, own.stream->handle);
	own.end = clock_ticks();
	footprint_end();
	own.stream->samples.has_work = true;
	if (guard_uses_kernel(&desk->reader, probe->spans) && desk->kernel_in_trace)
		record_own_launch(&own, desk->kernel_in_trace,
				  guard_blocks(&desk->reader, &probe->reading), false);
	if (own.result) {
		log_once("reading guards after a launch failed with error %d; on that stream they "
			 "are now read at synchronize",
			 own.result);
		tally(TALLY_UNREAD);
		desk->broken = true;
		return false;
	}
	pthread_mutex_lock(&lock);
	if (STAILQ_EMPTY(&desk->pending))
		LIST_INSERT_HEAD(&busy_desks, desk, busy);
	STAILQ_INSERT_TAIL(&desk->pending, probe, link);
	desk->free_room = probe->reading.room + probe->room_bytes;
	desk->tasks += probe->tasks;
	pthread_mutex_unlock(&lock);
	return true;
}

/*
 * A copy's bytes arrive before its task counts as done, and the program has just been told that
 * the stream is idle. Not for long, since another thread may be queueing work there.
 */
static void await_idleness(const struct stream *stream)
{
	footprint_begin();
	for (unsigned nap = SHORTEST_NAP_US;
	     nap <= LONGEST_NAP_US && cann_stream_is_busy(stream->handle); nap *= 2)
		usleep(nap);
	footprint_end();
}

static size_t queue_all(struct call own, struct desk *desk, const struct watch *watches,
			size_t count, enum probing how)
{
	uint64_t patience = session.options.wait ? session.options.wait_limit : PATIENCE_SECONDS;
	size_t queued = 0;

	while (queued < count) {
		struct probe *probe =
			make_probe(desk, watches + queued, count - queued, how != PROBE_SWEEP);
		size_t taken = probe ? probe->reading.count : 0;

		if (!probe)
			break;
		probe->reading.room = await_place(desk, probe, how == PROBE_REPLAY ? 0 : patience);
		if (!probe->reading.room || !submit(own, desk, probe)) {
			free(probe->spans);
			free(probe);
			break;
		}
		queued += taken;
	}
	if (how == PROBE_SWEEP && await_place(desk, NULL, patience))
		await_idleness(own.stream);
	return queued;
}

size_t probes_queue(struct call *call, struct stream *stream, const struct watch *watches,
		    size_t count, enum probing how)
{
	struct call own = { .thread = call->thread,
			    .api = API_aclrtLaunchKernelWithHostArgs,
			    .stream = stream };
	pthread_mutex_t *stream_lock = &stream->samples.sequence_lock;
	struct desk *desk = NULL;
	size_t queued = 0;

	/* A thread that holds it may be blocked until the one that sweeps goes on. */
	if (!count || (how == PROBE_SWEEP ? pthread_mutex_trylock(stream_lock)
					  : pthread_mutex_lock(stream_lock)))
		return 0;
	if (!any_capture_is_open() && !stream_defers(stream) && !session.exiting_thread)
		desk = open_desk(stream);
	/* Copies gain nothing from being queued when they are then waited for. */
	if (desk && (how != PROBE_SWEEP || (desk->reader.kernel && !desk->stalled)))
		queued = queue_all(own, desk, watches, count, how);
	pthread_mutex_unlock(stream_lock);
	return queued;
}

void probes_give_up(struct stream *stream)
{
	struct desk *desk = desk_of(stream);

	probes_collect();
	pthread_mutex_lock(&lock);
	if (desk && !STAILQ_EMPTY(&desk->pending))
		desk->stalled = true;
	pthread_mutex_unlock(&lock);
}

static bool drop_oldest(struct desk *desk)
{
	struct probe *probe;

	pthread_mutex_lock(&lock);
	probe = STAILQ_EMPTY(&desk->pending) ? NULL : take_oldest(desk);
	pthread_mutex_unlock(&lock);
	if (probe)
		finish(probe, NULL);
	return probe;
}

/* What the device may still write to is left for the end of its context to free. */
bool probes_close(struct stream *stream, bool wait)
{
	struct desk *desk = desk_of(stream);
	struct timespec deadline;
	bool idle, lost = false;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_SECONDS;
	if (!desk || pthread_mutex_timedlock(&stream->samples.sequence_lock, &deadline))
		return !desk;
	idle = desk->ring && await_place(desk, NULL, wait ? session.options.wait_limit : 0);
	while (drop_oldest(desk))
		lost = true;
	if (idle && !desk->broken && !is_stale(desk) && !session.exiting_thread) {
		footprint_begin();
		guard_reader_close(&desk->reader);
		cann_free_host(desk->ring);
		footprint_end();
	}
	desk->ring = NULL;
	desk->context = NULL;
	pthread_mutex_unlock(&stream->samples.sequence_lock);
	return !lost;
}
