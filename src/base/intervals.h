/*
 * A set of addresses, as intervals in order that neither overlap nor touch. A zeroed one is empty.
 */
#ifndef NPUINJECT_BASE_INTERVALS_H
#define NPUINJECT_BASE_INTERVALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Empty unless start < end. */
struct interval {
	uintptr_t start;
	uintptr_t end;
};

struct intervals {
	struct interval *each;
	size_t count;
};

/*
 * A set never holds more than was put in, but may hold less: what would take it past this many
 * intervals, or needs memory that there is not, is left out.
 */
enum {
	MOST_INTERVALS = 8192
};

void intervals_add(struct intervals *set, struct interval more);
void intervals_remove(struct intervals *set, struct interval less);

/* Adds what `other` has within the bounds. */
void intervals_add_within(struct intervals *set, const struct intervals *other,
			  struct interval bounds);

/* From the first address that the set has within the bounds to the last; empty if it has none. */
struct interval intervals_hull(const struct intervals *set, struct interval bounds);

uint64_t intervals_bytes(const struct intervals *set);
void intervals_release(struct intervals *set);

static inline bool interval_is_empty(struct interval interval)
{
	return interval.start >= interval.end;
}

static inline uint64_t interval_bytes(struct interval interval)
{
	return interval_is_empty(interval) ? 0 : interval.end - interval.start;
}

static inline struct interval interval_common(struct interval a, struct interval b)
{
	return (struct interval){ a.start > b.start ? a.start : b.start,
				  a.end < b.end ? a.end : b.end };
}

#endif
