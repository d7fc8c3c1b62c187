/* A preloaded library with one LTTng-UST tracepoint per call. It does not look at the arguments. */
#include <dlfcn.h>

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"

#include "base/clock.h"
#include "cann/abi.h"

static __typeof__(aclrtGetDevice) *get_device;
static __typeof__(aclrtLaunchKernelWithHostArgs) *launch;

__attribute__((constructor)) static void find_runtime(void)
{
	get_device = dlsym(RTLD_NEXT, "aclrtGetDevice");
	launch = dlsym(RTLD_NEXT, "aclrtLaunchKernelWithHostArgs");
}

aclError aclrtGetDevice(int32_t *device)
{
	uint64_t start = clock_ticks();
	aclError result = get_device(device);

	lttng_ust_tracepoint(peer, call, start);
	return result;
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks,
				       aclrtStream stream, aclrtLaunchKernelCfg *config,
				       void *arguments, size_t bytes,
				       aclrtPlaceHolderInfo *placeholders, size_t count)
{
	uint64_t start = clock_ticks();
	aclError result =
		launch(function, blocks, stream, config, arguments, bytes, placeholders, count);

	lttng_ust_tracepoint(peer, launch, start, (uintptr_t)function, (uintptr_t)stream, blocks);
	return result;
}
