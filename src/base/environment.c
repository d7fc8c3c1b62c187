#include "base/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The index of the variable, or of the NULL that ends the list. */
static size_t position(const char *name)
{
	size_t length = strlen(name), at = 0;

	for (; environ && environ[at]; at++)
		if (!strncmp(environ[at], name, length) && environ[at][length] == '=')
			break;
	return at;
}

const char *environment_get(const char *name)
{
	const char *entry = environ ? environ[position(name)] : NULL;
	const char *value = entry ? entry + strlen(name) + 1 : "";

	return *value ? value : NULL;
}

bool environment_set(const char *name, const char *value)
{
	static char **ours;
	size_t at = position(name);
	char *entry, **list;

	if (asprintf(&entry, "%s=%s", name, value) < 0)
		return false;
	if (environ && environ[at]) {
		environ[at] = entry;
		return true;
	}
	list = calloc(at + 2, sizeof(*list));
	if (!list) {
		free(entry);
		return false;
	}
	if (environ)
		memcpy(list, environ, at * sizeof(*list));
	list[at] = entry;
	environ = list;
	free(ours);
	ours = list;
	return true;
}

int32_t environment_number(const char *variable, int32_t otherwise)
{
	const char *text = environment_get(variable);
	char *rest;
	long number = text ? strtol(text, &rest, 10) : -1;

	return number >= 0 && number <= INT32_MAX && !*rest ? (int32_t)number : otherwise;
}
