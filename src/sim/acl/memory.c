#include <string.h>

#include "sim/acl/layer.h"
#include "sim/policy.h"

enum {
	ALIGNMENT = 32,
	APPLICATION_MODULE = 33,
	CMO_FIRST_RT_CODE = 6,
	RT_TYPE_FLOAT = 0,
	RT_TYPE_INT32 = 5,
	BAD_KIND = -1,
};

/* Every chip adds 32 bytes, but for the 950 and the 350. */
static size_t padding(aclrtMemMallocPolicy policy)
{
	if (policy == ACL_MEM_MALLOC_HUGE1G_ONLY || policy == ACL_MEM_MALLOC_HUGE1G_ONLY_P2P)
		return 0;
	return soc_is("Ascend950") || soc_is("Ascend350") ? 0 : ALIGNMENT;
}

static int allocate(__typeof__(rtMalloc) *rt_malloc, void **pointer, size_t size,
		    aclrtMemMallocPolicy policy, bool padded)
{
	size_t extra = padded ? padding(policy) : 0;

	EXPECT(pointer && size && size < SIZE_MAX - ALIGNMENT - extra);
	return rt_malloc(pointer, ROUND_UP(size, ALIGNMENT) + extra, memory_type_for(policy),
			 APPLICATION_MODULE);
}

static int rt_kind(aclrtMemcpyKind kind)
{
	if (kind == ACL_MEMCPY_DEFAULT)
		return RT_MEMCPY_DEFAULT;
	if (kind == ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE)
		return RT_MEMCPY_HOST_TO_DEVICE_EX;
	return kind <= ACL_MEMCPY_DEVICE_TO_DEVICE ? (int)kind : BAD_KIND;
}

static int rt_type(aclDataType type)
{
	if (type == ACL_FLOAT)
		return RT_TYPE_FLOAT;
	return type == ACL_INT32 ? RT_TYPE_INT32 : BAD_KIND;
}

static int check_batch(void **to, const size_t *room, void **from, const size_t *sizes,
		       size_t count, const aclrtMemcpyBatchAttr *attributes, const size_t *indexes)
{
	EXPECT(to && room && from && sizes && count && attributes && indexes);
	for (size_t at = 0; at < count; at++)
		EXPECT(sizes[at] <= room[at]);
	return 0;
}

/* Between a part of a device variable and the host, in the given direction. */
static int copy_variable(const void *symbol, size_t offset, const void *host, size_t bytes,
			 aclrtMemcpyKind kind, aclrtMemcpyKind direction, const aclrtStream *stream)
{
	void *to = (void *)host, *from = to, *address;
	size_t size;

	EXPECT(symbol && host && (kind == direction || kind == ACL_MEMCPY_DEFAULT));
	TRY(rtSymbolLookup(symbol, &address, &size));
	EXPECT(offset <= size && bytes <= size - offset);
	*(direction == ACL_MEMCPY_HOST_TO_DEVICE ? &to : &from) = (char *)address + offset;
	return stream ? rtMemcpyAsync(to, bytes, from, bytes, rt_kind(direction), *stream)
		      : rtMemcpy(to, bytes, from, bytes, rt_kind(direction));
}

static rtDrvMemProp_t *rt_properties(const aclrtPhysicalMemProp *properties, rtDrvMemProp_t *result)
{
	*result = (rtDrvMemProp_t){ .side = properties->location.type,
				    .devid = properties->location.id };
	return result;
}

aclError sim_aclrtMemImportFromShareableHandleV2(void *shared, aclrtMemSharedHandleType type,
						 uint64_t flags, aclrtDrvMemHandle *handle)
{
	int32_t device;

	EXPECT(shared && handle && !flags);
	TRY(rtGetDevice(&device));
	return rtMemImportFromShareableHandleV2(shared, type, flags, device, handle);
}

/* As in CANN, the program's structure is left with the rt layer's number for the type. */
aclError sim_aclrtRandomNumAsync(const aclrtRandomNumTaskInfo *info, aclrtStream stream,
				 void *reserved)
{
	static const aclDataType types[] = {
		[RT_RANDOM_NUM_DATATYPE_INT32] = ACL_INT32,
		[RT_RANDOM_NUM_DATATYPE_INT64] = ACL_INT64,
		[RT_RANDOM_NUM_DATATYPE_UINT32] = ACL_UINT32,
		[RT_RANDOM_NUM_DATATYPE_UINT64] = ACL_UINT64,
		[RT_RANDOM_NUM_DATATYPE_BF16] = ACL_BF16,
		[RT_RANDOM_NUM_DATATYPE_FP16] = ACL_FLOAT16,
		[RT_RANDOM_NUM_DATATYPE_FP32] = ACL_FLOAT,
	};
	size_t type = 0;

	EXPECT(info);
	while (types[type] != info->dataType)
		EXPECT(++type < ARRAY_SIZE(types));
	((aclrtRandomNumTaskInfo *)info)->dataType = (aclDataType)type;
	return rtsLaunchRandomNumTask((const rtRandomNumTaskInfo_t *)info, stream, reserved);
}

/* These name the parameters of the rows below. Nothing is checked of a call that moves no bytes. */
#define SIZED(name, size, condition, call) \
	MODEL(name, !(size) ? 0 : (condition) ? (call) : ACL_ERROR_INVALID_PARAM)
#define COPY(name, call) SIZED(name, a3, a0 &&a2 &&rt_kind(a4) != BAD_KIND, call)
#define COPY_2D(name, call)                                                      \
	SIZED(name, a4 &&a5,                                                     \
	      a0 &&a2 &&a4 <= MIN_OF(a1, a3) && a6 != ACL_MEMCPY_HOST_TO_HOST && \
		      a6 <= ACL_MEMCPY_DEFAULT,                                  \
	      call)
#define FILL_WORDS(name, call) SIZED(name, a3, a0 && (uintptr_t)a0 % 4 == 0 && a3 <= a1 / 4, call)
#define BATCH(name, condition, call) \
	FORWARD(name, (condition) && !check_batch(a0, a1, a2, a3, a4, a5, a6), call)
#define BATCH_NOW(failed) rtsMemcpyBatch(a0, a2, a3, a4, (rtMemcpyBatchAttr *)a5, a6, a7, failed)
#define BATCH_LATER(failed, stream) \
	rtsMemcpyBatchAsync(a0, a1, a2, a3, a4, (rtMemcpyBatchAttr *)a5, a6, a7, failed, stream)
#define TO_VARIABLE(name, stream) \
	SIZED(name, a2, true, copy_variable(a0, a3, a1, a2, a4, ACL_MEMCPY_HOST_TO_DEVICE, stream))
#define FROM_VARIABLE(name, stream) \
	SIZED(name, a3, a3 <= a1,   \
	      copy_variable(a2, a4, a0, a3, a5, ACL_MEMCPY_DEVICE_TO_HOST, stream))
#define PROPERTIES(properties) rt_properties(properties, &(rtDrvMemProp_t){ 0 })

MODEL(aclrtMalloc, allocate(rtMalloc, a0, a1, a2, true))
MODEL(aclrtMallocAlign32, allocate(rtMalloc, a0, a1, a2, false))
MODEL(aclrtMallocCached, allocate(rtMallocCached, a0, a1, a2, true))
FORWARD(aclrtMallocWithCfg, a0 &&a1, rtsMalloc(a0, a1, a2, 0, (rtMallocConfig_t *)a3))
SAME_MODEL(aclrtMallocForTaskScheduler, aclrtMallocWithCfg)
FORWARD(aclrtMallocHost, a0 &&a1, rtMallocHost(a0, a1, APPLICATION_MODULE))
FORWARD(aclrtMallocHostWithCfg, a0 &&a1, rtsMallocHost(a0, a1, (rtMallocConfig_t *)a2))
FORWARD(aclrtMemAllocManaged, a0 &&a2 == ACL_RT_MEM_ATTACH_GLOBAL,
	rtMemAllocManaged(a0, a1, a2, APPLICATION_MODULE))
PASS(aclrtFree, a0, rtFree)
PASS(aclrtFreeHost, a0, rtFreeHost)
PASS(aclrtFreeWithDevSync, a0, rtFreeWithDevSync)
PASS(aclrtFreeHostWithDevSync, a0, rtFreeHostWithDevSync)
PASS(aclrtGetMemInfo, a1 &&a2, rtMemGetInfoEx)
PASS(aclrtMemGetAddressRange, a0, rtMemGetAddressRange)
FORWARD(aclrtPointerGetAttributes, a0 &&a1, rtsPointerGetAttributes(a0, (rtPtrAttributes_t *)a1))

PASS(aclrtHostRegister, a0 &&a1 &&a3, rtsHostRegister)
PASS(aclrtHostRegisterV2, a0 &&a1, rtHostRegisterV2)
PASS(aclrtHostGetDevicePointer, a0 &&a1 && !a2, rtHostGetDevicePointer)
PASS(aclrtHostUnregister, a0, rtsHostUnregister)
FORWARD(aclrtHostMemMapCapabilities, a2, rtHostMemMapCapabilities(a0, a1, (int *)a2))
PASS(aclrtIpcMemGetExportKey, a0 &&a2, rtsIpcMemGetExportKey)
PASS(aclrtIpcMemSetImportPid, a0 &&a1, rtsIpcMemSetImportPid)
PASS(aclrtIpcMemImportByKey, a0 &&a1, rtsIpcMemImportByKey)
PASS(aclrtIpcMemClose, a0, rtsIpcMemClose)

COPY(aclrtMemcpy, rtMemcpy(a0, a1, a2, a3, rt_kind(a4)))
COPY(aclrtMemcpyAsync, rtMemcpyAsync(a0, a1, a2, a3, rt_kind(a4), a5))
COPY(aclrtMemcpyAsyncWithCondition, rtMemcpyAsyncEx(a0, a1, a2, a3, rt_kind(a4), a5, NULL))
COPY_2D(aclrtMemcpy2d, rtMemcpy2d(a0, a1, a2, a3, a4, a5, rt_kind(a6)))
COPY_2D(aclrtMemcpy2dAsync, rtMemcpy2dAsync(a0, a1, a2, a3, a4, a5, rt_kind(a6), a7))
SIZED(aclrtMemcpyAsyncWithOffset, a4, true, rtMemcpyAsyncWithOffset(a0, a1, a2, a3, a4, a5, a6, a7))
BATCH(aclrtMemcpyBatch, a8, BATCH_NOW(a8))
BATCH(aclrtMemcpyBatchV2, true, BATCH_NOW(NULL))
BATCH(aclrtMemcpyBatchAsync, a8, BATCH_LATER(a8, a9))
BATCH(aclrtMemcpyBatchAsyncV2, true, BATCH_LATER(NULL, a8))
TO_VARIABLE(aclrtMemcpyToSymbol, NULL)
TO_VARIABLE(aclrtMemcpyToSymbolAsync, &a5)
FROM_VARIABLE(aclrtMemcpyFromSymbol, NULL)
FROM_VARIABLE(aclrtMemcpyFromSymbolAsync, &a6)
FORWARD(aclrtGetSymbolAddress, a0 &&a1, rtSymbolLookup(a0, a1, &(size_t){ 0 }))
FORWARD(aclrtGetSymbolSize, a0 &&a1, rtSymbolLookup(a0, &(void *){ NULL }, a1))
SIZED(aclrtMemset, a3, a0, rtMemset(a0, a1, a2, a3))
SIZED(aclrtMemsetAsync, a3, a0, rtMemsetAsync(a0, a1, a2, a3, a4))
FILL_WORDS(aclrtMemsetD32, rtMemsetD32(a0, a1, a2, a3))
FILL_WORDS(aclrtMemsetD32Async, rtMemsetD32Async(a0, a1, a2, a3, a4))
FORWARD(aclrtReduceAsync, a0 &&a1 && !a6, rtReduceAsync(a0, a2, a1, a2, a3, rt_type(a4), a5))
FORWARD(aclrtCmoAsync, a0 &&a1, rtCmoAsync(a0, a1, a2 + CMO_FIRST_RT_CODE, a3))

PASS(aclrtReserveMemAddress, a0 &&a1 &&a4 <= 1, rtReserveMemAddress)
SAME_MODEL(aclrtReserveMemAddressNoUCMemory, aclrtReserveMemAddress)
PASS(aclrtReleaseMemAddress, a0, rtReleaseMemAddress)
FORWARD(aclrtMallocPhysical,
	a0 &&a1 &&a2 && !a3 && !a2->handleType && !a2->allocationType && a2->memAttr > ACL_HBM_MEM,
	rtMallocPhysical(a0, a1, PROPERTIES(a2), a3))
PASS(aclrtFreePhysical, a0, rtFreePhysical)
PASS(aclrtMapMem, a0 &&a1 &&a3 && !a4, rtMapMem)
PASS(aclrtUnmapMem, a0, rtUnmapMem)
FORWARD(aclrtMemGetAllocationGranularity, a0 &&a2,
	rtMemGetAllocationGranularity(PROPERTIES(a0), a1, a2))
FORWARD(aclrtMemSetAccess, true, rtMemSetAccess(a0, a1, (rtMemAccessDesc *)a2, a3))
PASS(aclrtMemExportToShareableHandle, a0 && !a1 && a3, rtMemExportToShareableHandle)
FORWARD(aclrtMemExportToShareableHandleV2, a0 &&a3, rtMemExportToShareableHandleV2(a0, a2, a1, a3))
PASS(aclrtMemSetPidToShareableHandle, a1 &&a2, rtMemSetPidToShareableHandle)
PASS(aclrtMemSetPidToShareableHandleV2, a0 &&a2 &&a3, rtMemSetPidToShareableHandleV2)
PASS(aclrtMemImportFromShareableHandle, a2, rtMemImportFromShareableHandle)
