/* Built once for each of the autotuner's candidates, which have a STEP and an OVERHEAD_NS each. */
#include <npuinject/kernel.h>

#ifndef STEP
#define STEP 1
#define OVERHEAD_NS 0
#endif

NPU_KERNEL void count_up(NPU_GM uint64_t *total, uint64_t length)
{
	npu_work_ns(OVERHEAD_NS + length / STEP * 100);
	npu_store_u64(total, npu_load_u64(total) + length);
	npu_flush();
}
