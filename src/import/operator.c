#include "import/operator.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/prebuilt.h"

enum {
	SHOWN_HASH_DIGITS = 8
};

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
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
	struct prebuilt_name parts = prebuilt_name_split(symbol);
	const char *op_end = parts.op_end, *rest, *end, *key;
	struct operator_name name = { 0 };
	size_t hash = parts.hash_length;

	if (!op_end)
		return name;
	rest = op_end + 1 + hash;
	end = strchr(rest, '\0');
	end = without_suffix(rest, without_suffix(rest, end, "_mix_aic"), "_mix_aiv");
	end = without_suffix(rest, end, "__kernel0");
	for (key = end; key > rest && isdigit((unsigned char)key[-1]);)
		key--;
	if (key == rest || key == end || key[-1] != '_')
		key = end;
	name.op = copy_between(pool, parts.op, op_end);
	name.hash = copy_between(pool, op_end + 1, op_end + 1 + (hash ? SHOWN_HASH_DIGITS : 0));
	name.key = copy_between(pool, key, end);
	end = without_suffix(rest, key, "_");
	name.mode = copy_between(pool, rest + (rest < end && *rest == '_'), end);
	return name;
}
