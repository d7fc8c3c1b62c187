/* The kernels of races.sh. All work on 32-bit words. */
#include <npuinject/kernel.h>

NPU_KERNEL void put(NPU_GM uint32_t *out, uint64_t from, uint64_t to, uint64_t value)
{
	for (uint64_t at = from; at < to; at++)
		npu_store_u32(&out[at], (uint32_t)value);
	npu_flush();
}
NPU_PARAMETERS(put, 4);

NPU_KERNEL void add(NPU_GM uint32_t *out, NPU_GM const uint32_t *in, uint64_t from, uint64_t to,
		    uint64_t addend)
{
	for (uint64_t at = from; at < to; at++)
		npu_store_u32(&out[at], npu_load_u32(&in[at]) + (uint32_t)addend);
	npu_flush();
}
NPU_PARAMETERS(add, 5);

NPU_KERNEL void largest(NPU_GM float *out, NPU_GM const float *in, uint64_t count)
{
	float most = 0;

	for (uint64_t at = 0; at < count; at++)
		if (npu_load_f32(&in[at]) > most)
			most = npu_load_f32(&in[at]);
	npu_store_f32(out, most);
	npu_flush();
}
NPU_PARAMETERS(largest, 3);

/* Its target is two pointers away, where no argument reaches. */
NPU_KERNEL void count_far(NPU_GM const uint64_t *table)
{
	NPU_GM const uint64_t *next = (NPU_GM const uint64_t *)npu_load_u64(table);
	NPU_GM uint32_t *counter = (NPU_GM uint32_t *)npu_load_u64(next);

	npu_store_u32(counter, npu_load_u32(counter) + 1);
	npu_flush();
}
NPU_PARAMETERS(count_far, 1);

NPU_KERNEL void stamp(NPU_GM uint32_t *out)
{
	npu_store_u32(out, (uint32_t)npu_clock());
	npu_flush();
}
NPU_PARAMETERS(stamp, 1);

/* Waits for another kernel to fill `in`, and then adds one to it. */
NPU_KERNEL void consume(NPU_GM uint32_t *out, NPU_GM const uint32_t *in)
{
	while (!npu_load_u32(in))
		npu_flush();
	npu_store_u32(out, npu_load_u32(in) + 1);
	npu_flush();
}
NPU_PARAMETERS(consume, 2);

/* Follows a wild pointer if the word is all ones. */
NPU_KERNEL void trust(NPU_GM uint32_t *out, NPU_GM const uint32_t *in)
{
	npu_store_u32(npu_load_u32(in) == UINT32_MAX ? out + (UINT64_C(1) << 40) : out, 1);
	npu_flush();
}
NPU_PARAMETERS(trust, 2);
