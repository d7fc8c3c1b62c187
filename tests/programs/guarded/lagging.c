/* Stands behind the shim as a device does whose queue moves on only after a copy's bytes arrive. */
#include <dlfcn.h>

#include "fixture.h"

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static int queries_to_go;

aclError aclrtMemcpyAsync(void *to, size_t room, const void *from, size_t bytes,
			  aclrtMemcpyKind kind, aclrtStream stream)
{
	queries_to_go = 2;
	return NEXT(aclrtMemcpyAsync)(to, room, from, bytes, kind, stream);
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
	queries_to_go = 0;
	return NEXT(aclrtSynchronizeStream)(stream);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status)
{
	if (!queries_to_go)
		return NEXT(aclrtStreamQuery)(stream, status);
	queries_to_go--;
	*status = ACL_STREAM_STATUS_NOT_READY;
	return 0;
}
