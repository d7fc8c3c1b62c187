#include "effects_launch.h"

#include "core/cooperation.h"
#include "effects_memory.h"
#include "effects_stream.h"

/*
 * PyPTO gives its set-up and its operators one name. The kernel's, in the block, tells them apart.
 */
struct kernel_ref cpu_operator(bool ok, uint32_t type, const char *name,
			       const rtAicpuArgsEx_t *args)
{
	enum {
		KERNEL_TYPE_KFC = 5
	};
	char start[sizeof(PYPTO_OPERATOR) + 1];
	rtAicpuArgsEx_t block;

	if (type != KERNEL_TYPE_KFC || !name || (!ok && !peek_string(start, name, sizeof(start))) ||
	    strcmp(ok ? name : start, PYPTO_OPERATOR) != 0 ||
	    !fetch(ok, &block, args, sizeof(block)) || block.isNoNeedH2DCopy ||
	    block.kernelNameAddrOffset >= block.argsSize)
		return cpu_name(ok, name);
	cooperation_expect();
	name = (const char *)block.args + block.kernelNameAddrOffset;
	return cpu_name(ok && memchr(name, '\0', block.argsSize - block.kernelNameAddrOffset),
			name);
}

static uint32_t blocks_of(const rtLaunchConfig_t *config)
{
	for (uint32_t at = 0; config && config->attrs && at < config->numAttrs; at++)
		if (config->attrs[at].id == RT_LAUNCH_ATTRIBUTE_BLOCKDIM)
			return config->attrs[at].value.blockDim;
	return 0;
}

/* A fused task goes by the name of its AI core part. */
struct operation *decode_fusion(struct operation *operation, bool ok,
				const rtFunsionTaskInfo_t *fusion, const rtFusionArgsEx_t *args)
{
	described_args(ok, args, NULL, 0);
	for (uint32_t at = 0; ok && at < MIN_OF(fusion->subTaskNum, ARRAY_SIZE(fusion->subTask));
	     at++) {
		const rtAicoreFusionInfo_t *core = &fusion->subTask[at].task.aicoreInfo;

		if (fusion->subTask[at].type != RT_FUSION_AICORE)
			continue;
		operation->launch.kernel =
			core->hdl ? keyed(core->hdl, core->tilingKey) : stub(core->stubFunc);
		operation->launch.blocks = blocks_of(core->config);
	}
	return operation;
}

static const struct control {
	uint32_t count;
	uint32_t stream_at;
	const char *task; /* NULL: not a launch */
} control_types[] = {
	[RT_GNL_CTRL_TYPE_MEMCPY_ASYNC_CFG] = { 7, 5, NULL },
	[RT_GNL_CTRL_TYPE_REDUCE_ASYNC_CFG] = { 8, 6, NULL },
	[RT_GNL_CTRL_TYPE_FFTS_PLUS_FLAG] = { 3, 1, TASK_FFTS_PLUS },
	[RT_GNL_CTRL_TYPE_FFTS_PLUS] = { 2, 1, TASK_FFTS_PLUS },
	[RT_GNL_CTRL_TYPE_STARS_TSK] = { 3, 2, TASK_STARS },
	[RT_GNL_CTRL_TYPE_CMO_TSK] = { 3, 1, NULL },
	[RT_GNL_CTRL_TYPE_BARRIER_TSK] = { 3, 1, NULL },
	[RT_GNL_CTRL_TYPE_STARS_TSK_FLAG] = { 4, 2, TASK_STARS },
	[RT_GNL_CTRL_TYPE_MULTIPLE_TSK] = { 2, 1, TASK_MULTIPLE },
};

/* The kind depends on the type alone, so that it is the same before and after the call. */
struct operation *decode_control(struct operation *operation, bool ok, const uintptr_t *parameters,
				 uint32_t count, uint32_t type)
{
	const struct control *control =
		type < ARRAY_SIZE(control_types) ? &control_types[type] : NULL;
	uintptr_t words[8] = { 0 };
	aclrtStream stream;
	bool readable;

	if (!control || !control->count)
		return plain();
	readable =
		count == control->count && fetch(ok, words, parameters, count * sizeof(words[0]));
	stream = (aclrtStream)words[control->stream_at];
	if (type == RT_GNL_CTRL_TYPE_FFTS_PLUS || type == RT_GNL_CTRL_TYPE_FFTS_PLUS_FLAG)
		launches_ffts((const rtFftsPlusTaskInfo_t *)words[0], stream);
	else if (control->task)
		launches_task(control->task, stream);
	else if (type == RT_GNL_CTRL_TYPE_MEMCPY_ASYNC_CFG)
		on(stream, copies((void *)words[0], (void *)words[2], words[3],
				  rt_direction((int)words[4])));
	else
		works_on(stream);
	operation->on_stream = readable;
	return operation;
}
