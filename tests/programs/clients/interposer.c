/* Another tool's preload, which counts launches. INTERPOSER_FINDS says how it finds the runtime. */
#include <dlfcn.h>

#include "fixture.h"

static int launches;

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks,
				       aclrtStream stream, aclrtLaunchKernelCfg *config,
				       void *arguments, size_t bytes,
				       aclrtPlaceHolderInfo *placeholders, size_t count)
{
	const char *library = getenv("INTERPOSER_FINDS");
	__typeof__(aclrtLaunchKernelWithHostArgs) *real =
		dlsym(library ? dlopen(library, RTLD_LAZY) : RTLD_NEXT, __func__);

	launches += blocks == 5;
	return real(function, blocks, stream, config, arguments, bytes, placeholders, count);
}

__attribute__((destructor)) static void say_count(void)
{
	if (launches)
		fprintf(stderr, "the interposer saw %d\n", launches);
}
