/* What libnnopbase.so does for libopapi.so: keeps an operator's launches, then makes them. */
#ifndef NPUINJECT_SIM_OPBASE_EXECUTOR_H
#define NPUINJECT_SIM_OPBASE_EXECUTOR_H

#include "sim/opbase/objects.h"
#include "sim/opbase/tiling.h"

enum {
	MAX_STEPS = 2,
	MAX_OPERANDS = 3,
};

/* The kernels of one operator, which are loaded when the first is launched. */
struct prebuilt {
	const char *start, *end;
	aclrtBinHandle handle;
};

struct step {
	struct prebuilt *binary;
	uint64_t key;
	uint32_t blocks;			 /* 0 when there is nothing to do */
	const aclTensor *operands[MAX_OPERANDS]; /* inputs, then the output */
	struct tiling tiling;
};

struct aclOpExecutor {
	struct step steps[MAX_STEPS];
	bool repeatable;
};

/* The end of the first phase: hands the program a copy of the plan. */
ACLNN_API aclnnStatus npusim_executor_new(const aclOpExecutor *plan, uint64_t *workspace_bytes,
					  aclOpExecutor **executor);

/* The second phase. Destroys the executor, unless that is repeatable. */
ACLNN_API aclnnStatus npusim_executor_run(aclOpExecutor *executor, aclrtStream stream);

#endif
