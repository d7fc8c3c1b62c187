#include "base/prebuilt.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* 0 when the word at `text` is no hash. */
static size_t hash_length(const char *text)
{
	size_t length = strspn(text, "0123456789abcdef");

	return (length == 32 || length == 64) && (!text[length] || text[length] == '_') ? length
											: 0;
}

static bool is_format(const char *text)
{
	return !strncmp(text, "ND_", 3) || !strncmp(text, "NZ_", 3);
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

struct prebuilt_name prebuilt_name_split(const char *symbol)
{
	static const char per_shape[] = "te_";
	struct prebuilt_name name = { .op = symbol, .op_end = find_operator_end(symbol) };

	if (!name.op_end)
		return name;
	name.hash_length = hash_length(name.op_end + 1);
	if (!strncmp(symbol, per_shape, strlen(per_shape)) &&
	    name.op_end > symbol + strlen(per_shape))
		name.op += strlen(per_shape);
	return name;
}
