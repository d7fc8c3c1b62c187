#include <npuinject/kernel.h>

#include "shape.h"

/* The blocks take the tiles in turn. */
#define EACH_TILE(at, length) \
	for (uint64_t at = npu_block_idx() * TILE; at < (length); at += npu_block_num() * TILE)

NPU_INLINE NPU_LOCAL float *fetch_tile(NPU_GM const float *from)
{
	npu_dma_in(npu_local(0), from, TILE_BYTES);
	return (NPU_LOCAL float *)npu_local(0);
}

NPU_KERNEL void scale(NPU_GM float *out, NPU_GM const float *in, uint64_t length, int64_t factor)
{
	EACH_TILE(at, length) {
		NPU_LOCAL float *tile = fetch_tile(in + at);

		for (uint32_t i = 0; i < TILE; i++)
			tile[i] *= (float)factor;
		npu_work_ns(TILE / 64);
		npu_dma_out(out + at, tile, TILE_BYTES);
	}
}
NPU_PARAMETERS(scale, 4);

NPU_KERNEL void relu(NPU_GM float *values, uint64_t length)
{
	EACH_TILE(at, length) {
		NPU_LOCAL float *tile = fetch_tile(values + at);

		for (uint32_t i = 0; i < TILE; i++)
			tile[i] = tile[i] > 0 ? tile[i] : 0;
		npu_work_ns(TILE / 64);
		npu_dma_out(values + at, tile, TILE_BYTES);
	}
}
NPU_PARAMETERS(relu, 2);

NPU_KERNEL void block_sum(NPU_GM float *sums, NPU_GM const float *values, uint64_t length)
{
	float sum = 0;

	EACH_TILE(at, length) {
		NPU_LOCAL float *tile = fetch_tile(values + at);

		for (uint32_t i = 0; i < TILE; i++)
			sum += tile[i];
		npu_work_ns(TILE / 16);
	}
	npu_store_f32(&sums[npu_block_idx() * SUM_STRIDE], sum);
	npu_flush();
}
NPU_PARAMETERS(block_sum, 3);
