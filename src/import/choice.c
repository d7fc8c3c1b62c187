/*
 * A tuner tries its candidates on one problem, then launches the best; and may go on to the next
 * problem. So there is a contest for each problem, and the work is in telling problems apart.
 */
#include "import/choice.h"

#include <stdlib.h>

enum {
	/* A tuner may warm all up and then time all. Who comes back more often is in real use. */
	MOST_RETURNS_OF_A_LOSER = 1,
	MOST_CANDIDATES = 4096, /* in one contest by turns */
};

struct candidate {
	const struct kernel *kernel;
	struct kernel_row *row;
	size_t last_repetition;
	size_t wins;
};

static int compare_problems(const struct candidate *a, const struct candidate *b)
{
	const struct tensors *left = &a->row->tensors, *right = &b->row->tensors;

	return FIRST_ORDER(
		ORDER_OF((uintptr_t)a->kernel->namesakes, (uintptr_t)b->kernel->namesakes),
		ORDER_OF((uintptr_t)left->shapes, (uintptr_t)right->shapes),
		ORDER_OF((uintptr_t)left->types, (uintptr_t)right->types));
}

static int compare_signatures(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return FIRST_ORDER(compare_problems(a, b),
			   ORDER_OF(ROW_SIGNATURE(a->row->key), ROW_SIGNATURE(b->row->key)));
}

static int compare_first_launches(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF(a->row->first_ns, b->row->first_ns),
			   ORDER_OF(a->kernel->binary, b->kernel->binary));
}

static bool has_binary(const struct candidate *list, size_t count, uint64_t binary)
{
	for (size_t at = 0; at < count; at++)
		if (list[at].kernel->binary == binary)
			return true;
	return false;
}

static bool has_varied(const struct candidate *list, size_t count)
{
	for (size_t at = 0; at < count; at++)
		if (list[at].kernel->varied)
			return true;
	return false;
}

static struct standing standing_after(const struct candidate *candidate, size_t repetition)
{
	const struct kernel_row *row = candidate->row;

	if (repetition == candidate->last_repetition)
		return (struct standing){ row->launches - row->failed, row->last_ns };
	return repetition < row->standings.count ? row->standings.items[repetition]
						 : (struct standing){ 0 };
}

/* Gives a win to the one that this repetition launched last, and returns its launches in it. */
static uint64_t award_repetition(struct candidate *list, size_t count, size_t repetition)
{
	struct candidate *winner = NULL;
	struct standing best = { 0 };

	for (struct candidate *candidate = list; candidate < list + count; candidate++) {
		struct standing own = standing_after(candidate, repetition);

		if (repetition)
			own.launches -= standing_after(candidate, repetition - 1).launches;
		if (own.launches && (!winner || own.last_ns > best.last_ns)) {
			winner = candidate;
			best = own;
		}
	}
	if (winner)
		winner->wins++;
	return best.launches;
}

/*
 * Between near ties a tuner chooses anew in each repetition. The commonest choice stands for all.
 */
static void hold_contest(struct candidate *list, size_t count, uint32_t most_returns)
{
	const struct candidate *end = list + count, *winner = list, *latest = list;
	uint64_t launches = 0;
	bool has_rival = false;

	for (struct candidate *candidate = list; candidate < end; candidate++) {
		has_rival |= candidate->kernel->binary != list->kernel->binary;
		candidate->wins = 0;
		if (candidate->row->last_ns > latest->row->last_ns)
			latest = candidate;
	}
	if (!has_rival)
		return;
	for (const struct candidate *candidate = list; candidate < end; candidate++)
		if (candidate != latest && candidate->row->returns > most_returns)
			return;
	for (size_t repetition = 0; repetition <= list->last_repetition; repetition++)
		launches += award_repetition(list, count, repetition);
	for (const struct candidate *candidate = list; candidate < end; candidate++)
		if (FIRST_ORDER(ORDER_OF(candidate->wins, winner->wins),
				ORDER_OF(candidate->row->last_ns, winner->row->last_ns)) > 0)
			winner = candidate;
	for (const struct candidate *candidate = list; candidate < end; candidate++)
		candidate->row->choice = candidate == winner ? CHOICE_CHOSEN : CHOICE_REJECTED;
	winner->row->chosen_launches = launches;
}

/*
 * Candidates that take their tile or grid as an argument share no signature. In the order of first
 * launches, the next problem begins where a binary comes up again.
 */
static void hold_contests_in_turn(struct candidate *list, size_t count)
{
	bool some_varied = has_varied(list, count);

	sort_items(list, count, sizeof(*list), compare_first_launches);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1;
		     end < count && end - first < MOST_CANDIDATES &&
		     !has_binary(list + first, end - first, list[end].kernel->binary);
		     end++)
			;
		/*
		 * A varied row has one place in the order, and may have won the other rounds too.
		 */
		if (!some_varied || has_varied(list + first, end - first))
			hold_contest(list + first, end - first, MOST_RETURNS_OF_A_LOSER);
	}
}

static bool has_competed(const struct candidate *candidate)
{
	foreach(row, &candidate->kernel->rows)
		if (row->choice != CHOICE_NO_RIVAL &&
		    !compare_problems(candidate, &(struct candidate){ .kernel = candidate->kernel,
								      .row = row }))
			return true;
	return false;
}

/* Takes namesakes with the same tensors, by signature. */
static void hold_contests(struct candidate *list, size_t count)
{
	size_t left = 0, comparable = has_varied(list, count) ? 0 : count;

	for (size_t first = 0, end; first < comparable; first = end) {
		for (end = first + 1; end < count && !compare_signatures(list + first, list + end);
		     end++)
			;
		if (ROW_SIGNATURE(list[first].row->key))
			hold_contest(list + first, end - first, UINT32_MAX);
	}
	/* A candidate's other rows are the program using it, and no further contest. */
	for (size_t at = 0; at < count; at++)
		if (!has_competed(&list[at]))
			list[left++] = list[at];
	hold_contests_in_turn(list, left);
}

void mark_choices(struct kernel_set *set)
{
	VECTOR(struct candidate) all = { 0 };

	foreach(kernel, &set->list)
		if ((*kernel)->namesakes->rivals && (*kernel)->has_binary)
			foreach(row, &(*kernel)->rows)
				if (row->launches > row->failed)
					*VECTOR_ADD(&all) =
						(struct candidate){ *kernel, row,
								    set->ended_repetitions, 0 };
	VECTOR_SORT(&all, compare_signatures);
	for (size_t first = 0, end; first < all.count; first = end) {
		for (end = first + 1;
		     end < all.count && !compare_problems(all.items + first, all.items + end);
		     end++)
			;
		hold_contests(all.items + first, end - first);
	}
	free(all.items);
}

/* Rivals share a signature, or else come from as many binaries as there are rows. */
static size_t count_rivals(const struct candidate *list, size_t count)
{
	size_t same = 1, distinct = 1;

	while (same < count && !compare_signatures(list, list + same))
		same++;
	while (distinct < MIN_OF(count, (size_t)MOST_CANDIDATES) &&
	       !compare_problems(list, list + distinct) &&
	       !has_binary(list, distinct, list[distinct].kernel->binary))
		distinct++;
	if (same > 1 || (distinct < count && !compare_problems(list, list + distinct)))
		return same;
	return distinct;
}

void reconcile_choices(struct kernel_set *set)
{
	VECTOR(struct candidate) all = { 0 };

	foreach(kernel, &set->list)
		foreach(row, &(*kernel)->rows)
			if (row->choice == CHOICE_CHOSEN && row->once_rejected)
				*VECTOR_ADD(&all) =
					(struct candidate){ .kernel = *kernel, .row = row };
	VECTOR_SORT(&all, compare_signatures);
	for (size_t first = 0, end; first < all.count; first = end) {
		struct kernel_row *winner = all.items[first].row;
		uint64_t launches = 0;

		end = first + count_rivals(all.items + first, all.count - first);
		for (size_t at = first; at < end; at++)
			if (all.items[at].row->chosen_launches > winner->chosen_launches)
				winner = all.items[at].row;
		for (size_t at = first; at < end; at++) {
			launches += all.items[at].row->chosen_launches;
			all.items[at].row->chosen_launches = 0;
			all.items[at].row->choice = CHOICE_REJECTED;
		}
		winner->choice = CHOICE_CHOSEN;
		winner->chosen_launches = launches;
	}
	free(all.items);
}
