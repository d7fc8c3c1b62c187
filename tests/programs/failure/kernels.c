/* The kernels of job.c: the common ones, and one that never ends. */
#include "../kernels.c" // NOLINT(bugprone-suspicious-include)

NPU_KERNEL void forever(NPU_GM const uint64_t *flag)
{
	while (!npu_load_u64(flag))
		npu_flush();
}
