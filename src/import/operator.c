/*
 * OP_<32 hex digits>[_MODE][_KEY] comes with the toolkit, and te_OP_<64 hex
 * digits>[_KEY][__kernel0] is compiled for one shape. Some operators spell out their formats
 * instead of hashing them: OP_ND_ND_FP16_FP16_false_false_all_KEY.
 */
#include "import/operator.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
	SHOWN_HASH_DIGITS = 8
};

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* 0 when the word at `text` is no hash. */
static size_t hash_length(const char *text)
{
	size_t length = strspn(text, "0123456789abcdef");

	return (length == 32 || length == 64) && (!text[length] || text[length] == '_') ? length
											: 0;
}

static bool is_format(const char *text)
{
	return starts_with(text, "ND_") || starts_with(text, "NZ_");
}

/* The underscore that ends the operator, or NULL. */
static const char *find_operator_end(const char *symbol)
{
	const char *first = strchr(symbol, '_');

	if (first == symbol)
		return NULL;
	for (const char *at = first; at; at = strchr(at + 1, '_'))
		if (hash_length(at + 1))
			return at;
	return first && isupper((unsigned char)*symbol) && is_format(first + 1) &&
			       is_format(first + 4)
		       ? first
		       : NULL;
}

static const char *without_suffix(const char *start, const char *end, const char *suffix)
{
	size_t length = strlen(suffix);

	return (size_t)(end - start) >= length && starts_with(end - length, suffix) ? end - length
										    : end;
}

static const char *copy_between(struct obstack *pool, const char *start, const char *end)
{
	return pool_format(pool, "%.*s", (int)(end - start), start);
}

struct operator_name operator_name_parse(struct obstack *pool, const char *symbol)
{
	const char *op_end = find_operator_end(symbol), *rest, *end, *key;
	struct operator_name name = { 0 };
	size_t hash;

	if (!op_end)
		return name;
	hash = hash_length(op_end + 1);
	if (starts_with(symbol, "te_") && op_end > symbol + strlen("te_"))
		symbol += strlen("te_");
	rest = op_end + 1 + hash;
	end = strchr(rest, '\0');
	end = without_suffix(rest, without_suffix(rest, end, "_mix_aic"), "_mix_aiv");
	end = without_suffix(rest, end, "__kernel0");
	for (key = end; key > rest && isdigit((unsigned char)key[-1]);)
		key--;
	if (key == rest || key == end || key[-1] != '_')
		key = end;
	name.op = copy_between(pool, symbol, op_end);
	name.hash = copy_between(pool, op_end + 1, op_end + 1 + (hash ? SHOWN_HASH_DIGITS : 0));
	name.key = copy_between(pool, key, end);
	end = without_suffix(rest, key, "_");
	name.mode = copy_between(pool, rest + (rest < end && *rest == '_'), end);
	return name;
}
