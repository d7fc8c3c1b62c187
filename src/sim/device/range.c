#include "sim/device/range.h"

#include <search.h>
#include <stdlib.h>

struct gap {
	struct range range;
	struct gap *next; /* at a higher address, never adjacent */
};

static int compare(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

bool range_set_add(struct range_set *set, struct range *range)
{
	return tsearch(range, &set->root, compare);
}

void range_set_remove(struct range_set *set, const struct range *range)
{
	tdelete(range, &set->root, compare);
}

struct range *range_set_find(const struct range_set *set, uint64_t start, uint64_t end)
{
	struct range **node = tfind(&(struct range){ start, end }, &set->root, compare);

	return node ? *node : NULL;
}

static uint64_t take_front(struct range *range, uint64_t size)
{
	if (range->end - range->start < size)
		return NO_RANGE;
	range->start += size;
	return range->start - size;
}

static void remove_gap(struct gap **link)
{
	struct gap *gap = *link;

	*link = gap->next;
	free(gap);
}

uint64_t arena_take(struct arena *arena, uint64_t size)
{
	for (struct gap **link = &arena->gaps; *link; link = &(*link)->next) {
		uint64_t start = take_front(&(*link)->range, size);

		if (start == NO_RANGE)
			continue;
		if ((*link)->range.start == (*link)->range.end)
			remove_gap(link);
		return start;
	}
	return take_front(&arena->untouched, size);
}

void arena_give(struct arena *arena, uint64_t start, uint64_t size)
{
	struct range range = { start, start + size };
	struct gap **link = &arena->gaps, *gap;

	while (*link && (*link)->range.end < range.start)
		link = &(*link)->next;
	if (*link && (*link)->range.end == range.start) {
		range.start = (*link)->range.start;
		remove_gap(link);
	}
	if (*link && (*link)->range.start == range.end) {
		(*link)->range.start = range.start;
		return;
	}
	if (range.end == arena->untouched.start) {
		arena->untouched.start = range.start;
		return;
	}
	/* Without memory for the gap, its addresses are merely never used again. */
	gap = malloc(sizeof(*gap));
	if (gap) {
		*gap = (struct gap){ range, *link };
		*link = gap;
	}
}
