#include "base/pattern.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/prebuilt.h"

enum {
	LONGEST_TEXT = 4096
};

/* Turns _ZN2ns3addEPf into ns::add. A real demangler is too much to load into the program. */
static bool function_name(const char *symbol, char name[static LONGEST_TEXT])
{
	size_t used = 0;
	bool nested;

	if (strncmp(symbol, "_Z", 2) != 0)
		return false;
	symbol += 2;
	nested = *symbol == 'N';
	symbol += nested;
	symbol += *symbol == 'L';

	while (isdigit((unsigned char)*symbol) && (nested || !used)) {
		char *part;
		size_t length = strtoul(symbol, &part, 10);

		if (length > strlen(part) || used + length + sizeof("::") > LONGEST_TEXT)
			return false;
		if (used) {
			name[used++] = ':';
			name[used++] = ':';
		}
		memcpy(name + used, part, length);
		used += length;
		symbol = part + length;
	}
	name[used] = '\0';
	return used > 0;
}

bool any_glob_matches(const char *globs, const char *text)
{
	for (const char *end; *globs; globs = end + (*end == ',')) {
		char glob[LONGEST_TEXT];
		size_t length;

		globs += strspn(globs, " ");
		for (end = globs; *end && *end != ',';)
			end += 1 + (*end == '\\' && end[1]);
		length = (size_t)(end - globs);
		if (length >= sizeof(glob))
			continue;
		memcpy(glob, globs, length);
		glob[length] = '\0';
		if (!fnmatch(glob, text, 0))
			return true;
	}
	return false;
}

static bool operator_name(const char *symbol, char name[static LONGEST_TEXT])
{
	struct prebuilt_name parts = prebuilt_name_split(symbol);
	size_t length =
		parts.op_end ? MIN_OF((size_t)(parts.op_end - parts.op), (size_t)LONGEST_TEXT - 1)
			     : 0;

	memcpy(name, parts.op, length);
	name[length] = '\0';
	return length;
}

bool pattern_matches(const char *globs, const char *symbol)
{
	char name[LONGEST_TEXT];
	const char *last_colon;

	if (!strcmp(globs, symbol) || any_glob_matches(globs, symbol))
		return true;
	if (!function_name(symbol, name) && !operator_name(symbol, name))
		return false;
	last_colon = strrchr(name, ':');
	return any_glob_matches(globs, name) ||
	       (last_colon && any_glob_matches(globs, last_colon + 1));
}
