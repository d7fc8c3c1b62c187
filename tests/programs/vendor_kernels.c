/* Stand-ins for the two kernels that come with CANN, with their names and their arguments. */
#include <npuinject/kernel.h>

NPU_KERNEL void ClearL2Cache(NPU_GM const uint8_t *buffer, NPU_GM const uint64_t *slice_at)
{
	uint64_t slice = npu_load_u64(slice_at);

	for (uint64_t at = 0; at < slice; at += 65536)
		npu_dma_touch(buffer + npu_block_idx() * slice + at,
			      slice - at < 65536 ? (uint32_t)(slice - at) : 65536);
}

NPU_KERNEL void EmptyKernel(void)
{
}
