/* A runtime that does nothing, so that whatever a call costs is the tracer's doing. */
#include <stdlib.h>

#include "cann/abi.h"

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static aclError new_handle(void **handle)
{
	*handle = malloc(16);
	return *handle ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

aclError aclrtSetDevice(int32_t device)
{
	return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t *device)
{
	*device = 0;
	return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
	static int only;

	*context = &only;
	return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream *stream)
{
	return new_handle(stream);
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t *id)
{
	*id = (int32_t)((uintptr_t)stream >> 4 & 0xffff);
	return ACL_SUCCESS;
}

aclError aclrtMalloc(void **memory, size_t bytes, aclrtMemMallocPolicy policy)
{
	static uintptr_t next = 0x12c000000000;

	*memory = (void *)__atomic_fetch_add(&next, bytes, __ATOMIC_RELAXED);
	return ACL_SUCCESS;
}

aclError aclrtBinaryLoadFromData(const void *data, size_t bytes,
				 const aclrtBinaryLoadOptions *options, aclrtBinHandle *binary)
{
	return new_handle(binary);
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char *name, aclrtFuncHandle *function)
{
	return new_handle(function);
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks,
				       aclrtStream stream, aclrtLaunchKernelCfg *config,
				       void *arguments, size_t bytes,
				       aclrtPlaceHolderInfo *placeholders, size_t count)
{
	return ACL_SUCCESS;
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
	return ACL_SUCCESS;
}

/* A stream has one graph, which goes by the stream's handle. */
aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *graph)
{
	*graph = stream;
	return ACL_SUCCESS;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus *status, aclmdlRI *graph)
{
	return aclmdlRICaptureEnd(stream, graph);
}

aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream)
{
	return ACL_SUCCESS;
}

aclTensor *aclCreateTensor(const int64_t *shape, uint64_t rank, aclDataType type,
			   const int64_t *strides, int64_t offset, aclFormat format,
			   const int64_t *storage_shape, uint64_t storage_rank, void *data)
{
	return malloc(16);
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
	free((void *)tensor);
	return 0;
}
/* NOLINTEND(misc-unused-parameters) */
