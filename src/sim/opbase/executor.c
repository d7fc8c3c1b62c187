#include "sim/opbase/executor.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static aclError load(struct prebuilt *binary)
{
	const char *chip = aclrtGetSocName();
	bool one_kind_of_core = chip && strstr(chip, "Ascend310");
	aclrtBinaryLoadOption magic = {
		.type = ACL_RT_BINARY_LOAD_OPT_MAGIC,
		.value.magic = one_kind_of_core ? ACL_RT_BINARY_MAGIC_ELF_AICORE
						: ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE,
	};

	return aclrtBinaryLoadFromData(binary->start, binary->end - binary->start,
				       &(aclrtBinaryLoadOptions){ &magic, 1 }, &binary->handle);
}

static aclError find_function(const struct step *step, aclrtFuncHandle *function)
{
	aclError error;

	pthread_mutex_lock(&loading);
	error = step->binary->handle ? ACL_SUCCESS : load(step->binary);
	pthread_mutex_unlock(&loading);
	return error ? error
		     : aclrtBinaryGetFunctionByEntry(step->binary->handle, step->key, function);
}

/*
 * The arguments are the operands, the workspace, a placeholder, and the tiling that it points at.
 */
static aclError launch(const struct step *step, aclrtStream stream)
{
	uint64_t words[MAX_OPERANDS + 2 + sizeof(step->tiling) / sizeof(uint64_t)] = { 0 };
	aclrtPlaceHolderInfo tiling;
	aclrtFuncHandle function;
	aclError error = find_function(step, &function);
	uint32_t count;

	if (error)
		return error;
	for (count = 0; count < MAX_OPERANDS && step->operands[count]; count++)
		words[count] = tensor_address(step->operands[count]);
	tiling.addrOffset = (count + 1) * sizeof(words[0]);
	tiling.dataOffset = (count + 2) * sizeof(words[0]);
	memcpy(&words[count + 2], &step->tiling, sizeof(step->tiling));
	return aclrtLaunchKernelWithHostArgs(function, step->blocks, stream, NULL, words,
					     tiling.dataOffset + sizeof(step->tiling), &tiling, 1);
}

aclnnStatus npusim_executor_new(const aclOpExecutor *plan, uint64_t *workspace_bytes,
				aclOpExecutor **executor)
{
	if (!workspace_bytes || !executor)
		return ACLNN_ERR_PARAM_NULLPTR;
	*executor = malloc(sizeof(*plan));
	if (!*executor)
		return ACLNN_ERR_INNER_CREATE_EXECUTOR;
	**executor = *plan;
	*workspace_bytes = 0;
	return ACLNN_SUCCESS;
}

aclnnStatus npusim_executor_run(aclOpExecutor *executor, aclrtStream stream)
{
	aclError error = ACL_SUCCESS;

	if (!executor)
		return ACLNN_ERR_PARAM_NULLPTR;
	for (size_t at = 0; at < MAX_STEPS && !error; at++)
		if (executor->steps[at].blocks)
			error = launch(&executor->steps[at], stream);
	if (!executor->repeatable)
		free(executor);
	return error ? ACLNN_ERR_RUNTIME_ERROR : ACLNN_SUCCESS;
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor)
{
	if (!executor)
		return ACLNN_ERR_INNER_NULLPTR;
	executor->repeatable = true;
	return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor)
{
	if (!executor)
		return ACLNN_ERR_INNER_NULLPTR;
	free(executor);
	return ACLNN_SUCCESS;
}
