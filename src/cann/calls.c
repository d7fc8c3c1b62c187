#include "cann/calls.h"

#include <stdio.h>

#include "cann/real.h"

#define EITHER(acl, acl_arguments, rt, rt_arguments) \
	(REAL(acl)  ? REAL(acl) acl_arguments        \
	 : REAL(rt) ? REAL(rt) rt_arguments          \
		    : ACL_ERROR_RT_FEATURE_NOT_SUPPORT)

/* For the pairs that differ only in name. */
#define TWINS(acl, rt, ...) EITHER(acl, (__VA_ARGS__), rt, (__VA_ARGS__))

int cann_unnoticed(int error)
{
	if (error && cann_last_error(false) == error)
		cann_last_error(true);
	return error;
}

/* Only two queries tell a thread that it has no context without its last error changing. */
static int unnoticed_unless_quiet(int error)
{
	return error == ACL_ERROR_RT_CONTEXT_NULL ? error : cann_unnoticed(error);
}

int cann_current_context(aclrtContext *context)
{
	return unnoticed_unless_quiet(TWINS(aclrtGetCurrentContext, rtCtxGetCurrent, context));
}

int cann_set_context(aclrtContext context)
{
	return TWINS(aclrtSetCurrentContext, rtCtxSetCurrent, context);
}

int cann_current_device(int32_t *device)
{
	return unnoticed_unless_quiet(TWINS(aclrtGetDevice, rtGetDevice, device));
}

static int copy_name(const char *from, char *name, uint32_t size)
{
	return from && snprintf(name, size, "%s", from) > 0 ? ACL_SUCCESS
							    : ACL_ERROR_RT_INTERNAL_ERROR;
}

int cann_soc_name(char *name, uint32_t size)
{
	if (REAL(aclrtGetSocName))
		return cann_unnoticed(copy_name(REAL(aclrtGetSocName)(), name, size));
	return REAL(rtGetSocVersion) ? cann_unnoticed(REAL(rtGetSocVersion)(name, size))
				     : ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}

void cann_describe_chip(const char *soc, int32_t device, struct chip *chip)
{
	int64_t l2_bytes, cores;

	if (!chip_look_up(soc, chip) && REAL(aclrtGetDeviceInfo) &&
	    !REAL(aclrtGetDeviceInfo)((uint32_t)device, ACL_DEV_ATTR_L2_CACHE_SIZE, &l2_bytes) &&
	    !REAL(aclrtGetDeviceInfo)((uint32_t)device, ACL_DEV_ATTR_AICORE_CORE_NUM, &cores)) {
		chip->l2_bytes = (uint64_t)l2_bytes;
		chip->cube_cores = (uint32_t)cores;
	}
}

int cann_last_error(bool take)
{
	if (!REAL(aclrtGetLastError) && !REAL(rtGetLastError))
		return ACL_SUCCESS;
	if (take)
		return TWINS(aclrtGetLastError, rtGetLastError, ACL_RT_THREAD_LEVEL);
	return TWINS(aclrtPeekAtLastError, rtPeekAtLastError, ACL_RT_THREAD_LEVEL);
}

bool cann_last_task(uint32_t *task)
{
	uint32_t stream;

	return REAL(rtGetTaskIdAndStreamID) &&
	       !cann_unnoticed(REAL(rtGetTaskIdAndStreamID)(task, &stream));
}

int cann_default_stream(aclrtStream *stream)
{
	return cann_unnoticed(
		TWINS(aclrtCtxGetCurrentDefaultStream, rtCtxGetCurrentDefaultStream, stream));
}

int cann_stream_id(aclrtStream stream, int32_t *id)
{
	return cann_unnoticed(TWINS(aclrtStreamGetId, rtGetStreamId, stream, id));
}

int cann_create_stream(aclrtStream *stream)
{
	return EITHER(aclrtCreateStream, (stream), rtStreamCreate, (stream, 0));
}

int cann_synchronize(aclrtStream stream, int32_t timeout_ms)
{
	return TWINS(aclrtSynchronizeStreamWithTimeout, rtStreamSynchronizeWithTimeout, stream,
		     timeout_ms);
}

bool cann_stream_is_idle(aclrtStream stream)
{
	aclrtStreamStatus status = ACL_STREAM_STATUS_COMPLETE;

	return !EITHER(aclrtStreamQuery, (stream, &status), rtStreamQuery, (stream)) &&
	       status == ACL_STREAM_STATUS_COMPLETE;
}

int cann_synchronize_device(void)
{
	return EITHER(aclrtSynchronizeDevice, (), rtDeviceSynchronize, ());
}

int cann_destroy_stream(aclrtStream stream)
{
	return TWINS(aclrtDestroyStream, rtStreamDestroy, stream);
}

int cann_capture_of(aclrtStream stream, aclmdlRI *model)
{
	rtStreamCaptureStatus status;

	return cann_unnoticed(EITHER(aclmdlRICaptureGetInfo, (stream, NULL, model),
				     rtStreamGetCaptureInfo, (stream, &status, model)));
}

static int exchange_capture_mode(aclmdlRICaptureMode *mode)
{
	return EITHER(aclmdlRICaptureThreadExchangeMode, (mode), rtThreadExchangeCaptureMode,
		      ((rtStreamCaptureMode *)mode));
}

struct relaxation cann_relax(bool needed)
{
	aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
	bool taken = needed && !exchange_capture_mode(&mode);

	return (struct relaxation){ taken, mode };
}

void cann_end_relaxation(struct relaxation relaxation)
{
	if (relaxation.taken)
		exchange_capture_mode(&relaxation.before);
}

int cann_function_name(aclrtFuncHandle function, char *name, uint32_t size)
{
	return cann_unnoticed(TWINS(aclrtGetFunctionName, rtsFuncGetName, function, size, name));
}

int cann_function_of_symbol(const void *symbol, aclrtFuncHandle *function)
{
	return cann_unnoticed(TWINS(aclrtGetFuncBySymbol, rtGetFuncBySymbol, symbol, function));
}

int cann_parameter_count(const void *function, size_t *count)
{
	return cann_unnoticed(
		TWINS(aclrtFunctionGetParamCount, rtFunctionGetParamCount, function, count));
}

int cann_parameter(const void *function, size_t index, size_t *offset, size_t *size)
{
	return cann_unnoticed(TWINS(aclrtFunctionGetParamInfo, rtFunctionGetParamInfo, function,
				    index, offset, size));
}

/* An event that only tells the time takes none of the chip's scarce event ids. */
int cann_create_timing_event(aclrtEvent *event)
{
	return TWINS(aclrtCreateEventWithFlag, rtEventCreateWithFlag, event, ACL_EVENT_TIME_LINE);
}

int cann_destroy_event(aclrtEvent event)
{
	return TWINS(aclrtDestroyEvent, rtEventDestroy, event);
}

int cann_record_event(aclrtEvent event, aclrtStream stream)
{
	return TWINS(aclrtRecordEvent, rtEventRecord, event, stream);
}

int cann_query_event(aclrtEvent event, bool *complete)
{
	aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
	rtEventStatus_t rt_status = 0;
	int result = EITHER(aclrtQueryEventStatus, (event, &status), rtEventQueryStatus,
			    (event, &rt_status));

	*complete = status == ACL_EVENT_RECORDED_STATUS_COMPLETE || rt_status != 0;
	return result;
}

int cann_elapsed_ms(aclrtEvent start, aclrtEvent stop, float *ms)
{
	return TWINS(aclrtEventElapsedTime, rtEventElapsedTime, ms, start, stop);
}

int cann_timestamp_us(aclrtEvent event, uint64_t *us)
{
	return EITHER(aclrtEventGetTimestamp, (event, us), rtEventGetTimeStamp, (us, event));
}

int cann_create_notify(int32_t device, aclrtNotify *notify)
{
	return EITHER(aclrtCreateNotify, (notify, 0), rtNotifyCreate, (device, notify));
}

int cann_destroy_notify(aclrtNotify notify)
{
	return TWINS(aclrtDestroyNotify, rtNotifyDestroy, notify);
}

int cann_record_notify(aclrtNotify notify, aclrtStream stream)
{
	return TWINS(aclrtRecordNotify, rtNotifyRecord, notify, stream);
}

int cann_wait_notify(aclrtNotify notify, aclrtStream stream, uint32_t seconds)
{
	return TWINS(aclrtWaitAndResetNotify, rtNotifyWaitWithTimeOut, notify, stream, seconds);
}

int cann_allocate(void **memory, size_t bytes)
{
	return EITHER(aclrtMalloc, (memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST), rtMalloc,
		      (memory, bytes, 0, 0));
}

int cann_free(void *memory)
{
	return TWINS(aclrtFree, rtFree, memory);
}

int cann_allocate_host(void **memory, size_t bytes)
{
	return EITHER(aclrtMallocHost, (memory, bytes), rtMallocHost, (memory, bytes, 0));
}

int cann_free_host(void *memory)
{
	return TWINS(aclrtFreeHost, rtFreeHost, memory);
}

int cann_copy(void *to, const void *from, size_t bytes, aclrtMemcpyKind kind)
{
	return EITHER(aclrtMemcpy, (to, bytes, from, bytes, kind), rtMemcpy,
		      (to, bytes, from, bytes, (rtMemcpyKind_t)kind));
}

int cann_queue_transfer(void *to, const void *from, size_t bytes, aclrtMemcpyKind kind,
			aclrtStream stream)
{
	return EITHER(aclrtMemcpyAsync, (to, bytes, from, bytes, kind, stream), rtMemcpyAsync,
		      (to, bytes, from, bytes, (rtMemcpyKind_t)kind, stream));
}

int cann_queue_copy(void *to, const void *from, size_t bytes, aclrtStream stream)
{
	return cann_queue_transfer(to, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
}

int cann_fill(void *to, uint8_t value, size_t bytes)
{
	return TWINS(aclrtMemset, rtMemset, to, bytes, value, bytes);
}

int cann_describe_pointer(const void *pointer, aclrtPtrAttributes *attributes)
{
	return EITHER(aclrtPointerGetAttributes, (pointer, attributes), rtsPointerGetAttributes,
		      (pointer, (rtPtrAttributes_t *)attributes));
}

bool cann_stream_is_busy(aclrtStream stream)
{
	aclrtStreamStatus status = ACL_STREAM_STATUS_COMPLETE;

	return EITHER(aclrtStreamQuery, (stream, &status), rtStreamQuery, (stream)) ==
		       ACL_ERROR_RT_STREAM_NOT_COMPLETE ||
	       status == ACL_STREAM_STATUS_NOT_READY;
}

int cann_write_value(uint64_t *address, uint64_t value, aclrtStream stream)
{
	return cann_unnoticed(TWINS(aclrtValueWrite, rtsValueWrite, address, value, 0, stream));
}

bool cann_cores_cannot_map(int32_t device)
{
	cann_enum can;

	for (cann_enum engine = ACL_RT_HAC_TYPE_AIC; engine <= ACL_RT_HAC_TYPE_AIV; engine++)
		if (!TWINS(aclrtHostMemMapCapabilities, rtHostMemMapCapabilities, (uint32_t)device,
			   engine, &can) &&
		    !can)
			return true;
	return false;
}

int cann_map_host(void *memory, size_t bytes, void **device_address)
{
	return TWINS(aclrtHostRegister, rtsHostRegister, memory, bytes, ACL_HOST_REGISTER_MAPPED,
		     device_address);
}

int cann_unmap_host(void *memory)
{
	return TWINS(aclrtHostUnregister, rtsHostUnregister, memory);
}

int cann_find_global(void *binary, const char *name, uint64_t offset, void **address)
{
	int error = TWINS(aclrtBinaryGetGlobal, rtBinaryGetGlobal, binary, name, address, NULL);

	if (error != ACL_ERROR_RT_FEATURE_NOT_SUPPORT)
		return error;
	error = EITHER(aclrtBinaryGetDevAddress, (binary, address, &(size_t){ 0 }),
		       rtsBinaryGetDevAddress, (binary, address, &(uint32_t){ 0 }));
	/* An object that is loaded lazily has no address before its first launch. */
	if (error || !*address)
		return error ?: ACL_ERROR_RT_SYMBOL_NOT_FOUND;
	*address = (char *)*address + offset;
	return 0;
}
