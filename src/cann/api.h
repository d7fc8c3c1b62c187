/* A number and a name for each entry point. */
#ifndef NPUINJECT_CANN_API_H
#define NPUINJECT_CANN_API_H

enum api {
#define ENTRY(type, name, parameters, effect) API_##name,
#include "cann/entry_points.def"
	API_COUNT
};

const char *api_name(enum api api);

/* API_COUNT when the name is not in the table. */
enum api api_find(const char *name);

#endif
