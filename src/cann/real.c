#include "cann/real.h"

#include <errno.h>
#include <string.h>

#include "cann/loader.h"

void *_Atomic real_functions[API_COUNT];

/* The loader's generation at the last failed search: only a new library can change the answer. */
static _Atomic uint64_t missing_since[API_COUNT];

static bool named_like_the_runtime(const char *path)
{
	static const char *const prefixes[] = { "libacl_rt", "libascendcl", "libhccl",
						"libhcomm",  "libnnopbase", "libruntime" };
	const char *name = basename(path);

	for (size_t at = 0; at < ARRAY_SIZE(prefixes); at++)
		if (!strncmp(name, prefixes[at], strlen(prefixes[at])))
			return true;
	return false;
}

/*
 * RTLD_NEXT cannot see a runtime that was opened RTLD_LOCAL. Opening a library, even one that is
 * loaded, can run its constructors early, so the others are tried only when none has a known name.
 */
static void *search_loaded_objects(const char *name, bool any_name, bool *runtime_seen)
{
	struct loaded_object object;

	for (unsigned position = 0; loader_object_at(position, &object); position++) {
		void *symbol;

		if (!any_name && !named_like_the_runtime(object.path))
			continue;
		*runtime_seen = true;
		symbol = loader_symbol_in(&object, name);
		if (symbol && loader_is_after_us(symbol))
			return symbol;
	}
	return NULL;
}

void *real_symbol(const char *name)
{
	int saved_errno = errno;
	void *symbol = loader_dlsym()(RTLD_NEXT, name);
	bool runtime_seen = false;

	if (!symbol)
		symbol = search_loaded_objects(name, false, &runtime_seen);
	if (!symbol && !runtime_seen)
		symbol = search_loaded_objects(name, true, &runtime_seen);
	if (symbol)
		loader_pin(symbol);
	dlerror();
	errno = saved_errno;
	return symbol;
}

void *real_resolve(enum api api)
{
	uint64_t generation = loader_generation();
	void *function;

	if (missing_since[api] == generation)
		return NULL;
	function = real_symbol(api_name(api));
	if (function)
		real_functions[api] = function;
	else
		missing_since[api] = generation;
	return function;
}
