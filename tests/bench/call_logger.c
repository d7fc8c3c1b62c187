/* Preloaded behind the shim, it logs allocations, and the timed synchronize that only the shim
 * uses. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "cann/abi.h"

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static void log_call(const char *what, size_t bytes)
{
	static FILE *file;
	const char *path = getenv("CALL_LOG");

	if (!file && path)
		file = fopen(path, "we");
	if (!file)
		abort();
	fprintf(file, "%s %zu\n", what, bytes);
	fflush(file);
}

aclError aclrtMalloc(void **memory, size_t bytes, aclrtMemMallocPolicy policy)
{
	log_call("allocate", bytes);
	return NEXT(aclrtMalloc)(memory, bytes, policy);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout)
{
	log_call("synchronize", 0);
	return NEXT(aclrtSynchronizeStreamWithTimeout)(stream, timeout);
}
