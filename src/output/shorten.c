/* Operator names often differ only in a hash or a word in the middle, so cutting there won't do. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "output/text.h"

#define GAP ".."

enum {
	GAP_WIDTH = sizeof(GAP) - 1,
	MOST_FORKS = 6,
	LEAST_REACH = 3,
};

struct name {
	const char **slot;
	const char *whole;
	/* Looking towards the start of the sorted list [0] and towards its end [1]: */
	struct {
		size_t shared;		   /* bytes in common with the neighbour; 0 at the edge */
		const struct name *sooner; /* the nearest name that has fewer */
	} side[2];
};

/* What to keep of a name: some bytes at each end, and around each place where others fork off. */
struct outline {
	const char *text;
	size_t length;
	size_t forks[MOST_FORKS]; /* deepest first */
	size_t fork_count;
	size_t reach;
	size_t extra_head;
};

static int compare_shown(const void *left, const void *right)
{
	return strcmp(*((const struct name *)left)->slot, *((const struct name *)right)->slot);
}

static void link_neighbour(struct name *name, const struct name *neighbour, int side)
{
	size_t shared = 0;

	while (name->whole[shared] && name->whole[shared] == neighbour->whole[shared])
		shared++;
	if (name->whole[shared] == neighbour->whole[shared]) {
		name->side[side] = neighbour->side[side];
		return;
	}
	while (neighbour && neighbour->side[side].shared >= shared)
		neighbour = neighbour->side[side].sooner;
	name->side[side].shared = shared;
	name->side[side].sooner = neighbour;
}

static void find_forks(struct outline *outline, const struct name *name)
{
	const struct name *next[2] = { name, name };

	while (outline->fork_count < MOST_FORKS) {
		size_t before = next[0] ? next[0]->side[0].shared : 0;
		size_t after = next[1] ? next[1]->side[1].shared : 0;

		if (!before && !after)
			return;
		outline->forks[outline->fork_count++] = MAX_OF(before, after);
		if (before >= after)
			next[0] = next[0]->side[0].sooner;
		if (after >= before)
			next[1] = next[1]->side[1].sooner;
	}
}

static size_t character_start(const struct outline *outline, size_t at)
{
	at = MIN_OF(at, outline->length);
	while ((outline->text[at] & 0xc0) == 0x80)
		at--;
	return at;
}

/* Extends what is kept, which ends at *done, with a further part. Returns the width that adds. */
static size_t keep(const struct outline *outline, size_t *done, size_t from, size_t to,
		   struct obstack *pool)
{
	bool gap;

	from = character_start(outline, from);
	to = MAX_OF(character_start(outline, to), *done);
	gap = from > *done + GAP_WIDTH;
	if (!gap)
		from = *done;
	if (pool && gap)
		obstack_grow(pool, GAP, GAP_WIDTH);
	if (pool)
		obstack_grow(pool, outline->text + from, to - from);
	*done = to;
	return (gap ? GAP_WIDTH : 0) + text_width(outline->text + from, to - from);
}

/* Returns the width, and grows the text in the pool if there is one. */
static size_t draw(const struct outline *outline, struct obstack *pool)
{
	size_t reach = outline->reach, done = 0;
	size_t tail = outline->length - MIN_OF(reach, outline->length);
	size_t width = keep(outline, &done, 0, reach * 3 / 2 + outline->extra_head, pool);

	for (size_t at = outline->fork_count; at--;) {
		size_t fork = outline->forks[at];

		width += keep(outline, &done, MIN_OF(fork - MIN_OF(fork, reach / 2), tail),
			      fork + reach + 1, pool);
	}
	return width + keep(outline, &done, tail, outline->length, pool);
}

/* Raises one of the outline's measures as far as the width allows. */
static void widen(struct outline *outline, size_t *measure, size_t width)
{
	size_t fits = *measure, too_much = MIN_OF(outline->length, 2 * width);

	while (fits + 1 < too_much) {
		*measure = (fits + too_much) / 2;
		if (draw(outline, NULL) <= width)
			fits = *measure;
		else
			too_much = *measure;
	}
	*measure = fits;
}

static const char *shorten(struct obstack *pool, const struct name *name, size_t width)
{
	struct outline outline = { name->whole, strlen(name->whole), .reach = LEAST_REACH };

	if (text_width(outline.text, outline.length) <= width)
		return name->whole;
	find_forks(&outline, name);
	while (outline.fork_count && draw(&outline, NULL) > width)
		outline.fork_count--;
	widen(&outline, &outline.reach, width);
	widen(&outline, &outline.extra_head, width);
	draw(&outline, pool);
	return pool_finish_text(pool);
}

static void restore_lookalikes(struct name *names, size_t count)
{
	qsort(names, count, sizeof(*names), compare_shown);
	for (size_t first = 0, end; first < count; first = end) {
		bool differ = false;

		for (end = first + 1; end < count && !compare_shown(&names[first], &names[end]);
		     end++)
			differ |= strcmp(names[first].whole, names[end].whole) != 0;
		for (size_t at = first; differ && at < end; at++)
			*names[at].slot = names[at].whole;
	}
}

void shorten_apart(struct obstack *pool, const char **texts, size_t count, size_t width)
{
	struct name *names = allocate(count, sizeof(*names));

	for (size_t at = 0; at < count; at++)
		names[at] = (struct name){ .slot = &texts[at], .whole = texts[at] };
	qsort(names, count, sizeof(*names), compare_shown);
	for (size_t at = 1; at < count; at++) {
		link_neighbour(&names[at], &names[at - 1], 0);
		link_neighbour(&names[count - 1 - at], &names[count - at], 1);
	}
	for (size_t at = 0; at < count; at++)
		*names[at].slot = shorten(pool, &names[at], width);
	restore_lookalikes(names, count);
	free(names);
}
