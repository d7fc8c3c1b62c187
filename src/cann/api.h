/* A number and a name for each entry point. */
#ifndef NPUINJECT_CANN_API_H
#define NPUINJECT_CANN_API_H

#define MSTX_APIS(X)              \
	X(mstxMarkA)              \
	X(mstxRangeStartA)        \
	X(mstxRangeEnd)           \
	X(mstxDomainCreateA)      \
	X(mstxDomainDestroy)      \
	X(mstxDomainMarkA)        \
	X(mstxDomainRangeStartA)  \
	X(mstxDomainRangeEnd)     \
	X(mstxMemHeapRegister)    \
	X(mstxMemHeapUnregister)  \
	X(mstxMemRegionsRegister) \
	X(mstxMemRegionsUnregister)

enum api {
#define ENTRY(type, name, parameters, effect) API_##name,
#include "cann/entry_points.def"
	API_COUNT,
	/* mstx's functions are recorded too, though they are called through a table and not
	 * exported. */
	API_LAST_EXPORTED = API_COUNT - 1,
#define X(name) API_##name,
	MSTX_APIS(X)
#undef X
	API_NAME_COUNT
};

const char *api_name(enum api api);

/* API_COUNT when the name is not in the table. */
enum api api_find(const char *name);

#endif
