/* These are right for the sizes that they were written for. The host programs get the sizes wrong.
 */
#include <npuinject/kernel.h>

#define COPY_TILE 256

/* y[i] = i + 0.1 */
NPU_KERNEL void ramp(NPU_GM float *y, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		npu_store_f32(y + i, (float)(int32_t)i + 0.1F);
	npu_flush();
}
NPU_PARAMETERS(ramp, 2);

/* y = x, a whole tile at a time. */
NPU_KERNEL void copy_tiles(NPU_GM const float *x, NPU_GM float *y, uint64_t count)
{
	for (uint64_t at = npu_block_idx() * COPY_TILE; at < count;
	     at += npu_block_num() * COPY_TILE) {
		npu_dma_in(npu_local(0), x + at, COPY_TILE * sizeof(float));
		npu_dma_out(y + at, npu_local(0), COPY_TILE * sizeof(float));
	}
}
NPU_PARAMETERS(copy_tiles, 3);

/* y[i - 1] = x[i], from `first` on. */
NPU_KERNEL void shift_left(NPU_GM const float *x, NPU_GM float *y, uint64_t first, uint64_t count)
{
	for (uint64_t i = first; i < count; i++)
		npu_store_f32(y + i - 1, npu_load_f32(x + i));
	npu_flush();
}
NPU_PARAMETERS(shift_left, 4);

/* Sets the first `count` floats of each buffer that the table points at. */
NPU_KERNEL void set_each(NPU_GM const uint64_t *table, uint64_t buffers, uint64_t count)
{
	for (uint64_t at = 0; at < buffers; at++)
		for (uint64_t i = 0; i < count; i++)
			npu_store_f32((NPU_GM float *)npu_load_u64(table + at) + i, 1.1F);
	npu_flush();
}
NPU_PARAMETERS(set_each, 3);
