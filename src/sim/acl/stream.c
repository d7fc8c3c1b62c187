/* Streams, and all that orders them. */
#include "sim/acl/layer.h"

static const struct {
	uint32_t acl, rt;
} stream_flags[] = {
	{ ACL_STREAM_FAST_LAUNCH, RT_STREAM_FAST_LAUNCH },
	{ ACL_STREAM_FAST_SYNC, RT_STREAM_FAST_SYNC },
	{ ACL_STREAM_PERSISTENT, RT_STREAM_PERSISTENT },
	{ ACL_STREAM_HUGE, RT_STREAM_HUGE },
	{ ACL_STREAM_CPU_SCHEDULE, RT_STREAM_AICPU },
	{ ACL_STREAM_DEVICE_USE_ONLY, RT_STREAM_CP_PROCESS_USE },
};

aclError sim_aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flags)
{
	rtStreamCreateAttr_t attributes[] = {
		{ RT_STREAM_CREATE_ATTR_FLAGS, { .flags = 0 } },
		{ RT_STREAM_CREATE_ATTR_PRIORITY, { .priority = priority } },
	};

	EXPECT(stream);
	for (size_t at = 0; at < ARRAY_SIZE(stream_flags); at++)
		if (flags & stream_flags[at].acl)
			attributes[0].value.flags |= stream_flags[at].rt;
	return rtsStreamCreate(stream,
			       &(rtStreamCreateConfig_t){ attributes, ARRAY_SIZE(attributes) });
}

aclError sim_aclrtStreamGetFlags(aclrtStream stream, uint32_t *flags)
{
	uint32_t rt_flags;

	EXPECT(flags);
	TRY(rtStreamGetFlags(stream, &rt_flags));
	*flags = 0;
	for (size_t at = 0; at < ARRAY_SIZE(stream_flags); at++)
		if (rt_flags & stream_flags[at].rt)
			*flags |= stream_flags[at].acl;
	return 0;
}

aclError sim_aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status)
{
	int result;

	EXPECT(status);
	result = rtStreamQuery(stream);
	if (result && result != ACL_ERROR_RT_STREAM_NOT_COMPLETE)
		return result;
	*status = result ? ACL_STREAM_STATUS_NOT_READY : ACL_STREAM_STATUS_COMPLETE;
	return 0;
}

aclError sim_aclrtQueryEvent(aclrtEvent event, aclrtEventStatus *status)
{
	int result;

	EXPECT(event && status);
	result = rtEventQuery(event);
	if (result && result != ACL_ERROR_RT_EVENT_NOT_COMPLETE)
		return result;
	*status = result ? ACL_EVENT_STATUS_NOT_READY : ACL_EVENT_STATUS_COMPLETE;
	return 0;
}

FORWARD(aclrtCreateStream, a0, rtStreamCreate(a0, 0))
PASS(aclrtDestroyStream, a0, rtStreamDestroy)
PASS(aclrtDestroyStreamForce, a0, rtStreamDestroyForce)
PASS(aclrtSynchronizeStream, true, rtStreamSynchronize)
MODEL(aclrtSynchronizeStreamWithTimeout, WITH_TIMEOUT(a1, rtStreamSynchronizeWithTimeout(a0, a1)))
PASS(aclrtStreamAbort, true, rtStreamAbort)
PASS(aclrtStreamStop, true, rtsStreamStop)
PASS(aclrtDeviceGetStreamPriorityRange, true, rtsDeviceGetStreamPriorityRange)
PASS(aclrtStreamGetId, a1, rtsStreamGetId)
PASS(aclrtStreamGetPriority, a1, rtStreamGetPriority)
PASS(aclrtGetStreamAvailableNum, a0, rtsStreamGetAvailableNum)
PASS(aclrtSetStreamFailureMode, true, rtStreamSetMode)
FORWARD(aclrtSetStreamAttribute, a2, rtsStreamSetAttribute(a0, a1, (rtStreamAttrValue_t *)a2))
FORWARD(aclrtGetStreamAttribute, a2, rtsStreamGetAttribute(a0, a1, (rtStreamAttrValue_t *)a2))
PASS(aclrtRegStreamStateCallback, a0, rtsRegStreamStateCallback)
PASS(aclrtGetThreadLastTaskId, a0, rtsGetThreadLastTaskId)

PASS(aclrtCreateEvent, a0, rtEventCreate)
PASS(aclrtCreateEventWithFlag, a0, rtEventCreateWithFlag)
PASS(aclrtCreateEventExWithFlag, a0, rtEventCreateExWithFlag)
PASS(aclrtDestroyEvent, a0, rtEventDestroy)
FORWARD(aclrtIpcGetEventHandle, a0 &&a1, rtIpcGetEventHandle(a0, (rtIpcEventHandle_t *)a1))
FORWARD(aclrtIpcOpenEventHandle, a1, rtIpcOpenEventHandle(*(rtIpcEventHandle_t *)&a0, a1))
PASS(aclrtRecordEvent, a0, rtEventRecord)
FORWARD(aclrtRecordEventWithFlag, a0 &&a2 <= 1,
	a2 ? rtEventRecordWithFlag(a0, a1, a2) : rtEventRecord(a0, a1))
PASS(aclrtResetEvent, a0, rtEventReset)
FORWARD(aclrtQueryEventStatus, a0 &&a1, rtEventQueryStatus(a0, (rtEventStatus_t *)a1))
PASS(aclrtSynchronizeEvent, a0, rtEventSynchronize)
FORWARD(aclrtSynchronizeEventWithTimeout, a0,
	WITH_TIMEOUT(a1, rtEventSynchronizeWithTimeout(a0, a1)))
PASS(aclrtEventElapsedTime, a0 &&a1 &&a2, rtEventElapsedTime)
FORWARD(aclrtEventGetTimestamp, a0 &&a1, rtEventGetTimeStamp(a1, a0))
PASS(aclrtStreamWaitEvent, a1, rtStreamWaitEvent)
PASS(aclrtStreamWaitEventWithFlag, a1 &&a3 <= 1, rtStreamWaitEventWithFlag)
MODEL(aclrtStreamWaitEventWithTimeout,
      a2 < 0 ? ACL_ERROR_RT_PARAM_INVALID : rtsEventWait(a0, a1, a2))

PASS(aclrtCreateNotify, a0, rtsNotifyCreate)
PASS(aclrtDestroyNotify, a0, rtsNotifyDestroy)
PASS(aclrtGetNotifyId, a0 &&a1, rtsNotifyGetId)
PASS(aclrtNotifyGetExportKey, a0 &&a1, rtsNotifyGetExportKey)
PASS(aclrtNotifySetImportPid, a0 &&a1, rtsNotifySetImportPid)
PASS(aclrtNotifyImportByKey, a0 &&a1, rtsNotifyImportByKey)
PASS(aclrtRecordNotify, a0, rtsNotifyRecord)
PASS(aclrtWaitAndResetNotify, a0, rtsNotifyWaitAndReset)
PASS(aclrtValueWait, a0, rtsValueWait)
PASS(aclrtValueWrite, a0, rtsValueWrite)

PASS(aclrtLaunchHostFunc, true, rtsLaunchHostFunc)
FORWARD(aclrtLaunchCallback, a2 <= ACL_CALLBACK_BLOCK, rtCallbackLaunch(a0, a1, a3, a2))
PASS(aclrtSubscribeReport, true, rtSubscribeReport)
PASS(aclrtUnSubscribeReport, true, rtUnSubscribeReport)
PASS(aclrtProcessReport, a0 == -1 || a0 > 0, rtProcessReport)
