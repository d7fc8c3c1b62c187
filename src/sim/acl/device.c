/* Start and end, devices, contexts and settings. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "sim/acl/layer.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t init_count;
static bool finalized;

aclError sim_aclInit(const char *config)
{
	bool repeated;

	(void)config;
	pthread_mutex_lock(&lock);
	repeated = init_count++;
	finalized = false;
	pthread_mutex_unlock(&lock);
	return repeated ? ACL_ERROR_REPEAT_INITIALIZE : 0;
}

aclError sim_aclFinalize(void)
{
	bool repeated;

	pthread_mutex_lock(&lock);
	repeated = finalized;
	finalized = true;
	init_count = 0;
	pthread_mutex_unlock(&lock);
	return repeated ? ACL_ERROR_REPEAT_FINALIZE : 0;
}

aclError sim_aclFinalizeReference(uint64_t *left)
{
	bool repeated;

	pthread_mutex_lock(&lock);
	repeated = !init_count;
	if (init_count)
		finalized = !--init_count;
	if (left)
		*left = init_count;
	pthread_mutex_unlock(&lock);
	return repeated ? ACL_ERROR_REPEAT_FINALIZE : 0;
}

const char *sim_aclrtGetSocName(void)
{
	static char name[64];
	static atomic_bool known;
	char answer[sizeof(name)] = "";

	if (known)
		return name;
	if (rtGetSocVersion(answer, sizeof(answer)))
		return NULL;
	pthread_mutex_lock(&lock);
	if (!known)
		memcpy(name, answer, sizeof(name));
	known = true;
	pthread_mutex_unlock(&lock);
	return name;
}

aclError sim_aclrtGetRunMode(aclrtRunMode *mode)
{
	EXPECT(mode);
	*mode = ACL_HOST;
	return 0;
}

bool soc_is(const char *series)
{
	const char *soc = sim_aclrtGetSocName();

	return soc && !strncmp(soc, series, strlen(series));
}

/* These come from the driver, and read -1 where it has none. Virtual time gives none. */
aclError sim_aclrtGetDeviceUtilizationRate(int32_t device, aclrtUtilizationInfo *rates)
{
	(void)device;
	EXPECT(rates && !rates->utilizationExtend);
	*rates = (aclrtUtilizationInfo){ -1, -1, -1, -1, NULL };
	return 0;
}

static int only_on_910(int32_t (*call)(int32_t), int32_t device)
{
	return soc_is("Ascend910") ? call(device) : ACL_ERROR_API_NOT_SUPPORT;
}

static int set_peer_access(int32_t peer, bool enabled)
{
	int32_t device;

	TRY(rtGetDevice(&device));
	EXPECT(device != peer);
	return enabled ? rtEnableP2P(device, peer, 0) : rtDisableP2P(device, peer);
}

MODEL(aclrtDeviceEnablePeerAccess, a1 ? ACL_ERROR_FEATURE_UNSUPPORTED : set_peer_access(a0, true))
MODEL(aclrtDeviceDisablePeerAccess, set_peer_access(a0, false))
PASS(aclrtDeviceCanAccessPeer, a1 != a2, rtDeviceCanAccessPeer)
FORWARD(aclrtDevicePeerAccessStatus, a2, rtsGetP2PStatus(a0, a1, (uint32_t *)a2))
FORWARD(aclrtDeviceGetBareTgid, a0, (*a0 = getpid(), 0))
FORWARD(aclrtDeviceGetUuid, a1, rtGetDeviceUuid(a0, (rtUuid_t *)a1))

MODEL(aclrtSetDeviceWithoutTsdVXX, only_on_910(rtSetDeviceWithoutTsd, a0))
MODEL(aclrtResetDeviceWithoutTsdVXX, only_on_910(rtDeviceResetWithoutTsd, a0))
PASS(aclrtSetDevice, true, rtSetDevice)
PASS(aclrtResetDevice, true, rtDeviceReset)
PASS(aclrtResetDeviceForce, true, rtDeviceResetForce)
PASS(aclrtGetDevice, a0, rtGetDevice)
FORWARD(aclrtGetDeviceCount, a0, rtGetDeviceCount((int32_t *)a0))
PASS(aclrtGetDeviceInfo, a2, rtsDeviceGetInfo)
PASS(aclrtGetDeviceCapability, a2, rtsDeviceGetCapability)
PASS(aclrtCheckArchCompatibility, true, rtCheckArchCompatibility)
PASS(aclrtQueryDeviceStatus, a1, rtDeviceStatusQuery)
FORWARD(aclrtGetErrorVerbose, a1, rtsGetErrorVerbose(a0, (rtErrorInfo *)a1))
PASS(aclrtSynchronizeDevice, true, rtDeviceSynchronize)
MODEL(aclrtSynchronizeDeviceWithTimeout, WITH_TIMEOUT(a0, rtDeviceSynchronizeWithTimeout(a0)))

FORWARD(aclrtCreateContext, a0, rtCtxCreateEx(a0, 0, a1))
PASS(aclrtDestroyContext, a0, rtCtxDestroyEx)
PASS(aclrtSetCurrentContext, a0, rtCtxSetCurrent)
PASS(aclrtGetCurrentContext, a0, rtCtxGetCurrent)
PASS(aclrtCtxGetCurrentDefaultStream, a0, rtsCtxGetCurrentDefaultStream)
PASS(aclrtCtxGetFloatOverflowAddr, true, rtsCtxGetFloatOverflowAddr)
FORWARD(aclrtGetPrimaryCtxState, !a1 && a2, rtsGetPrimaryCtxState(a0, &(uint32_t){ 0 }, a2))

PASS(aclrtGetHardwareSyncAddr, true, rtsGetHardwareSyncAddr)
PASS(aclrtSetOpWaitTimeout, true, rtSetOpWaitTimeOut)
PASS(aclrtSetOpExecuteTimeOut, true, rtSetOpExecuteTimeOut)
PASS(aclrtSetOpExecuteTimeOutWithMs, true, rtSetOpExecuteTimeOutWithMs)
PASS(aclrtGetOpExecuteTimeout, a0, rtGetOpExecuteTimeoutV2)
PASS(aclrtGetLastError, a0 == ACL_RT_THREAD_LEVEL, rtGetLastError)
PASS(aclrtPeekAtLastError, a0 == ACL_RT_THREAD_LEVEL, rtPeekAtLastError)

PASS(aclrtSetDeviceResLimit, true, rtsSetDeviceResLimit)
PASS(aclrtGetDeviceResLimit, a2, rtsGetDeviceResLimit)
PASS(aclrtResetDeviceResLimit, true, rtsResetDeviceResLimit)
PASS(aclrtSetStreamResLimit, true, rtsSetStreamResLimit)
PASS(aclrtGetStreamResLimit, a2, rtsGetStreamResLimit)
PASS(aclrtResetStreamResLimit, true, rtsResetStreamResLimit)
PASS(aclrtUseStreamResInCurrentThread, true, rtsUseStreamResInCurrentThread)
PASS(aclrtUnuseStreamResInCurrentThread, true, rtsNotUseStreamResInCurrentThread)
PASS(aclrtGetResInCurrentThread, a1, rtsGetResInCurrentThread)

PASS(aclrtSetDeviceSatMode, true, rtSetDeviceSatMode)
PASS(aclrtGetDeviceSatMode, a0, rtGetDeviceSatMode)
PASS(aclrtSetStreamOverflowSwitch, a1 <= 1, rtSetStreamOverflowSwitch)
PASS(aclrtGetStreamOverflowSwitch, a1, rtGetStreamOverflowSwitch)
PASS(aclrtGetOverflowStatus, a0, rtsGetFloatOverflowStatus)
PASS(aclrtResetOverflowStatus, true, rtsResetFloatOverflowStatus)
PASS(aclrtGetFloatOverflowStatus, true, rtsGetFloatOverflowStatus)
PASS(aclrtResetFloatOverflowStatus, true, rtsResetFloatOverflowStatus)
