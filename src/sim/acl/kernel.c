/* Binaries, functions, arguments and launches. */
#include <stdlib.h>

#include "sim/acl/layer.h"

#define OPTIONS(options) ((const rtLoadBinaryConfig_t *)(options))
#define CONFIG(config) ((rtKernelLaunchCfg_t *)(config))
#define PLACEHOLDERS(array) ((rtPlaceHolderInfo_t *)(array))
#define DIM(dim) ((rtDim3){ (dim).x, (dim).y, (dim).z })

aclrtBinary sim_aclrtCreateBinary(const void *data, size_t size)
{
	rtDevBinary_t *binary = data ? malloc(sizeof(*binary)) : NULL;

	if (binary)
		*binary = (rtDevBinary_t){ .data = data, .length = size };
	return binary;
}

aclError sim_aclrtDestroyBinary(aclrtBinary binary)
{
	EXPECT(binary);
	free(binary);
	return 0;
}

aclError sim_aclrtBinaryLoad(aclrtBinary handle, aclrtBinHandle *loaded)
{
	const rtDevBinary_t *binary = handle;

	EXPECT(binary && loaded);
	return rtBinaryLoadWithoutTilingKey(binary->data, binary->length, loaded);
}

aclError sim_aclrtBinaryGetDevAddress(aclrtBinHandle binary, void **address, size_t *size)
{
	uint32_t rt_size;

	EXPECT(binary && size);
	TRY(rtsBinaryGetDevAddress(binary, address, &rt_size));
	*size = rt_size;
	return 0;
}

aclError sim_aclrtLaunchKernel(aclrtFuncHandle function, uint32_t blocks, const void *bytes,
			       size_t size, aclrtStream stream)
{
	rtArgsEx_t args = { .args = (void *)bytes,
			    .argsSize = (uint32_t)size,
			    .isNoNeedH2DCopy = 1 };

	EXPECT(function && bytes);
	return rtLaunchKernelByFuncHandleV3(function, blocks, &args, stream, NULL);
}

FORWARD(aclrtBinaryLoadFromData, a0 &&a3, rtsBinaryLoadFromData(a0, a1, OPTIONS(a2), a3))
FORWARD(aclrtBinaryLoadFromFile, a0 &&a2, rtsBinaryLoadFromFile(a0, OPTIONS(a1), a2))
PASS(aclrtBinaryUnLoad, a0, rtBinaryUnLoad)
PASS(aclrtBinaryGetFunction, a0 &&a1 &&a2, rtsFuncGetByName)
PASS(aclrtBinaryGetFunctionByEntry, a0 &&a2, rtsFuncGetByEntry)
PASS(aclrtBinaryGetGlobal, a0 &&a1 && (a2 || a3), rtBinaryGetGlobal)
PASS(aclrtGetFuncBySymbol, a0 &&a1, rtGetFuncBySymbol)
PASS(aclrtRegisterCpuFunc, a0 &&a1 &&a2 &&a3, rtsRegisterCpuFunc)
PASS(aclrtGetFunctionName, a2, rtsFuncGetName)
PASS(aclrtGetFunctionAttribute, a0 &&a2, rtFunctionGetAttribute)
PASS(aclrtFunctionGetBinary, true, rtFunctionGetBinary)
PASS(aclrtFunctionGetParamCount, a0 &&a1, rtFunctionGetParamCount)
PASS(aclrtFunctionGetParamInfo, a0 && (a2 || a3), rtFunctionGetParamInfo)

PASS(aclrtKernelArgsInit, a0 &&a1, rtsKernelArgsInit)
PASS(aclrtKernelArgsInitByUserMem, a0 &&a1 &&a2 &&a3, rtsKernelArgsInitByUserMem)
PASS(aclrtKernelArgsGetHandleMemSize, a0 &&a1, rtsKernelArgsGetHandleMemSize)
PASS(aclrtKernelArgsGetMemSize, a0 &&a2, rtsKernelArgsGetMemSize)
PASS(aclrtKernelArgsAppend, a0 &&a1 &&a2 &&a3, rtsKernelArgsAppend)
PASS(aclrtKernelArgsAppendPlaceHolder, a0 &&a1, rtsKernelArgsAppendPlaceHolder)
PASS(aclrtKernelArgsGetPlaceHolderBuffer, a0 &&a1 &&a2 &&a3, rtsKernelArgsGetPlaceHolderBuffer)
PASS(aclrtKernelArgsParaUpdate, a0 &&a1 &&a2 &&a3, rtsKernelArgsParaUpdate)
PASS(aclrtKernelArgsFinalize, a0, rtsKernelArgsFinalize)

FORWARD(aclrtLaunchKernelV2, a0 &&a2,
	rtsLaunchKernelWithDevArgs(a0, a1, a5, CONFIG(a4), a2, a3, NULL))
FORWARD(aclrtLaunchKernelWithConfig, a0 &&a1 &&a4 && !a5,
	rtsLaunchKernelWithConfig(a0, a1, a2, CONFIG(a3), a4, a5))
FORWARD(aclrtLaunchKernelWithHostArgs, a0 &&a4,
	rtsLaunchKernelWithHostArgs(a0, a1, a2, CONFIG(a3), a4, a5, PLACEHOLDERS(a6), a7))
FORWARD(aclrtLaunchKernelWithArgsArray, a0 &&a1,
	rtLaunchKernelWithArgsArray(a0, a1, a2, CONFIG(a3), a4))
FORWARD(aclrtLaunchSIMTKernelWithArgsArray, a0,
	rtLaunchSIMTKernelWithArgsArray(a0, DIM(a1), DIM(a2), a3, a4, CONFIG(a5), a6))
FORWARD(aclrtLaunchSIMTKernelWithHostArgs, a0 &&a6 &&a7,
	rtLaunchSIMTKernelWithHostArgs(a0, DIM(a1), DIM(a2), a3, a4, CONFIG(a5), a6, a7,
				       PLACEHOLDERS(a8), a9))
