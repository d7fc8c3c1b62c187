#include "analysis/variant.h"

#include <inttypes.h>
#include <string.h>

enum {
	/* Words that differ are shown up to this number, and beyond it only if rows need them. */
	USUAL_WORDS = 3
};

struct differences {
	bool symbol;
	bool tiling_key;
	bool binary;
	bool blocks;
	bool unseen_arguments; /* signatures differ where the kept words do not show it */
	uint32_t words;
	uint32_t needed_words;
};

_Static_assert(TRACE_SHOWN_ARGUMENT_WORDS <= 32, "a set of words is 32 bits");

static bool is_address(const struct trace_signature *arguments, uint32_t word)
{
	return arguments->address_words >> word & 1;
}

static int compare_words(const struct trace_signature *a, const struct trace_signature *b,
			 uint32_t word)
{
	if (word >= a->word_count || word >= b->word_count)
		return ORDER_OF(word < a->word_count, word < b->word_count);
	return FIRST_ORDER(ORDER_OF(is_address(a, word), is_address(b, word)),
			   ORDER_OF(a->words[word], b->words[word]));
}

static uint32_t differing_words(const struct trace_signature *a, const struct trace_signature *b)
{
	uint32_t words = 0;

	for (uint32_t word = 0; a && b && word < MAX_OF(a->word_count, b->word_count); word++)
		words |= (uint32_t)(compare_words(a, b, word) != 0) << word;
	return words;
}

static int compare_arguments(const struct trace_signature *a, const struct trace_signature *b)
{
	uint32_t words = differing_words(a, b);

	return words ? compare_words(a, b, (uint32_t)__builtin_ctz(words)) : ORDER_OF(!a, !b);
}

static int compare_tiling_keys(const struct kernel *a, const struct kernel *b)
{
	return FIRST_ORDER(ORDER_OF(a->has_tiling_key, b->has_tiling_key),
			   ORDER_OF(a->tiling_key, b->tiling_key));
}

static int compare_binaries(const struct kernel *a, const struct kernel *b)
{
	return FIRST_ORDER(ORDER_OF(a->has_binary, b->has_binary), ORDER_OF(a->binary, b->binary));
}

static int compare_symbols(const struct kernel *a, const struct kernel *b)
{
	return strcmp(a->symbol ? a->symbol : "", b->symbol ? b->symbol : "");
}

int compare_identities(const void *left, const void *right)
{
	const struct summary_row *a = left, *b = right;
	int order = strcmp(a->label, b->label);

	if (!order)
		order = FIRST_ORDER(compare_symbols(a->kernel, b->kernel),
				    compare_tiling_keys(a->kernel, b->kernel));
	if (order)
		return order;
	return FIRST_ORDER(compare_arguments(a->row->arguments, b->row->arguments),
			   ORDER_OF(a->row->key, b->row->key),
			   compare_binaries(a->kernel, b->kernel));
}

/* In sorted rows, the first word in which neighbours differ is all it takes to part them. */
static void compare_neighbours(struct differences *found, const struct summary_row *a,
			       const struct summary_row *b)
{
	uint32_t words = differing_words(a->row->arguments, b->row->arguments);
	bool symbol = compare_symbols(a->kernel, b->kernel);
	bool tiling_key = compare_tiling_keys(a->kernel, b->kernel);

	found->symbol |= symbol;
	found->tiling_key |= tiling_key;
	found->binary |= compare_binaries(a->kernel, b->kernel) != 0;
	found->blocks |= ROW_BLOCKS(a->row->key) != ROW_BLOCKS(b->row->key);
	if (symbol)
		return;
	found->words |= words;
	if (tiling_key || a->kernel->varied || b->kernel->varied)
		return;
	found->needed_words |= words & -words;
	found->unseen_arguments |=
		!words && ROW_SIGNATURE(a->row->key) != ROW_SIGNATURE(b->row->key);
}

static uint32_t words_to_show(const struct differences *found)
{
	uint32_t shown = found->needed_words;

	while (__builtin_popcount(shown) < USUAL_WORDS && shown != found->words) {
		uint32_t rest = found->words & ~shown;

		shown |= rest & -rest;
	}
	return shown;
}

static struct obstack *next_part(struct obstack *pool)
{
	if (obstack_object_size(pool))
		obstack_1grow(pool, ' ');
	return pool;
}

/* Types are not known. Two small halves are most likely two 32-bit numbers, as in tiling data. */
static void add_word(struct obstack *pool, const struct trace_signature *arguments, uint32_t word)
{
	uint64_t value = arguments->words[word];
	uint32_t low = (uint32_t)value, high = (uint32_t)(value >> 32);

	obstack_printf(next_part(pool), "arg%" PRIu32 "=", word);
	if (is_address(arguments, word))
		obstack_printf(pool, "address");
	else if (!high || high == UINT32_MAX)
		obstack_printf(pool, "%" PRId64, (int64_t)value);
	else if ((low | high) < 1 << 24)
		obstack_printf(pool, "%" PRIu32 ":%" PRIu32, low, high);
	else
		obstack_printf(pool, "0x%" PRIx64, value);
}

static const char *describe(struct obstack *pool, const struct summary_row *row,
			    const struct differences *found)
{
	const struct trace_signature *arguments = row->row->arguments;
	const struct kernel *kernel = row->kernel;
	uint32_t shown = words_to_show(found);

	if (found->tiling_key && kernel->has_tiling_key)
		obstack_printf(next_part(pool), "key=%" PRIu64, kernel->tiling_key);
	for (uint32_t word = 0; arguments && word < arguments->word_count; word++)
		if (shown >> word & 1)
			add_word(pool, arguments, word);
	if (kernel->varied)
		obstack_printf(next_part(pool), "varied");
	else if (found->unseen_arguments)
		obstack_printf(next_part(pool), "args=%08" PRIx32, ROW_SIGNATURE(row->row->key));
	if (found->binary && kernel->has_binary)
		obstack_printf(next_part(pool), "binary=%08" PRIx64, kernel->binary >> 32);
	return obstack_object_size(pool) ? pool_finish_text(pool) : NULL;
}

void name_variants(struct obstack *pool, struct summary_row *rows, size_t count)
{
	for (size_t first = 0, end; first < count; first = end) {
		const char *name = rows[first].label;
		struct differences found = { 0 };

		for (end = first + 1; end < count && !strcmp(name, rows[end].label); end++)
			compare_neighbours(&found, &rows[end - 1], &rows[end]);
		for (struct summary_row *row = rows + first; row < rows + end; row++) {
			row->label = found.symbol ? row->kernel->name : name;
			row->variant = describe(pool, row, &found);
			row->blocks_differ = found.blocks;
		}
	}
}
