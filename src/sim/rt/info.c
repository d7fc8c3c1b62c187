/* Questions about the chip and the thread, and settings of the process. */
#include "sim/rt/info.h"

#include <endian.h>
#include <string.h>

#include "base/clock.h"
#include "sim/rt/allocation.h"

static uint64_t kernel_timeout_ms, wait_timeout_s;

uint64_t kernel_timeout_ns(void)
{
	return kernel_timeout_ms ? kernel_timeout_ms * NS_PER_MS
				 : settings.chip.series->kernel_timeout_s * NS_PER_SECOND;
}

uint64_t wait_timeout_ns(void)
{
	return wait_timeout_s * NS_PER_SECOND;
}

static int set_timeout(uint64_t *setting, uint64_t value)
{
	*setting = value;
	return 0;
}

rtError_t sim_rtGetOpExecuteTimeoutV2(uint32_t *ms)
{
	REQUIRE(ms);
	*ms = (uint32_t)MIN_OF(kernel_timeout_ns() / NS_PER_MS, UINT32_MAX);
	return 0;
}

rtError_t sim_rtGetDeviceCount(int32_t *count)
{
	REQUIRE(count);
	*count = (int32_t)settings.devices;
	return 0;
}

rtError_t sim_rtGetSocVersion(char *name, uint32_t size)
{
	size_t needed = strlen(settings.chip.name) + 1;

	REQUIRE(name && size);
	REQUIRE_OR(size >= needed, ACL_ERROR_RT_INTERNAL_ERROR);
	memcpy(name, settings.chip.name, needed);
	return 0;
}

rtError_t sim_rtGetDeviceUuid(int32_t id, rtUuid_t *uuid)
{
	const struct {
		char maker[8];
		uint32_t card, device;
	} bytes = { "npusim", htobe32((uint32_t)settings.card), htobe32(id) };

	TRY(check_device_id(id));
	REQUIRE(uuid);
	memcpy(uuid, &bytes, sizeof(bytes));
	return 0;
}

rtError_t sim_rtsDeviceGetInfo(uint32_t id, rtDevAttr attribute, int64_t *value)
{
	const struct chip *chip = &settings.chip;
	const struct {
		rtDevAttr attribute;
		uint64_t value;
	} facts[] = {
		{ ACL_DEV_ATTR_AICPU_CORE_NUM, chip->series->cpu_cores },
		{ ACL_DEV_ATTR_AICORE_CORE_NUM, chip->cube_cores },
		{ ACL_DEV_ATTR_CUBE_CORE_NUM, chip->cube_cores },
		{ ACL_DEV_ATTR_VECTOR_CORE_NUM, chip->vector_cores },
		{ ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE, settings.memory_bytes },
		{ ACL_DEV_ATTR_L2_CACHE_SIZE, chip->l2_bytes },
		{ ACL_DEV_ATTR_IS_VIRTUAL, 0 },
		{ ACL_DEV_ATTR_NPU_ARCH, chip->architecture },
	};

	REQUIRE(value && !check_device_id(id));
	for (size_t at = 0; at < ARRAY_SIZE(facts); at++) {
		if (facts[at].attribute == attribute) {
			*value = (int64_t)facts[at].value;
			return 0;
		}
	}
	return ACL_ERROR_RT_PARAM_INVALID;
}

rtError_t sim_rtsDeviceGetCapability(int32_t id, int32_t feature, int32_t *available)
{
	REQUIRE(available);
	TRY(check_device_id(id));
	if (feature == ACL_FEATURE_SYSTEM_MEMQ_EVENT_CROSS_DEV) {
		*available = false;
		return 0;
	}
	REQUIRE_OR(feature == ACL_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV,
		   quietly(ACL_ERROR_RT_PARAM_INVALID));
	TRY(current_context(&(struct context *){ NULL }));
	*available = chip_has(HAS_CAPTURE);
	return 0;
}

rtError_t sim_rtCheckArchCompatibility(const char *soc, int32_t *compatible)
{
	struct chip other;

	REQUIRE(soc && compatible && chip_find(soc, &other));
	*compatible = other.architecture == settings.chip.architecture;
	return 0;
}

rtError_t sim_rtDeviceStatusQuery(uint32_t id, rtDeviceStatus *status)
{
	REQUIRE(status);
	TRY(check_device_id(id));
	*status =
		devices[id].abnormal ? ACL_RT_DEVICE_STATUS_ABNORMAL : ACL_RT_DEVICE_STATUS_NORMAL;
	return 0;
}

/* It tells of faults in the hardware, such as bad memory, and this device has none. */
rtError_t sim_rtsGetErrorVerbose(uint32_t id, rtErrorInfo *result)
{
	aclrtErrorInfo *info = (aclrtErrorInfo *)result;

	REQUIRE_FEATURE(HAS_ERROR_DETAIL);
	REQUIRE(info);
	TRY(check_device_id(id));
	info->tryRepair = info->hasDetail = false;
	info->errorType = ACL_RT_NO_ERROR;
	return 0;
}

static int scratch_address(struct device *device, uint64_t *address)
{
	return *address ? 0 : runtime_block_new(device, DEVICE_PAGE, address);
}

rtError_t sim_rtGetC2cCtrlAddr(uint64_t *address, uint32_t *size)
{
	struct device *device;

	REQUIRE_OR(chip_has(HAS_CORE_SYNC), quietly_unsupported());
	REQUIRE(address && size);
	TRY(current_device(&device));
	TRY(scratch_address(device, &device->sync_address));
	*address = device->sync_address;
	*size = DEVICE_PAGE;
	return 0;
}

rtError_t sim_rtsGetHardwareSyncAddr(void **pointer)
{
	uint64_t address;

	REQUIRE(pointer);
	REQUIRE_FEATURE(HAS_FFTS_PLUS);
	TRY(sim_rtGetC2cCtrlAddr(&address, &(uint32_t){ 0 }));
	*pointer = (void *)address;
	return 0;
}

rtError_t sim_rtsCtxGetFloatOverflowAddr(void **pointer)
{
	struct context *context;

	REQUIRE(pointer);
	TRY(current_context(&context));
	TRY(scratch_address(context->device, &context->overflow_address));
	*pointer = (void *)context->overflow_address;
	return 0;
}

static int last_error(rtLastErrLevel_t level, bool clear)
{
	int error = this_thread.last_error;

	REQUIRE(level == ACL_RT_THREAD_LEVEL);
	if (clear)
		this_thread.last_error = 0;
	return quietly(error);
}

MODEL(rtGetLastError, last_error(a0, true))
MODEL(rtPeekAtLastError, last_error(a0, false))
MODEL(rtSetOpExecuteTimeOut, set_timeout(&kernel_timeout_ms, UINT64_C(1000) * a0))
MODEL(rtSetOpExecuteTimeOutWithMs, set_timeout(&kernel_timeout_ms, a0))
MODEL(rtSetOpWaitTimeOut, set_timeout(&wait_timeout_s, a0))
