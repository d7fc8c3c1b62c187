#include "analysis/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/fold.h"
#include "analysis/variant.h"

/* What two rows can have in common, beside their case, operator and shapes. */
enum likeness {
	NAME = 1,
	TYPES = 2,
	SIGNATURE = 4,
	TILING = 8,
	BINARY = 16,
};

/* Each pairs what the earlier ones left. A prebuilt kernel's name changes with its tiling key. */
static const unsigned passes[] = {
	NAME | TYPES | SIGNATURE | TILING | BINARY,
	NAME | TYPES | SIGNATURE | TILING,
	NAME | TYPES | SIGNATURE,
	NAME | TYPES,
	NAME,
	TYPES | SIGNATURE,
	TYPES,
};

struct rows {
	VECTOR(const struct summary_row *) list;
};

/* Undoes how JSON spells a byte that is not UTF-8. Free the result. */
static char *with_raw_bytes(const char *name)
{
	char *raw = allocated(strdup(name)), *end = raw;

	for (; *name; name++) {
		if (!strncmp(name, "\\x", 2) && strspn(name + 2, "0123456789abcdef") >= 2 &&
		    name[2] >= '8') {
			*end++ = (char)strtoul((char[]){ name[2], name[3], '\0' }, NULL, 16);
			name += 3;
		} else {
			*end++ = *name;
		}
	}
	*end = '\0';
	return raw;
}

int compare_across(const char *a, const char *b)
{
	char *left, *right;
	int order;

	if (a == b || !a || !b || (!strchr(a, '\\') && !strchr(b, '\\')))
		return compare_names(a, b);
	left = with_raw_bytes(a);
	right = with_raw_bytes(b);
	order = compare_names(left, right);
	free(left);
	free(right);
	return order;
}

static int compare_families(const struct summary_row *a, const struct summary_row *b)
{
	int order = compare_across(a->kernel->case_name, b->kernel->case_name);

	order = order ?: compare_across(a->kernel->op, b->kernel->op);
	return order ?: ORDER_OF(a->is_warm_half, b->is_warm_half);
}

int compare_appearances(const struct summary_row *a, const struct summary_row *b)
{
	return compare_families(a, b) ?: ORDER_OF(a->order, b->order);
}

static int by_first_launch(const void *left, const void *right)
{
	const struct summary_row *a = *(void *const *)left, *b = *(void *const *)right;

	return FIRST_ORDER(compare_families(a, b), ORDER_OF(a->row->first_ns, b->row->first_ns),
			   ORDER_OF(a->place, b->place));
}

void number_appearances(struct summary *summary)
{
	VECTOR(struct summary_row *) rows = { 0 };

	foreach(row, &summary->rows)
		*VECTOR_ADD(&rows) = row;
	VECTOR_SORT(&rows, by_first_launch);
	for (size_t at = 1; at < rows.count; at++)
		if (!compare_families(rows.items[at - 1], rows.items[at]))
			rows.items[at]->order = rows.items[at - 1]->order + 1;
	free(rows.items);
}

static int compare_in_pass(const struct summary_row *a, const struct summary_row *b, unsigned pass)
{
	const struct kernel_row *left = a->row, *right = b->row;
	int order = compare_families(a, b);

	if (order)
		return order;
	return FIRST_ORDER(
		compare_names(left->tensors.shapes, right->tensors.shapes),
		ORDER_OF(a->kernel->varied, b->kernel->varied),
		pass & NAME ? compare_across(a->kernel->symbol, b->kernel->symbol) : 0,
		pass & TYPES ? compare_names(left->tensors.types, right->tensors.types) : 0,
		pass & SIGNATURE ? ORDER_OF(ROW_SIGNATURE(left->key), ROW_SIGNATURE(right->key))
				 : 0,
		pass & TILING ? ORDER_OF(a->kernel->tiling_key, b->kernel->tiling_key) : 0,
		pass & TILING ? ORDER_OF(row_blocks(a), row_blocks(b)) : 0,
		pass & BINARY ? ORDER_OF(a->kernel->binary, b->kernel->binary) : 0);
}

static int by_likeness(const void *left, const void *right, void *pass)
{
	const struct summary_row *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_in_pass(a, b, *(unsigned *)pass) ?: ORDER_OF(a->order, b->order);
}

static struct rows candidates(const struct summary *summary)
{
	struct rows rows = { 0 };

	foreach(row, &summary->rows)
		if (row->row->choice != CHOICE_REJECTED)
			*VECTOR_ADD(&rows.list) = row;
	return rows;
}

/* Rows that are alike are paired in the order of their first appearance. The others are kept. */
static void run_pass(struct rows sides[2], unsigned pass, pair_taker *take, void *context)
{
	const struct summary_row **base = sides[0].list.items, **new = sides[1].list.items;
	size_t bases = sides[0].list.count, news = sides[1].list.count;

	if (!bases || !news)
		return;
	qsort_r(base, bases, sizeof(*base), by_likeness, &pass);
	qsort_r(new, news, sizeof(*new), by_likeness, &pass);
	sides[0].list.count = sides[1].list.count = 0;
	for (size_t left = 0, right = 0; left < bases || right < news;) {
		int order = ORDER_OF(left == bases, right == news)
				    ?: compare_in_pass(base[left], new[right], pass);

		if (order < 0)
			base[sides[0].list.count++] = base[left++];
		else if (order > 0)
			new[sides[1].list.count++] = new[right++];
		else
			take(base[left++], new[right++], context);
	}
}

static int compare_kernels(const struct summary_row *a, const struct summary_row *b, unsigned pass)
{
	return FIRST_ORDER(
		compare_families(a, b), compare_across(a->kernel->symbol, b->kernel->symbol),
		pass & TILING ? ORDER_OF(a->kernel->tiling_key, b->kernel->tiling_key) : 0);
}

static int by_kernel(const void *left, const void *right, void *pass)
{
	const struct summary_row *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_kernels(a, b, *(unsigned *)pass) ?: ORDER_OF(a->order, b->order);
}

/* A varied row has no shapes unless all of its launches had the same. */
static bool is_part_of(const struct summary_row *row, const struct summary_row *varied)
{
	const char *shapes = varied->row->tensors.shapes;

	return !shapes || !compare_names(shapes, row->row->tensors.shapes);
}

/* One more argument makes a kernel varied. Its row is then paired with all that it stands for. */
static void pair_varied(struct obstack *pool, struct rows sides[2], size_t side, unsigned pass,
			pair_taker *take, void *context)
{
	const struct summary_row **own = sides[side].list.items, **other = sides[!side].list.items;
	size_t owns = sides[side].list.count, others = sides[!side].list.count, next = 0;
	struct rows parts = { 0 };

	if (!owns || !others)
		return;
	qsort_r(own, owns, sizeof(*own), by_kernel, &pass);
	qsort_r(other, others, sizeof(*other), by_kernel, &pass);
	sides[0].list.count = sides[1].list.count = 0;
	for (size_t at = 0; at < owns; at++) {
		const struct summary_row *pair[2];
		int order;

		parts.list.count = 0;
		for (; own[at]->kernel->varied && next < others &&
		       (order = compare_kernels(other[next], own[at], pass)) <= 0;
		     next++)
			if (!order && is_part_of(other[next], own[at]))
				*VECTOR_ADD(&parts.list) = other[next];
			else
				other[sides[!side].list.count++] = other[next];
		if (!parts.list.count) {
			own[sides[side].list.count++] = own[at];
			continue;
		}
		pair[side] = own[at];
		pair[!side] = fold_rows(pool, parts.list.items, parts.list.count, own[at]);
		take(pair[0], pair[1], context);
	}
	while (next < others)
		other[sides[!side].list.count++] = other[next++];
	free(parts.list.items);
}

void pair_rows(struct obstack *pool, const struct summary *base, const struct summary *new,
	       pair_taker *take, void *context)
{
	struct rows sides[] = { candidates(base), candidates(new) };

	for (size_t pass = 0; pass < ARRAY_SIZE(passes); pass++)
		run_pass(sides, passes[pass], take, context);
	for (size_t side = 0; side < 2; side++)
		pair_varied(pool, sides, side, NAME | TILING, take, context);
	for (size_t side = 0; side < 2; side++)
		pair_varied(pool, sides, side, NAME, take, context);
	foreach(row, &sides[0].list)
		take(*row, NULL, context);
	foreach(row, &sides[1].list)
		take(NULL, *row, context);
	free(sides[0].list.items);
	free(sides[1].list.items);
}
