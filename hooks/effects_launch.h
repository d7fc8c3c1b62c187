/* Every way to launch becomes one struct launch. */
#ifndef NPUINJECT_HOOKS_EFFECTS_LAUNCH_H
#define NPUINJECT_HOOKS_EFFECTS_LAUNCH_H

#include "core/memory.h"
#include "core/session.h"
#include "effects_binary.h"

/* What reports call work that has no name of its own. */
#define TASK_AI_CPU "<ai cpu task>"
#define TASK_CCU "<ccu task>"
#define TASK_DVPP "<dvpp task>"
#define TASK_FFTS_PLUS "<ffts+ task>"
#define TASK_FUSION "<fusion task>"
#define TASK_MULTIPLE "<multiple task>"
#define TASK_STARS "<stars task>"

#define called(name) ((struct kernel_ref){ .route = ROUTE_NAME, .handle = name })

#define ARGS (&operation->launch.arguments)

#define device_args(block, bytes) set_args(ARGS, ARGUMENTS_UNSEEN, block, bytes)
#define handle_args(handle) set_args(ARGS, ARGUMENTS_BUILT, handle, 0)
#define array_args(values) set_args(ARGS, ARGUMENTS_ARRAY, values, 0)
#define host_args(block, bytes, placeholders, count) \
	patched(set_args(ARGS, ARGUMENTS_BLOCK, block, bytes), 0, placeholders, count)

/* On most model-bound streams rtKernelLaunch takes its block to be in device memory. */
#define either_args(block, bytes) \
	(memory_is_on_device(block) ? device_args(block, bytes) : host_args(block, bytes, NULL, 0))

/* The three structures that describe a block name these fields alike. */
#define described_args(ok, it, more_pairs, more_count)                                   \
	(!CAN_READ(ok, it) ? device_args(NULL, 0)                                        \
	 : (it)->isNoNeedH2DCopy                                                         \
		 ? device_args((it)->args, (it)->argsSize)                               \
		 : patched(host_args((it)->args, (it)->argsSize, (it)->hostInputInfoPtr, \
				     (it)->hostInputInfoNum),                            \
			   1, more_pairs, more_count))
#define rt_args(ok, it) described_args(ok, it, &(it)->tilingAddrOffset, !!(it)->hasTiling)
#define aicpu_args(ok, it) \
	described_args(ok, it, (it)->kernelOffsetInfoPtr, (it)->kernelOffsetInfoNum)

ALWAYS_INLINE struct arguments *set_args(struct arguments *arguments, enum argument_form form,
					 const void *at, size_t bytes)
{
	arguments->form = form;
	arguments->at = at;
	arguments->bytes = bytes;
	arguments->patches[0].count = arguments->patches[1].count = 0;
	return arguments;
}

/* Every kind of placeholder is a pair of 32-bit offsets. */
ALWAYS_INLINE struct arguments *patched(struct arguments *arguments, size_t list, const void *pairs,
					size_t count)
{
	arguments->patches[list] = (struct patch_list){ pairs, pairs ? count : 0 };
	return arguments;
}

ALWAYS_INLINE struct kernel_ref cpu_name(bool ok, const char *name)
{
	if (!name || (ok && !*name))
		return called(TASK_AI_CPU);
	return (struct kernel_ref){ .route = ROUTE_NAME, .handle = name, .unchecked = !ok };
}

/* One AI CPU function serves many operators, so the operator's name says more. */
ALWAYS_INLINE struct kernel_ref cpu_names(bool ok, const rtKernelLaunchNames_t *names)
{
	rtKernelLaunchNames_t copy;
	char first;

	if (!fetch(ok, &copy, names, sizeof(copy)))
		return called(TASK_AI_CPU);
	return cpu_name(ok,
			fetch(ok, &first, copy.opName, 1) && first ? copy.opName : copy.kernelName);
}

struct kernel_ref cpu_operator(bool ok, uint32_t type, const char *name,
			       const rtAicpuArgsEx_t *args);

ALWAYS_INLINE struct operation *launch_of(struct operation *operation, struct kernel_ref kernel,
					  uint32_t blocks, bool raw)
{
	operation->launch.kernel = kernel;
	operation->launch.blocks = blocks;
	operation->launch.raw = raw;
	return OPERATION(LAUNCH);
}

#define launches(kernel, blocks, stream, arguments) \
	(arguments, on(stream, launch_of(operation, kernel, blocks, false)))
#define launches_task(name, stream) launches_raw(name, NULL, stream)
#define launches_ffts(task, stream) launches_raw(TASK_FFTS_PLUS, task, stream)
#define launches_raw(name, task, stream)                        \
	(device_args(NULL, 0), operation->launch.ffts = (task), \
	 on(stream, launch_of(operation, called(name), 0, true)))

#define CONFIGURED (&this_thread->configured)
#define launches_configured(kernel) \
	launches(kernel, CONFIGURED->blocks, CONFIGURED->stream, handle_args(CONFIGURED))

#define launches_fusion(ok, fusion, stream, args) \
	decode_fusion(launches_task(TASK_FUSION, stream), ok, fusion, args)
struct operation *decode_fusion(struct operation *operation, bool ok,
				const rtFunsionTaskInfo_t *fusion, const rtFusionArgsEx_t *args);

/* rtGeneralCtrl stands for one of several other calls, with their parameters in an array. */
#define controls(ok, parameters, count, type) decode_control(operation, ok, parameters, count, type)
struct operation *decode_control(struct operation *operation, bool ok, const uintptr_t *parameters,
				 uint32_t count, uint32_t type);

#endif
