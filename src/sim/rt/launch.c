/* From a launch to a task on its stream. */
#include "sim/rt/launch.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "sim/rt/allocation.h"
#include "sim/rt/info.h"

enum {
	MAX_ARGS_BYTES = 64 << 20,
	SCHEDULE_MODES = 3,
};

struct attributes {
	bool prefetch;
	uint64_t limit_ns;
};

rtError_t sim_rtSetExceptionExtInfo(const rtArgsSizeInfo_t *info)
{
	REQUIRE(info);
	this_thread.exception_info = *info;
	return 0;
}

rtArgsSizeInfo_t take_exception_info(void)
{
	rtArgsSizeInfo_t info = this_thread.exception_info;

	this_thread.exception_info = (rtArgsSizeInfo_t){ 0 };
	return info;
}

void describe_exception_info(const rtArgsSizeInfo_t *info, FILE *line)
{
	if (info->infoAddr)
		fprintf(line, ",\"exception_info\":{\"address\":%" PRIuPTR ",\"index\":%u}",
			(uintptr_t)info->infoAddr, info->atomicIndex);
}

static int check_args(const rtArgsEx_t *args)
{
	REQUIRE(args && args->argsSize <= MAX_ARGS_BYTES);
	if (args->isNoNeedH2DCopy)
		return 0;
	REQUIRE(!args->hasTiling ||
		MAX_OF(args->tilingAddrOffset, args->tilingDataOffset) < args->argsSize);
	REQUIRE(!args->hostInputInfoNum || args->hostInputInfoPtr);
	for (size_t at = 0; at < args->hostInputInfoNum; at++) {
		const rtHostInputInfo_t *placeholder = &args->hostInputInfoPtr[at];

		REQUIRE(MAX_OF(placeholder->addrOffset, placeholder->dataOffset) < args->argsSize);
	}
	return 0;
}

static int read_attributes(const rtKernelLaunchCfg_t *rt_config, struct attributes *attributes)
{
	const aclrtLaunchKernelCfg *config = (const aclrtLaunchKernelCfg *)rt_config;

	*attributes = (struct attributes){ .limit_ns = kernel_timeout_ns() };
	REQUIRE(!config || config->attrs);
	for (size_t at = 0; config && at < config->numAttrs; at++) {
		const aclrtLaunchKernelAttrValue *value = &config->attrs[at].value;

		switch (config->attrs[at].id) {
		case ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE:
			REQUIRE(value->schemMode < SCHEDULE_MODES);
			break;
		case ACL_RT_LAUNCH_KERNEL_ATTR_BLOCK_TASK_PREFETCH:
			REQUIRE(value->isBlockTaskPrefetch <= 1);
			attributes->prefetch = value->isBlockTaskPrefetch;
			break;
		case ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT:
			attributes->limit_ns = value->timeout * NS_PER_SECOND;
			break;
		case ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT_US:
			attributes->limit_ns = ((uint64_t)value->timeoutUs.timeoutHigh << 32 |
						value->timeoutUs.timeoutLow) *
					       1000;
			break;
		default:
			break;
		}
	}
	return 0;
}

/* Into the caller's own block, even past its end: that is what the real runtime does. */
static void point_at(const rtArgsEx_t *args, uint32_t slot, uint64_t address)
{
	memcpy((char *)args->args + slot, &address, sizeof(address));
}

static int take_args(struct kernel_task *kernel, const rtArgsEx_t *args, struct device *device)
{
	kernel->args_size = args->argsSize;
	if (args->isNoNeedH2DCopy) {
		kernel->args_address = (uintptr_t)args->args;
		return 0;
	}
	if (args->hasTiling || args->hostInputInfoNum) {
		TRY(runtime_block_new(device, args->argsSize, &kernel->args_copy));
		if (args->hasTiling)
			point_at(args, args->tilingAddrOffset,
				 kernel->args_copy + args->tilingDataOffset);
		for (size_t at = 0; at < args->hostInputInfoNum; at++)
			point_at(args, args->hostInputInfoPtr[at].addrOffset,
				 kernel->args_copy + args->hostInputInfoPtr[at].dataOffset);
		REQUIRE_MEMORY(memory_write(kernel->args_copy, args->args, args->argsSize));
	}
	if (args->argsSize)
		memcpy(kernel->args, args->args, args->argsSize);
	return 0;
}

static void take_code(struct kernel_task *kernel, const struct function *function, uint64_t address)
{
	const struct object_kernel *source = function->kernel;
	const struct chip *chip = &settings.chip;

	kernel->tiling_key = source->tiling_key;
	kernel->kind = function->type == ACL_KERNEL_TYPE_VECTOR ? ON_VECTOR : ON_CUBE;
	if (!function->binary->runs) {
		say_once("%s is not simulator code: such kernels are accepted, and do not run",
			 function->name);
		return;
	}
	for (size_t at = 0; at < source->symbol_count; at++) {
		bool on_vector_cores =
			(kernel->kind == ON_VECTOR || at) && chip_has(HAS_SPLIT_CORES);

		kernel->halves[at] = (struct half){
			.entry = address + source->symbols[at].offset,
			.first_core = on_vector_cores ? chip->cube_cores : 0,
			.cores = on_vector_cores ? chip->vector_cores : chip->cube_cores,
		};
	}
}

static int take_cpu_code(struct kernel_task *kernel, const struct launch *launch)
{
	kernel->kind = ON_CPU;
	kernel->cpu_args_offset = launch->cpu_args_offset;
	kernel->halves[0].first_core = settings.chip.cube_cores + settings.chip.vector_cores;
	kernel->halves[0].cores = settings.chip.series->cpu_cores;
	return cpu_entry(launch->function ? &launch->function->cpu : &launch->cpu,
			 &kernel->halves[0].entry);
}

static int prepare(struct kernel_task *kernel, const struct launch *launch, struct stream *stream,
		   const struct attributes *attributes)
{
	const struct function *function = launch->function;
	struct device *device = stream->context->device;

	/* The task has 16 bits for this, and most entry points do not check. */
	kernel->blocks = (uint16_t)launch->blocks;
	kernel->function = launch->function;
	kernel->limit_ns = attributes->limit_ns;
	if (function && function->kernel) {
		take_code(kernel, function, binary_address(function->binary, device));
		kernel->exception_info = take_exception_info();
		kernel->task.replaceable = true;
	} else {
		TRY(take_cpu_code(kernel, launch));
	}
	if (launch->fused)
		memset(kernel->halves, 0, sizeof(kernel->halves));
	TRY(take_args(kernel, launch->args, device));
	charge_launch();
	return attributes->prefetch && !stream->updated_group ? submit_prefetch_padding(stream) : 0;
}

int launch_kernel(const struct launch *launch)
{
	const struct function *function = launch->function;
	const char *name = function ? function->name : launch->name;
	size_t name_size = strlen(name) + 1;
	struct attributes attributes;
	struct kernel_task *kernel;
	struct stream *stream;
	int result;

	TRY(check_args(launch->args));
	REQUIRE(launch->blocks);
	TRY(read_attributes(launch->config, &attributes));
	TRY(own_stream(launch->stream, &stream));
	REQUIRE_OR(!function || binary_address(function->binary, stream->context->device),
		   quietly(ACL_ERROR_RT_INVALID_HANDLE));

	kernel = task_new(launch->fused ? &fusion_type : &kernel_type,
			  sizeof(*kernel) + launch->args->argsSize + name_size);
	REQUIRE_MEMORY(kernel);
	kernel->name = memcpy(kernel->args + launch->args->argsSize, name, name_size);
	result = prepare(kernel, launch, stream, &attributes);
	if (result) {
		task_free(&kernel->task);
		return result;
	}
	return stream_submit(stream, &kernel->task);
}
