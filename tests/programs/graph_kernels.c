/* The kernels of the programs that test graphs, beside those that all test programs have. */
#include "kernels.c" /* NOLINT(bugprone-suspicious-include) */

NPU_KERNEL void spin_for(NPU_GM const uint64_t *ns)
{
	npu_work_ns(npu_load_u64(ns));
}

NPU_INLINE void greet_and_wait(NPU_GM uint64_t *own, NPU_GM const uint64_t *other)
{
	npu_store_u64(own, 1);
	do
		npu_flush();
	while (!npu_load_u64(other));
}

NPU_KERNEL void meet(NPU_GM uint64_t *own, NPU_GM const uint64_t *other)
{
	greet_and_wait(own, other);
}

NPU_KERNEL void meet_too(NPU_GM uint64_t *own, NPU_GM const uint64_t *other)
{
	greet_and_wait(own, other);
}
