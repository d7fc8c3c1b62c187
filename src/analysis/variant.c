#include "analysis/variant.h"

#include <inttypes.h>
#include <string.h>

enum {
	/* Words that differ are shown up to this number, and beyond it only if rows need them. */
	USUAL_WORDS = 3
};

struct differences {
	bool symbol; /* where its parts do not show it */
	bool mode;   /* these two are parts of a prebuilt kernel's name */
	bool hash;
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

int compare_names(const char *a, const char *b)
{
	return a == b ? 0 : a && b ? strverscmp(a, b) : ORDER_OF(!!a, !!b);
}

/* By what has columns of its own. The variant tells apart the rows that tie here. */
static int compare_settings(const struct summary_row *a, const struct summary_row *b)
{
	return FIRST_ORDER(compare_names(a->kernel->case_name, b->kernel->case_name),
			   compare_names(a->row->tensors.shapes, b->row->tensors.shapes),
			   compare_names(a->row->tensors.types, b->row->tensors.types));
}

int compare_identities(const void *left, const void *right)
{
	const struct summary_row *a = left, *b = right;
	int order = strcmp(a->label, b->label);

	if (!order)
		order = FIRST_ORDER(compare_settings(a, b), compare_symbols(a->kernel, b->kernel),
				    compare_tiling_keys(a->kernel, b->kernel));
	if (order)
		return order;
	return FIRST_ORDER(
		compare_arguments(a->row->arguments, b->row->arguments),
		ORDER_OF(a->row->listed, b->row->listed), ORDER_OF(a->row->key, b->row->key),
		compare_binaries(a->kernel, b->kernel), ORDER_OF(b->is_warm_half, a->is_warm_half));
}

static const struct operator_name *name_parts(const struct kernel *kernel)
{
	static const struct operator_name none = { "", "", "", "" };

	return kernel->prebuilt ?: &none;
}

/* Whether the parts of the names show a difference. */
static bool compare_builds(struct differences *found, const struct kernel *a,
			   const struct kernel *b)
{
	bool mode = strcmp(name_parts(a)->mode, name_parts(b)->mode) != 0;
	bool hash = strcmp(name_parts(a)->hash, name_parts(b)->hash) != 0;
	bool key = strcmp(name_parts(a)->key, name_parts(b)->key) != 0;

	found->mode |= mode;
	found->hash |= hash && !mode;
	found->tiling_key |= key;
	return mode || hash || key;
}

/* In sorted rows, the first word in which neighbours differ is all it takes to part them. */
static void compare_neighbours(struct differences *found, const struct summary_row *a,
			       const struct summary_row *b)
{
	uint32_t words = differing_words(a->row->arguments, b->row->arguments);
	bool symbol = compare_symbols(a->kernel, b->kernel);
	bool tiling_key = compare_tiling_keys(a->kernel, b->kernel);

	found->tiling_key |= tiling_key;
	found->blocks |= ROW_BLOCKS(a->row->key) != ROW_BLOCKS(b->row->key);
	if (symbol && compare_builds(found, a->kernel, b->kernel))
		return;
	found->binary |= compare_binaries(a->kernel, b->kernel) != 0;
	if (symbol) {
		found->symbol |= a->kernel->prebuilt || b->kernel->prebuilt;
		return;
	}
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
	const struct operator_name *parts = name_parts(kernel);
	uint32_t shown = words_to_show(found);

	if (found->mode && *parts->mode)
		obstack_printf(next_part(pool), "%s", parts->mode);
	if (found->hash && *parts->hash)
		obstack_printf(next_part(pool), "build=%s", parts->hash);
	if (found->tiling_key && *parts->key && !kernel->tiling_key)
		obstack_printf(next_part(pool), "key=%s", parts->key);
	else if (found->tiling_key && kernel->has_tiling_key)
		obstack_printf(next_part(pool), "key=%" PRIu64, kernel->tiling_key);
	for (uint32_t word = 0; arguments && word < arguments->word_count; word++)
		if (shown >> word & 1)
			add_word(pool, arguments, word);
	if (kernel->varied)
		obstack_printf(next_part(pool), "varied");
	else if (found->unseen_arguments)
		obstack_printf(next_part(pool), "args=%08" PRIx32, ROW_SIGNATURE(row->row->key));
	if ((found->binary || row->row->choice) && kernel->has_binary)
		obstack_printf(next_part(pool), "binary=%08" PRIx64, kernel->binary >> 32);
	return obstack_object_size(pool) ? pool_finish_text(pool) : NULL;
}

static void name_alike(struct obstack *pool, struct summary_row *rows, size_t count)
{
	struct differences found = { 0 };

	for (size_t at = 1; at < count; at++)
		compare_neighbours(&found, &rows[at - 1], &rows[at]);
	for (struct summary_row *row = rows; row < rows + count; row++) {
		if (found.symbol)
			row->label = row->kernel->name;
		row->variant = row->row->variant ?: describe(pool, row, &found);
		row->blocks_differ = found.blocks;
	}
}

static void name_namesakes(struct obstack *pool, struct summary_row *rows, size_t count)
{
	const struct kernel *plain = NULL;
	bool overloaded = false, types_differ = false;

	for (const struct summary_row *row = rows; row < rows + count; row++) {
		types_differ |=
			compare_names(row->row->tensors.types, rows->row->tensors.types) != 0;
		if (row->kernel->prebuilt)
			continue;
		overloaded |= plain && compare_symbols(plain, row->kernel);
		plain = row->kernel;
	}
	for (struct summary_row *row = rows; row < rows + count; row++) {
		row->types_differ = types_differ;
		if (overloaded && !row->kernel->prebuilt)
			row->label = row->kernel->name;
	}
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && !compare_settings(rows + first, rows + end);
		     end++)
			;
		name_alike(pool, rows + first, end - first);
	}
}

void name_variants(struct obstack *pool, struct summary_row *rows, size_t count)
{
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && !strcmp(rows[first].label, rows[end].label);
		     end++)
			;
		name_namesakes(pool, rows + first, end - first);
	}
}

const char *row_title(struct obstack *pool, const struct summary_row *row)
{
	const struct tensors *tensors = &row->row->tensors;

	obstack_printf(pool, "%s", row->label);
	if (tensors->shapes)
		obstack_printf(pool, " [%s]", tensors_shown_shapes(tensors));
	if (tensors->types && *tensors->types && row->types_differ)
		obstack_printf(pool, " %s", tensors->types);
	if (row->variant)
		obstack_printf(pool, " %s", row->variant);
	if (row->blocks_differ && !row->kernel->blocks_varied)
		obstack_printf(pool, " blocks=%" PRIu32, ROW_BLOCKS(row->row->key));
	if (row->is_warm_half)
		obstack_printf(pool, " cache=keep");
	return pool_finish_text(pool);
}
