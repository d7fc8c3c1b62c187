/* Every way to launch becomes one struct launch. */
#ifndef NPUINJECT_HOOKS_EFFECTS_LAUNCH_H
#define NPUINJECT_HOOKS_EFFECTS_LAUNCH_H

#include "core/memory.h"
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

#define device_args() ((struct arguments){ .form = ARGUMENTS_UNSEEN })
#define handle_args(handle) ((struct arguments){ .form = ARGUMENTS_BUILT, .at = handle })
#define array_args(values) ((struct arguments){ .form = ARGUMENTS_ARRAY, .at = values })

/* Every kind of placeholder is a pair of 32-bit offsets. */
ALWAYS_INLINE struct patch_list patch_list(const void *pairs, size_t count)
{
	return (struct patch_list){ pairs, pairs ? count : 0 };
}

ALWAYS_INLINE struct arguments host_args(const void *block, size_t bytes, const void *placeholders,
					 size_t count)
{
	return (struct arguments){
		ARGUMENTS_BLOCK, block, bytes, { patch_list(placeholders, count) }
	};
}

/* On most model-bound streams rtKernelLaunch takes its block to be in device memory. */
ALWAYS_INLINE struct arguments either_args(const void *block, size_t bytes)
{
	return range_holds(device_address_range(), (uintptr_t)block)
		       ? device_args()
		       : host_args(block, bytes, NULL, 0);
}

#define DESCRIBED_ARGS(ok, args)                                                       \
	((ok) && !(args)->isNoNeedH2DCopy                                              \
		 ? host_args((args)->args, (args)->argsSize, (args)->hostInputInfoPtr, \
			     (args)->hostInputInfoNum)                                 \
		 : device_args())

ALWAYS_INLINE struct arguments rt_args(bool ok, const rtArgsEx_t *args)
{
	struct arguments arguments = DESCRIBED_ARGS(ok, args);

	if (arguments.form == ARGUMENTS_BLOCK)
		arguments.patches[1] = patch_list(&args->tilingAddrOffset, args->hasTiling != 0);
	return arguments;
}

ALWAYS_INLINE struct arguments aicpu_args(bool ok, const rtAicpuArgsEx_t *args)
{
	struct arguments arguments = DESCRIBED_ARGS(ok, args);

	if (arguments.form == ARGUMENTS_BLOCK)
		arguments.patches[1] =
			patch_list(args->kernelOffsetInfoPtr, args->kernelOffsetInfoNum);
	return arguments;
}

ALWAYS_INLINE struct kernel_ref cpu_name(bool ok, const char *name)
{
	if (!name || (ok && !*name))
		return called(TASK_AI_CPU);
	return (struct kernel_ref){ .route = ROUTE_NAME, .handle = name, .unchecked = !ok };
}

ALWAYS_INLINE struct kernel_ref cpu_names(bool ok, const rtKernelLaunchNames_t *names)
{
	rtKernelLaunchNames_t copy;

	return cpu_name(ok, fetch(ok, &copy, names, sizeof(copy)) ? copy.kernelName : NULL);
}

EFFECT launches(struct kernel_ref kernel, uint32_t blocks, aclrtStream stream,
		struct arguments arguments)
{
	return on(stream, OPERATION(LAUNCH, .launch = { .kernel = kernel,
							.blocks = blocks,
							.arguments = arguments }));
}

EFFECT launches_configured(struct kernel_ref kernel)
{
	const struct configured_launch *configured = &this_thread->configured;

	return launches(kernel, configured->blocks, configured->stream, handle_args(configured));
}

EFFECT launches_task(const char *name, aclrtStream stream)
{
	return on(stream, OPERATION(LAUNCH, .launch = { .kernel = called(name), .raw = true }));
}

struct operation launches_fusion(bool ok, const rtFunsionTaskInfo_t *fusion, aclrtStream stream,
				 const rtFusionArgsEx_t *args);

/* rtGeneralCtrl stands for one of several other calls, with their parameters in an array. */
struct operation controls(bool ok, const uintptr_t *parameters, uint32_t count, uint32_t type);

#endif
