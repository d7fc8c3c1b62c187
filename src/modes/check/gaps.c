#include "modes/check/gaps.h"

#include <stdlib.h>

#include "modes/check/probes.h"
#include "modes/check/regions.h"
#include "modes/check/traffic.h"
#include "modes/check/view.h"

enum {
	GAP_BYTES = 512,
	MOST_GAPS = 16, /* of a launch */
};

struct gap {
	struct block region; /* as a finding describes it; its guard is the gap */
	unsigned holds;
	unsigned arrivals;
	bool forfeit; /* a reading was lost, or the pool has given the bytes to someone */
	LIST_ENTRY(gap) link;
	uint8_t bytes[GAP_BYTES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, gap) open_gaps;

/* From a launch's `before` to its `after`. */
static __thread struct watch *watches;
static __thread size_t count;

static void let_go(struct gap *gap, unsigned holds)
{
	pthread_mutex_lock(&lock);
	gap->holds -= holds;
	if (!gap->holds) {
		LIST_REMOVE(gap, link);
		free(gap);
	}
	pthread_mutex_unlock(&lock);
}

void gap_arrived(const struct watch *watch, const struct guard_damage *damage)
{
	struct gap *gap = watch->gap;
	struct watch in_region = *watch;
	bool counts;

	pthread_mutex_lock(&lock);
	gap->forfeit |= !damage;
	counts = ++gap->arrivals == 2 && !gap->forfeit;
	pthread_mutex_unlock(&lock);
	in_region.block = &gap->region;
	if (counts && !traffic_crossed(watch->deed.serial))
		watch_report(&in_region, damage);
	let_go(gap, 1);
}

/* A stream-ordered pool takes a workspace back before the launch that uses it. */
static uintptr_t gap_end(const struct view *view, const struct buffer *buffer, uintptr_t start)
{
	uintptr_t end = region_next(start, MIN_OF(start + GAP_BYTES, buffer->block->end));

	for (const struct buffer *other = view->buffers; other < view->buffers + view->count;
	     other++)
		if (other->pointer >= start)
			end = MIN_OF(end, other->pointer);
	return end;
}

static bool is_watched(uintptr_t start)
{
	for (size_t at = 0; at < count; at++)
		if (watches[at].span.start == start)
			return true;
	return false;
}

/* It is listed before its end is settled, so that no region can slip into it unnoticed. */
static void watch_gap(const struct view *view, const struct buffer *buffer, uintptr_t start,
		      uintptr_t end)
{
	struct gap *gap = malloc(sizeof(*gap));
	struct watch *watch = &watches[count];

	if (!gap)
		return;
	*gap = (struct gap){
		.region = { .base = start,
			    .start = start,
			    .end = end,
			    .padded_end = padded(end, true),
			    .limit = end + GAP_BYTES,
			    .made_stack = buffer->block->made_stack },
		.holds = 1,
	};
	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&open_gaps, gap, link);
	gap->region.limit = gap_end(view, buffer, end);
	pthread_mutex_unlock(&lock);
	*watch = (struct watch){
		.span = { end, gap->region.limit, .earlier = gap->bytes },
		.block = buffer->block,
		.gap = gap,
		.kind = FINDING_OVERFLOW,
		.deed = view->deed,
		.certainty = BLAME_LIKELY,
	};
	watch->deed.argument = buffer->argument;
	if (end < gap->region.limit)
		count++;
	else
		let_go(gap, 1);
}

/* Keeps only those that it could queue. */
static void read_gaps(struct call *call)
{
	size_t queued;

	pthread_mutex_lock(&lock);
	for (size_t at = 0; at < count; at++)
		watches[at].gap->holds++;
	pthread_mutex_unlock(&lock);
	queued = probes_queue(call, call->stream, watches, count, PROBE_LAUNCH);
	while (count > queued)
		let_go(watches[--count].gap, 2);
}

static void before_launch(struct call *call, const struct operation *operation)
{
	const struct view *view = launch_view();
	/* Other streams may still be writing to regions that the pool has taken back. */
	bool can_compare =
		view->refusal == NO_REFUSAL && view->reach.complete && traffic_spares(call->stream);
	bool pooled = false;

	(void)operation;
	count = 0;
	watches = NULL;
	for (const struct buffer *buffer = view->buffers; buffer < view->buffers + view->count;
	     buffer++) {
		const struct block *block = buffer->block;
		uintptr_t start, end;
		bool known = block->state == BLOCK_LIVE && block->device != HOST_MEMORY &&
			     region_at(buffer->pointer, &start, &end);

		if (known && can_compare && count < MOST_GAPS &&
		    (watches || (watches = calloc(MOST_GAPS, sizeof(*watches))))) {
			if (!is_watched(end))
				watch_gap(view, buffer, start, end);
		} else {
			pooled |= known ||
				  (buffer->pointer > block->start && buffer->pointer < block->end);
		}
	}
	if (pooled)
		tally(TALLY_POOLED);
	read_gaps(call);
}

static void after_launch(struct call *call, const struct operation *operation)
{
	(void)operation;
	/* Another thread's launch may have come between the two readings. */
	if (!call->result && latest_serial() == launch_view()->deed.serial)
		read_gaps(call);
	while (count)
		let_go(watches[--count].gap, 1);
	free(watches);
}

static void after_pool(struct call *call, const struct operation *operation)
{
	uintptr_t start = (uintptr_t)operation->memory.address,
		  end = start + operation->memory.bytes;
	struct gap *gap;

	(void)call;
	pthread_mutex_lock(&lock);
	LIST_FOREACH(gap, &open_gaps, link)
		gap->forfeit |= start < gap->region.limit && end > gap->region.end;
	pthread_mutex_unlock(&lock);
}

const struct mode gap_hooks = {
	.on = {
		[OP_LAUNCH] = { before_launch, after_launch },
		[OP_POOL] = { NULL, after_pool },
	},
};
