/* Every launch entry point describes its call as one struct launch. */
#ifndef NPUINJECT_SIM_RT_LAUNCH_H
#define NPUINJECT_SIM_RT_LAUNCH_H

#include "sim/device/mailbox.h"
#include "sim/rt/binary.h"
#include "sim/rt/stream.h"

#define MAX_HANDLE_PARAMETERS 128

struct launch {
	struct function *function;
	const char *name; /* of an AI CPU kernel that has no function */
	bool fused;
	uint32_t blocks;
	rtStream_t stream;
	const rtKernelLaunchCfg_t *config;
	const rtArgsEx_t *args;
	struct cpu_code cpu; /* with the name */
	uint64_t cpu_args_offset;
};

enum core_kind {
	ON_CUBE,
	ON_VECTOR,
	ON_CPU,
};

struct kernel_task {
	struct task task;
	struct function *function; /* may be gone by now */
	struct half halves[2];
	enum core_kind kind;
	uint64_t tiling_key;
	uint32_t blocks;
	uint64_t limit_ns;
	rtArgsSizeInfo_t exception_info;
	struct traffic traffic;

	char *name;
	uint64_t args_address; /* where the program keeps them on the device, or 0 */
	uint64_t args_copy;    /* the runtime's copy, when placeholders point into it */
	uint64_t cpu_args_offset;
	uint32_t args_size;
	uint8_t args[];
};

/* launch.c */
int launch_kernel(const struct launch *launch);

/* What rtSetExceptionExtInfo left for this thread's next launch. */
rtArgsSizeInfo_t take_exception_info(void);
void describe_exception_info(const rtArgsSizeInfo_t *info, FILE *line);

/* kernel.c */
extern const struct task_type kernel_type, fusion_type;

/* args.c: the view of a finished args handle. It uses the given array for the placeholders. */
int args_handle_view(rtArgsHandle handle, rtArgsEx_t *args,
		     rtHostInputInfo_t placeholders[MAX_HANDLE_PARAMETERS]);
int launch_args_view(rtLaunchArgsHandle handle, const rtArgsEx_t **args);

#endif
