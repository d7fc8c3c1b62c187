#include <npuinject/kernel.h>

/* The floats that a block handles at a time. The vectors' length must be a multiple of it. */
#define TILE 4096UL
#define TILE_BYTES (TILE * sizeof(float))

/* y = max(x, 0). The blocks take the tiles in turn. */
NPU_KERNEL void relu(NPU_GM const float *x, NPU_GM float *y, uint64_t length)
{
	NPU_LOCAL float *tile = (NPU_LOCAL float *)npu_local(0);

	for (uint64_t at = npu_block_idx() * TILE; at < length; at += npu_block_num() * TILE) {
		npu_dma_in(tile, x + at, TILE_BYTES);
		for (uint32_t i = 0; i < TILE; i++)
			tile[i] = tile[i] > 0 ? tile[i] : 0;
		/* What that loop costs on the simulator. A device ignores it. */
		npu_work_ns(TILE / 4);
		npu_dma_out(y + at, tile, TILE_BYTES);
	}
}
