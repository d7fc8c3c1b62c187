#include "sim/device/l2.h"

#include <stdlib.h>

#include "base/macros.h"

enum {
	HIT_BYTES_PER_NS = 4000,
	MISS_BYTES_PER_NS = 800,
	MISS_LATENCY_NS = 500,
	/* A long access goes in steps, so that its start can push out its own end. */
	STEP_BYTES = 2 << 20,
};

struct extent {
	struct range range;
	TAILQ_ENTRY(extent) link;
};

void l2_init(struct l2 *l2, uint64_t capacity)
{
	*l2 = (struct l2){ .capacity = capacity };
	TAILQ_INIT(&l2->by_age);
}

/* Without memory for the extent, its bytes are merely not cached. */
static void insert(struct l2 *l2, struct range range, struct extent *older)
{
	struct extent *extent = malloc(sizeof(*extent));

	if (!extent)
		return;
	extent->range = range;
	if (!range_set_add(&l2->by_address, &extent->range)) {
		free(extent);
		return;
	}
	if (older)
		TAILQ_INSERT_AFTER(&l2->by_age, older, extent, link);
	else
		TAILQ_INSERT_TAIL(&l2->by_age, extent, link);
	l2->used += range.end - range.start;
}

static uint64_t cut(struct l2 *l2, struct extent *extent, struct range range)
{
	struct range whole = extent->range;
	struct range below = { whole.start, MAX_OF(whole.start, range.start) };
	struct range above = { MIN_OF(whole.end, range.end), whole.end };

	l2->used -= whole.end - whole.start;
	if (below.start == below.end && above.start == above.end) {
		range_set_remove(&l2->by_address, &whole);
		TAILQ_REMOVE(&l2->by_age, extent, link);
		free(extent);
	} else {
		extent->range = below.start < below.end ? below : above;
		l2->used += extent->range.end - extent->range.start;
		if (below.start < below.end && above.start < above.end)
			insert(l2, above, extent);
	}
	return above.start - below.end;
}

uint64_t l2_invalidate(struct l2 *l2, struct range range)
{
	struct range *found;
	uint64_t bytes = 0;

	while ((found = range_set_find(&l2->by_address, range.start, range.end)))
		bytes += cut(l2, (struct extent *)found, range);
	return bytes;
}

static uint64_t touch(struct l2 *l2, struct range range)
{
	uint64_t hits = l2_invalidate(l2, range);
	struct extent *newest = TAILQ_LAST(&l2->by_age, extent_list);

	if (newest && newest->range.end == range.start) {
		newest->range.end = range.end;
		l2->used += range.end - range.start;
	} else {
		insert(l2, range, NULL);
	}
	while (l2->used > l2->capacity) {
		struct range oldest = TAILQ_FIRST(&l2->by_age)->range;

		oldest.end = MIN_OF(oldest.end, oldest.start + l2->used - l2->capacity);
		l2_invalidate(l2, oldest);
	}
	return hits;
}

void l2_access(struct l2 *l2, struct range range, bool write, struct traffic *traffic)
{
	uint64_t hits = 0, bytes = range.end - range.start;

	for (uint64_t at = range.start; at < range.end; at += STEP_BYTES)
		hits += touch(l2, (struct range){ at, MIN_OF(at + STEP_BYTES, range.end) });
	if (write) {
		traffic->written_bytes += bytes;
	} else {
		traffic->hit_bytes += hits;
		traffic->miss_bytes += bytes - hits;
	}
}

uint64_t traffic_ns(const struct traffic *traffic)
{
	return (traffic->hit_bytes + traffic->written_bytes) / HIT_BYTES_PER_NS +
	       traffic->miss_bytes / MISS_BYTES_PER_NS +
	       (traffic->miss_bytes ? MISS_LATENCY_NS : 0);
}
