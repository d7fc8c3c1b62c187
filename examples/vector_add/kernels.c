#include <npuinject/kernel.h>

#include "shape.h"

/* z = x + y. The blocks take the tiles in turn. */
NPU_KERNEL void vector_add(NPU_GM float *z, NPU_GM const float *x, NPU_GM const float *y,
			   uint64_t length)
{
	NPU_LOCAL float *sum = (NPU_LOCAL float *)npu_local(0);
	NPU_LOCAL float *addend = (NPU_LOCAL float *)npu_local(TILE_BYTES);

	for (uint64_t at = npu_block_idx() * TILE; at < length; at += npu_block_num() * TILE) {
		npu_dma_in(sum, x + at, TILE_BYTES);
		npu_dma_in(addend, y + at, TILE_BYTES);
		for (uint32_t i = 0; i < TILE; i++)
			sum[i] += addend[i];
		npu_work_ns(TILE / 64);
		npu_dma_out(z + at, sum, TILE_BYTES);
	}
}
NPU_PARAMETERS(vector_add, 4);
