/* Callbacks for failed tasks, and what they can ask. */
#include <stdio.h>

#include "sim/acl/layer.h"

#define NO_ANSWER UINT32_MAX

/* Each function is a module of its own. */
static int register_function(aclrtExceptionInfoCallback function, aclrtExceptionInfoCallback value)
{
	char module[64];

	if (!function)
		return ACL_ERROR_RT_PARAM_INVALID;
	snprintf(module, sizeof(module), "ASCENDCL:%p", (void *)function);
	return rtRegTaskFailCallbackByModule(module, value);
}

aclError sim_aclrtGetArgsFromExceptionInfo(const aclrtExceptionInfo *info, void **args,
					   uint32_t *size)
{
	if (!info)
		return (aclError)NO_ANSWER;
	EXPECT(args && size);
	switch (info->expandInfo.type) {
	case RT_EXCEPTION_AICORE:
		*args = info->expandInfo.u.aicoreInfo.exceptionArgs.argAddr;
		*size = info->expandInfo.u.aicoreInfo.exceptionArgs.argsize;
		return 0;
	case RT_EXCEPTION_AICPU:
		*args = info->expandInfo.u.aicpuInfo.argAddr;
		*size = info->expandInfo.u.aicpuInfo.argsize;
		return 0;
	default:
		return (aclError)NO_ANSWER;
	}
}

MODEL(aclrtSetExceptionInfoCallback, rtRegTaskFailCallbackByModule("ASCENDCL", a0))
MODEL(aclrtExceptionInfoCallbackRegister, register_function(a0, a0))
MODEL(aclrtExceptionInfoCallbackUnregister, register_function(a0, NULL))
PASS(aclrtBinarySetExceptionCallback, a0 &&a1, rtBinarySetExceptionCallback)

MODEL(aclrtGetTaskIdFromExceptionInfo, a0 ? a0->taskid : NO_ANSWER)
MODEL(aclrtGetStreamIdFromExceptionInfo, a0 ? a0->streamid : NO_ANSWER)
MODEL(aclrtGetThreadIdFromExceptionInfo, a0 ? a0->tid : NO_ANSWER)
MODEL(aclrtGetDeviceIdFromExceptionInfo, a0 ? a0->deviceid : NO_ANSWER)
MODEL(aclrtGetErrorCodeFromExceptionInfo, a0 ? a0->retcode : NO_ANSWER)
FORWARD(aclrtGetFuncHandleFromExceptionInfo, a1,
	a0 ? rtGetFuncHandleFromExceptionInfo(a0, a1) : (aclError)NO_ANSWER)
