#include "base/intervals.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

enum {
	GROWTH = 32
};

/* The index of the first that ends at or after the address. */
static size_t first_reaching(const struct intervals *set, uintptr_t address)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (set->each[middle].end < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Those from `first` up to `last` that overlap or touch the bounds. */
struct run {
	size_t first;
	size_t last;
};

static struct run run_near(const struct intervals *set, struct interval bounds)
{
	struct run run = { first_reaching(set, bounds.start), first_reaching(set, bounds.end) };

	run.last += run.last < set->count && set->each[run.last].start <= bounds.end;
	return run;
}

/* Never adds more than one. */
static bool replace(struct intervals *set, struct run run, const struct interval *with,
		    size_t count)
{
	size_t total = set->count - (run.last - run.first) + count;

	if (!set->each || total > ROUND_UP(set->count, GROWTH)) {
		struct interval *each =
			total > MOST_INTERVALS
				? NULL
				: realloc(set->each, (set->count + GROWTH) * sizeof(*each));

		if (!each)
			return false;
		set->each = each;
	}
	memmove(set->each + run.first + count, set->each + run.last,
		(set->count - run.last) * sizeof(*with));
	memcpy(set->each + run.first, with, count * sizeof(*with));
	set->count = total;
	return true;
}

void intervals_add(struct intervals *set, struct interval more)
{
	struct run run = run_near(set, more);

	if (interval_is_empty(more))
		return;
	if (run.first < run.last) {
		more.start = MIN_OF(more.start, set->each[run.first].start);
		more.end = MAX_OF(more.end, set->each[run.last - 1].end);
	}
	replace(set, run, &more, 1);
}

void intervals_remove(struct intervals *set, struct interval less)
{
	struct run run = run_near(set, less);
	struct interval kept[2];
	size_t count = 0;

	if (interval_is_empty(less) || run.first >= run.last)
		return;
	kept[count] = (struct interval){ set->each[run.first].start, less.start };
	count += !interval_is_empty(kept[count]);
	kept[count] = (struct interval){ less.end, set->each[run.last - 1].end };
	count += !interval_is_empty(kept[count]);
	if (!replace(set, run, kept, count))
		replace(set, run, kept, 1);
}

void intervals_add_within(struct intervals *set, const struct intervals *other,
			  struct interval bounds)
{
	struct run run = run_near(other, bounds);

	for (size_t at = run.first; at < run.last; at++)
		intervals_add(set, interval_common(other->each[at], bounds));
}

struct interval intervals_hull(const struct intervals *set, struct interval bounds)
{
	struct run run = run_near(set, bounds);

	run.first += run.first < run.last && set->each[run.first].end == bounds.start;
	run.last -= run.first < run.last && set->each[run.last - 1].start == bounds.end;
	if (run.first >= run.last)
		return (struct interval){ 0 };
	return interval_common(
		(struct interval){ set->each[run.first].start, set->each[run.last - 1].end },
		bounds);
}

uint64_t intervals_bytes(const struct intervals *set)
{
	uint64_t bytes = 0;

	for (size_t at = 0; at < set->count; at++)
		bytes += interval_bytes(set->each[at]);
	return bytes;
}

void intervals_release(struct intervals *set)
{
	free(set->each);
	*set = (struct intervals){ 0 };
}
