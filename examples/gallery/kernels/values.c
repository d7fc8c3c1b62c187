/* The kernels of the programs about order, numbers and never-written memory. */
#include <npuinject/kernel.h>

/* y = a * x + b */
NPU_KERNEL void affine(NPU_GM const float *x, NPU_GM float *y, uint64_t count, uint64_t a,
		       uint64_t b)
{
	for (uint64_t i = 0; i < count; i++)
		npu_store_f32(y + i, (float)(int32_t)a * npu_load_f32(x + i) + (float)(int32_t)b);
	npu_flush();
}
NPU_PARAMETERS(affine, 5);

/* total += sum(x) */
NPU_KERNEL void add_up(NPU_GM const float *x, NPU_GM float *total, uint64_t count)
{
	float sum = npu_load_f32(total);

	for (uint64_t i = 0; i < count; i++)
		sum += npu_load_f32(x + i);
	npu_store_f32(total, sum);
	npu_flush();
}
NPU_PARAMETERS(add_up, 3);

/* y = x / (total + guard) */
NPU_KERNEL void normalize(NPU_GM const float *x, NPU_GM const float *total, NPU_GM float *y,
			  uint64_t count, uint64_t guard)
{
	float divisor = npu_load_f32(total) + (guard ? 1e-6F : 0);

	for (uint64_t i = 0; i < count; i++)
		npu_store_f32(y + i, npu_load_f32(x + i) / divisor);
	npu_flush();
}
NPU_PARAMETERS(normalize, 5);

/* x = x * x */
NPU_KERNEL void square(NPU_GM float *x, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		npu_store_f32(x + i, npu_load_f32(x + i) * npu_load_f32(x + i));
	npu_flush();
}
NPU_PARAMETERS(square, 2);

/* y[i] = the mean of x[i] and its two neighbours, from `first` up to `end`. */
NPU_KERNEL void smooth(NPU_GM const float *x, NPU_GM float *y, uint64_t first, uint64_t end)
{
	for (uint64_t i = first; i < end; i++)
		npu_store_f32(y + i, (npu_load_f32(x + i - 1) + npu_load_f32(x + i) +
				      npu_load_f32(x + i + 1)) /
					     3);
	npu_flush();
}
NPU_PARAMETERS(smooth, 4);

/* Each block sums a row of x into sums[block * stride]. */
NPU_KERNEL void row_sums(NPU_GM const float *x, NPU_GM float *sums, uint64_t columns,
			 uint64_t stride)
{
	float sum = 0;

	for (uint64_t i = 0; i < columns; i++)
		sum += npu_load_f32(x + npu_block_idx() * columns + i);
	npu_store_f32(sums + npu_block_idx() * stride, sum);
	npu_flush();
}
NPU_PARAMETERS(row_sums, 4);

/* Each block moves a row of x, through its own buffer, to the row before in y. */
NPU_KERNEL void scroll(NPU_GM const float *x, NPU_GM float *y, uint64_t columns)
{
	uint32_t bytes = (uint32_t)(columns * sizeof(float));

	npu_dma_in(npu_local(0), x + (npu_block_idx() + 1) * columns, bytes);
	npu_dma_out(y + npu_block_idx() * columns, npu_local(0), bytes);
}
NPU_PARAMETERS(scroll, 3);
