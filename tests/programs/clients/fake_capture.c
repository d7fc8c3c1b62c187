/*
 * Preloaded behind the shim, it accepts the calls that open and close a capture or a task update,
 * and logs a line for anything else that is asked of the device meanwhile. The simulator has no
 * graphs.
 */
#include <dlfcn.h>

#include "fixture.h"

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static bool open_now;

#define SWITCH(name, to, ...)       \
	aclError name(__VA_ARGS__)  \
	{                           \
		open_now = to;      \
		return ACL_SUCCESS; \
	}

SWITCH(aclmdlRICaptureBegin, true, aclrtStream stream, aclmdlRICaptureMode mode)
SWITCH(aclmdlRICaptureEnd, false, aclrtStream stream, aclmdlRI *model)
SWITCH(aclmdlRICaptureTaskUpdateBegin, true, aclrtStream stream, aclrtTaskGrp group)
SWITCH(aclmdlRICaptureTaskUpdateEnd, false, aclrtStream stream)
/* NOLINTEND(misc-unused-parameters) */

#define WATCH(name, parameters, arguments)                                     \
	aclError name parameters                                               \
	{                                                                      \
		if (open_now)                                                  \
			puts(#name);                                           \
		return ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))arguments; \
	}

WATCH(aclrtRecordEvent, (aclrtEvent event, aclrtStream stream), (event, stream))
WATCH(aclrtWaitAndResetNotify, (aclrtNotify notify, aclrtStream stream, uint32_t seconds),
      (notify, stream, seconds))
WATCH(aclrtCreateStream, (aclrtStream * stream), (stream))
WATCH(aclrtSynchronizeStreamWithTimeout, (aclrtStream stream, int32_t ms), (stream, ms))
