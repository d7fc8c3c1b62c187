/* Preloaded behind the shim, it counts every runtime call, the shim's own included. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../hooks/parameters.h"
#include "cann/abi.h"

static struct counter {
	const char *name;
	unsigned long calls;
	struct counter *next;
} * counters;

/* The ACL layer may reach the other through us. The programs that it is for have one thread. */
static __thread unsigned depth;

static void count(struct counter *counter)
{
	if (depth++ || counter->calls++)
		return;
	counter->next = counters;
	counters = counter;
}

#define PROCEDURE(name, types)
#define ENTRY(type, name, types, effect)                                              \
	type name PARAMETERS types                                                    \
	{                                                                             \
		static struct counter counter = { #name, 0, NULL };                   \
		type value;                                                           \
                                                                                      \
		count(&counter);                                                      \
		value = ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))ARGUMENTS types; \
		depth--;                                                              \
		return value;                                                         \
	}
#include "cann/entry_points.def"

__attribute__((destructor)) static void write_counts(void)
{
	const char *path = getenv("CALL_COUNTS");
	FILE *file = path ? fopen(path, "we") : NULL;

	if (!file)
		abort();
	for (const struct counter *counter = counters; counter; counter = counter->next)
		fprintf(file, "%s %lu\n", counter->name, counter->calls);
	fclose(file);
}
