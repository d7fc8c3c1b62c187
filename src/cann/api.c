#include "cann/api.h"

#include <string.h>

#include "cann/loader.h"

static const char *const names[API_NAME_COUNT] = {
#define ENTRY(type, name, parameters, effect) #name,
#include "cann/entry_points.def"
#define X(name) #name,
	MSTX_APIS(X)
#undef X
};

const char *api_name(enum api api)
{
	return names[api];
}

UNSANITIZED enum api api_find(const char *name)
{
	enum api api = 0;

	/* Every dlsym of the process comes here, so turn most names away at once. */
	if (!name[0] || !strchr(name[1] == 't' ? "r" : name[1] == 'c' ? "aAH" : "", name[0]))
		return API_COUNT;
	while (api < API_COUNT && strcmp(names[api], name) != 0)
		api++;
	return api;
}
