#include <stdlib.h>

#include "base/map.h"
#include "sim/rt/runtime.h"

static struct map handles = { .readers_lock = true };

bool handle_add(enum handle_kind kind, const void *object)
{
	return map_put(&handles, (uintptr_t)object, kind, (uintptr_t)object);
}

void handle_remove(enum handle_kind kind, const void *object)
{
	map_put(&handles, (uintptr_t)object, kind, 0);
}

void *handle_new(enum handle_kind kind, size_t size)
{
	void *object = calloc(1, size);

	if (object && handle_add(kind, object))
		return object;
	free(object);
	return NULL;
}

void handle_free(enum handle_kind kind, void *object)
{
	handle_remove(kind, object);
	free(object);
}

int handle_check(enum handle_kind kind, const void *handle)
{
	REQUIRE(handle);
	return map_get(&handles, (uintptr_t)handle, kind) ? 0 : ACL_ERROR_RT_INVALID_HANDLE;
}
