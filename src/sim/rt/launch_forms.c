/* The launch entry points: how each names its kernel and passes its arguments. */
#include <stdlib.h>
#include <string.h>

#include "sim/rt/launch.h"

enum {
	CONFIGURED_BYTES = 2624,
	META_VECTOR_FLAVOUR = 12,
	FLAVOUR_SIMT = 3, /* or above */
};

#define HOST_ARGS(bytes, size) (&(rtArgsEx_t){ .args = (void *)(bytes), .argsSize = (size) })
#define DEVICE_ARGS(bytes, size) \
	(&(rtArgsEx_t){ .args = (void *)(bytes), .argsSize = (size), .isNoNeedH2DCopy = 1 })

#define IN_LIBRARY(library, symbol) ((struct cpu_code){ NULL, library, symbol })

static __thread struct {
	uint32_t blocks, size;
	rtStream_t stream;
	uint8_t args[CONFIGURED_BYTES];
} configured;

/* Only the array form may come without arguments. */
static int with_args(struct launch launch, const rtArgsEx_t *args)
{
	REQUIRE(args && args->args && args->argsSize);
	launch.args = args;
	return launch_kernel(&launch);
}

static int by_handle(rtFuncHandle function, uint32_t blocks, rtStream_t stream,
		     const rtKernelLaunchCfg_t *config, const rtArgsEx_t *args)
{
	TRY(handle_check(HANDLE_FUNCTION, function));
	return with_args((struct launch){ function, .blocks = blocks, stream, config }, args);
}

static int by_stub(const void *stub, uint32_t blocks, rtStream_t stream, const rtArgsEx_t *args)
{
	struct function *function;

	REQUIRE(blocks <= UINT16_MAX);
	TRY(function_by_stub(stub, &function));
	return by_handle(function, blocks, stream, NULL, args);
}

static int by_key(rtBinHandle binary, uint64_t key, uint32_t blocks, rtStream_t stream,
		  const rtArgsEx_t *args)
{
	struct function *function;

	TRY(function_by_key(binary, key, &function));
	return by_handle(function, blocks, stream, NULL, args);
}

static int by_name(const char *name, struct cpu_code code, uint32_t blocks, rtStream_t stream,
		   const rtArgsEx_t *args)
{
	REQUIRE(name && blocks <= UINT16_MAX);
	return with_args(
		(struct launch){ .name = name, .blocks = blocks, .stream = stream, .cpu = code },
		args);
}

rtError_t sim_rtsLaunchKernelWithHostArgs(rtFuncHandle function, uint32_t blocks, rtStream_t stream,
					  rtKernelLaunchCfg_t *config, void *bytes, uint32_t size,
					  rtPlaceHolderInfo_t *placeholders, uint32_t count)
{
	rtArgsEx_t args = { bytes, (rtHostInputInfo_t *)placeholders, size,
			    .hostInputInfoNum = count };

	REQUIRE(count <= UINT16_MAX);
	return by_handle(function, blocks, stream, config, &args);
}

rtError_t sim_rtsLaunchKernelWithConfig(rtFuncHandle function, uint32_t blocks, rtStream_t stream,
					rtKernelLaunchCfg_t *config, rtArgsHandle handle,
					void *reserved)
{
	rtHostInputInfo_t placeholders[MAX_HANDLE_PARAMETERS];
	rtArgsEx_t args;

	REQUIRE(!reserved);
	TRY(args_handle_view(handle, &args, placeholders));
	return by_handle(function, blocks, stream, config, &args);
}

rtError_t sim_rtLaunchKernelByFuncHandle(rtFuncHandle function, uint32_t blocks,
					 rtLaunchArgsHandle handle, rtStream_t stream)
{
	const rtArgsEx_t *args;

	TRY(launch_args_view(handle, &args));
	return by_handle(function, blocks, stream, NULL, args);
}

rtError_t sim_rtLaunchKernelWithArgsArray(void *symbol, uint32_t blocks, rtStream_t stream,
					  rtKernelLaunchCfg_t *config, void **values)
{
	rtArgsEx_t args = { 0 };
	struct launch launch = { .blocks = blocks, stream, config, &args };
	const struct object_kernel *kernel;
	int result;

	TRY(function_by_symbol(symbol, &launch.function));
	kernel = launch.function->kernel;
	REQUIRE_OR(kernel, quietly_unsupported());
	REQUIRE(kernel->has_parameters && kernel->parameter_bytes <= UINT16_MAX + 1);
	for (size_t at = 0; at < kernel->parameter_count; at++)
		REQUIRE(values && values[at] &&
			(uint64_t)kernel->parameters[at].offset + kernel->parameters[at].size <=
				kernel->parameter_bytes);

	args.argsSize = (uint32_t)kernel->parameter_bytes;
	args.args = calloc(1, args.argsSize + 1);
	REQUIRE_MEMORY(args.args);
	for (size_t at = 0; at < kernel->parameter_count; at++)
		memcpy((char *)args.args + kernel->parameters[at].offset, values[at],
		       kernel->parameters[at].size);
	result = launch_kernel(&launch);
	free(args.args);
	return result;
}

static bool is_simt(const struct object_kernel *kernel)
{
	struct meta_span records = kernel->symbols[0].records;
	struct meta_record record;

	while (meta_next(&records, &record))
		if (record.type == META_VECTOR_FLAVOUR)
			return meta_integer(record.payload, 0, sizeof(uint32_t)) >= FLAVOUR_SIMT;
	return false;
}

static int simt_function(const void *symbol, rtDim3 threads, struct function **function)
{
	const struct object_kernel *kernel;

	TRY(function_by_symbol(symbol, function));
	kernel = (*function)->kernel;
	REQUIRE(chip_has(HAS_SIMT) && kernel && is_simt(kernel) && kernel->has_parameters);
	REQUIRE(threads.x && threads.y && threads.z);
	return 0;
}

rtError_t sim_rtLaunchSIMTKernelWithArgsArray(void *symbol, rtDim3 grid, rtDim3 threads,
					      size_t buffer, rtStream_t stream,
					      rtKernelLaunchCfg_t *config, void **values)
{
	struct function *function;

	(void)buffer;
	TRY(simt_function(symbol, threads, &function));
	return sim_rtLaunchKernelWithArgsArray(function, grid.x * grid.y * grid.z, stream, config,
					       values);
}

rtError_t sim_rtLaunchSIMTKernelWithHostArgs(void *symbol, rtDim3 grid, rtDim3 threads,
					     size_t buffer, rtStream_t stream,
					     rtKernelLaunchCfg_t *config, void *bytes,
					     uint32_t size, rtPlaceHolderInfo_t *placeholders,
					     uint32_t count)
{
	struct function *function;

	(void)buffer;
	TRY(simt_function(symbol, threads, &function));
	return sim_rtsLaunchKernelWithHostArgs(function, grid.x * grid.y * grid.z, stream, config,
					       bytes, size, placeholders, count);
}

rtError_t sim_rtKernelLaunch(const void *stub, uint32_t blocks, void *bytes, uint32_t size,
			     rtSmDesc_t *ignored, rtStream_t handle)
{
	struct stream *stream;

	(void)ignored;
	TRY(own_stream(handle, &stream));
	return by_stub(stub, blocks, stream,
		       stream->model ? DEVICE_ARGS(bytes, size) : HOST_ARGS(bytes, size));
}

rtError_t sim_rtConfigureCall(uint32_t blocks, rtSmDesc_t *ignored, rtStream_t stream)
{
	(void)ignored;
	if (stream)
		TRY(handle_check(HANDLE_STREAM, stream));
	configured.blocks = blocks;
	configured.stream = stream;
	return 0;
}

rtError_t sim_rtSetupArgument(const void *value, uint32_t size, uint32_t offset)
{
	REQUIRE(value && size && (uint64_t)offset + size <= CONFIGURED_BYTES);
	memcpy(configured.args + offset, value, size);
	configured.size = MAX_OF(configured.size, offset + size);
	return 0;
}

rtError_t sim_rtLaunch(const void *stub)
{
	int result = sim_rtKernelLaunch(stub, configured.blocks, configured.args, configured.size,
					NULL, configured.stream);

	configured.blocks = configured.size = 0;
	return result;
}

static const rtArgsEx_t *view_cpu_args(const rtAicpuArgsEx_t *cpu, rtArgsEx_t *args)
{
	if (!cpu)
		return NULL;
	*args = (rtArgsEx_t){ cpu->args, cpu->hostInputInfoPtr, cpu->argsSize,
			      .hostInputInfoNum = cpu->hostInputInfoNum,
			      .isNoNeedH2DCopy = cpu->isNoNeedH2DCopy };
	return args;
}

/* Framework, built-in, custom and collective kernels. */
static bool is_cpu_kernel_type(uint32_t type)
{
	return type == 1 || type == 2 || type == 4 || type == 5;
}

#define CPU_ARGS(cpu) view_cpu_args(cpu, &(rtArgsEx_t){ 0 })

rtError_t sim_rtsLaunchCpuKernel(rtFuncHandle handle, uint32_t blocks, rtStream_t stream,
				 const rtKernelLaunchCfg_t *config, rtCpuKernelArgs_t *args)
{
	TRY(handle_check(HANDLE_FUNCTION, handle));
	REQUIRE(args && !((struct function *)handle)->kernel);
	REQUIRE(!args->cpuParamHeadOffset || args->cpuParamHeadOffset < args->baseArgs.argsSize);
	return with_args((struct launch){ handle, .blocks = blocks, stream, config,
					  .cpu_args_offset = args->cpuParamHeadOffset },
			 CPU_ARGS(&args->baseArgs));
}

static const char *text_in(const rtAicpuArgsEx_t *args, uint32_t offset)
{
	const char *bytes = args->args;

	if (!bytes || args->isNoNeedH2DCopy || offset >= args->argsSize)
		return NULL;
	return memchr(bytes + offset, '\0', args->argsSize - offset) ? bytes + offset : NULL;
}

rtError_t sim_rtAicpuKernelLaunchExWithArgs(uint32_t type, const char *name, uint32_t blocks,
					    const rtAicpuArgsEx_t *args, rtSmDesc_t *ignored,
					    rtStream_t stream, uint32_t flags)
{
	(void)ignored;
	(void)flags;
	REQUIRE(args && is_cpu_kernel_type(type));
	return by_name(name,
		       IN_LIBRARY(text_in(args, args->soNameAddrOffset),
				  text_in(args, args->kernelNameAddrOffset)),
		       blocks, stream, CPU_ARGS(args));
}

MODEL(rtsLaunchKernelWithDevArgs,
      a6 ? ACL_ERROR_RT_PARAM_INVALID : by_handle(a0, a1, a2, a3, DEVICE_ARGS(a4, a5)))
MODEL(rtLaunchKernelByFuncHandleV2, sim_rtLaunchKernelByFuncHandle(a0, a1, a2, a3))
MODEL(rtLaunchKernelByFuncHandleV3, by_handle(a0, a1, a3, NULL, a2))
MODEL(rtKernelLaunchWithFlag, by_stub(a0, a1, a4, a2))
MODEL(rtKernelLaunchWithFlagV2, by_stub(a0, a1, a4, a2))
MODEL(rtVectorCoreKernelLaunch, by_stub(a0, a1, a4, a2))
MODEL(rtKernelLaunchWithHandle, by_key(a0, a1, a2, a5, a3))
MODEL(rtKernelLaunchWithHandleV2, by_key(a0, a1, a2, a5, a3))
MODEL(rtVectorCoreKernelLaunchWithHandle, by_key(a0, a1, a2, a5, a3))
MODEL(rtKernelLaunchFwk, by_name(a0, IN_LIBRARY(NULL, NULL), 1, a4, DEVICE_ARGS(a1, a2)))
MODEL(rtKernelLaunchEx, sim_rtKernelLaunchFwk("", a0, a1, a2, a3))
MODEL(rtCpuKernelLaunchWithFlag, by_name(a1, IN_LIBRARY(a0, a1), a2, a5, a3))
MODEL(rtAicpuKernelLaunchWithFlag,
      a0 && a0->kernelName ? by_name(a0->opName, IN_LIBRARY(a0->soName, a0->kernelName), a1, a4, a2)
			   : ACL_ERROR_RT_PARAM_INVALID)
