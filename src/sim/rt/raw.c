/* Tasks that come as descriptors for the hardware. They are checked, queued and logged, not run. */
#include "sim/rt/launch.h"

enum {
	QUEUE_ENTRY_BYTES = 64,
	ENTRY_TYPE_MASK = 0x3f,
	CONTROL_TYPES = 16,
	UNUSED_CONTROL_TYPES = 1 << 7 | 1 << 8,
	MAX_MULTIPLE_TASKS = 4,
	CCU_SHORT_ARGS = 1,
	CCU_LONG_ARGS = 13,
	CCU_INSTRUCTIONS = 32768,
};

/* Programs may submit the entries of the media units (12 to 14), of DSA (15) and of CDQM (19). */
#define OPEN_ENTRY_TYPES UINT64_C(0x8f000)

static const struct task_type stars_type = { .name = "stars" };
static const struct task_type dvpp_type = { .name = "dvpp" };
static const struct task_type multiple_type = { .name = "multiple" };
static const struct task_type ccu_type = { .name = "ccu" };

static int submit(const struct task_type *type, rtStream_t handle)
{
	struct stream *stream;

	TRY(own_stream(handle, &stream));
	charge_launch();
	return submit_bare(stream, type);
}

static int submit_entry(const struct task_type *type, const void *entry, uint32_t size,
			rtStream_t stream)
{
	REQUIRE_OR(chip_has(HAS_RAW_TASKS), quietly_unsupported());
	REQUIRE(entry && size == QUEUE_ENTRY_BYTES);
	REQUIRE_OR(OPEN_ENTRY_TYPES >> (*(const uint8_t *)entry & ENTRY_TYPE_MASK) & 1,
		   quietly_unsupported());
	return submit(type, stream);
}

rtError_t sim_rtMultipleTaskInfoLaunch(const void *description, rtStream_t stream)
{
	const rtMultipleTaskInfo_t *info = description;

	REQUIRE_OR(chip_has(HAS_RAW_TASKS), quietly_unsupported());
	REQUIRE(info && info->taskDesc && info->taskNum && info->taskNum <= MAX_MULTIPLE_TASKS);
	return submit(&multiple_type, stream);
}

rtError_t sim_rtCCULaunch(rtCcuTaskInfo_t *info, rtStream_t stream)
{
	REQUIRE_FEATURE(HAS_FUSION);
	REQUIRE(info && info->instCnt && info->instStartId < CCU_INSTRUCTIONS);
	REQUIRE(info->argSize == CCU_SHORT_ARGS || info->argSize == CCU_LONG_ARGS);
	return submit(&ccu_type, stream);
}

static uint32_t fused_blocks(const rtLaunchConfig_t *config)
{
	for (uint32_t at = 0; config && config->attrs && at < config->numAttrs; at++)
		if (config->attrs[at].id == RT_LAUNCH_ATTRIBUTE_BLOCKDIM)
			return config->attrs[at].value.blockDim;
	return 0;
}

/* A CCU task alone, or a task of another unit followed by a kernel. */
rtError_t sim_rtFusionLaunch(void *description, rtStream_t stream, rtFusionArgsEx_t *fused)
{
	const rtFunsionTaskInfo_t *info = description;
	const rtAicoreFusionInfo_t *core;
	rtArgsEx_t args;
	struct launch launch = { .fused = true, .stream = stream, .args = &args };

	REQUIRE_FEATURE(HAS_FUSION);
	REQUIRE(info);
	if (info->subTaskNum == 1 && info->subTask[0].type == RT_FUSION_CCU)
		return submit(&ccu_type, stream);
	REQUIRE(info->subTaskNum == 2 && info->subTask[1].type == RT_FUSION_AICORE);
	REQUIRE(info->subTask[0].type != RT_FUSION_AICORE &&
		info->subTask[0].type <= RT_FUSION_CCU);
	REQUIRE(fused && fused->args && fused->argsSize);

	core = &info->subTask[1].task.aicoreInfo;
	TRY(core->hdl ? function_by_key(core->hdl, core->tilingKey, &launch.function)
		      : function_by_stub(core->stubFunc, &launch.function));
	launch.blocks = fused_blocks(core->config);
	args = (rtArgsEx_t){ fused->args, fused->hostInputInfoPtr, fused->argsSize,
			     .hostInputInfoNum = fused->hostInputInfoNum,
			     .isNoNeedH2DCopy = fused->isNoNeedH2DCopy };
	return launch_kernel(&launch);
}

/* The words are the parameters of the call that the type stands for. */
rtError_t sim_rtGeneralCtrl(uintptr_t *words, uint32_t count, uint32_t type)
{
	void **pointers = (void **)words;

	REQUIRE(words && type < CONTROL_TYPES && !(UNUSED_CONTROL_TYPES >> type & 1));
	switch (type) {
	case RT_GNL_CTRL_TYPE_MEMCPY_ASYNC_CFG:
		REQUIRE(count == 7);
		return sim_rtMemcpyAsync(pointers[0], words[1], pointers[2], words[3], words[4],
					 pointers[5]);
	case RT_GNL_CTRL_TYPE_FFTS_PLUS:
	case RT_GNL_CTRL_TYPE_FFTS_PLUS_FLAG:
		REQUIRE(count == (type == RT_GNL_CTRL_TYPE_FFTS_PLUS ? 2 : 3));
		return sim_rtFftsPlusTaskLaunch(pointers[0], pointers[1]);
	case RT_GNL_CTRL_TYPE_STARS_TSK:
	case RT_GNL_CTRL_TYPE_STARS_TSK_FLAG:
		REQUIRE(count == (type == RT_GNL_CTRL_TYPE_STARS_TSK ? 3 : 4));
		return sim_rtStarsTaskLaunch(pointers[0], (uint32_t)words[1], pointers[2]);
	case RT_GNL_CTRL_TYPE_MULTIPLE_TSK:
		REQUIRE(count == 2);
		return sim_rtMultipleTaskInfoLaunch(pointers[0], pointers[1]);
	default:
		say_once("rtGeneralCtrl is not modelled for type %u", type);
		return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
	}
}

MODEL(rtStarsTaskLaunch, submit_entry(&stars_type, a0, a1, a2))
MODEL(rtStarsTaskLaunchWithFlag, submit_entry(&stars_type, a0, a1, a2))
MODEL(rtLaunchDvppTask, submit_entry(&dvpp_type, a0, a1, a2))
