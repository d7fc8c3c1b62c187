/* The kernels of the test programs. */
#include <npuinject/kernel.h>

NPU_KERNEL void spin(uint64_t ns)
{
	npu_work_ns(ns);
}
NPU_PARAMETERS(spin, 1);

/* Adds in place, so a launch that is lost or repeated shows in the result. */
NPU_INLINE void add_in_place(NPU_GM uint64_t *total, uint64_t amount)
{
	if (npu_block_idx())
		return;
	npu_store_u64(total, npu_load_u64(total) + amount);
	npu_flush();
}

NPU_KERNEL void add(NPU_GM uint64_t *total, uint64_t amount)
{
	add_in_place(total, amount);
}
NPU_PARAMETERS(add, 2);

NPU_KERNEL void add_42(NPU_GM uint64_t *total, uint64_t amount)
{
	add_in_place(total, amount);
}

NPU_KERNEL void add_from(NPU_GM uint64_t *total, NPU_GM const uint64_t *amount)
{
	add_in_place(total, npu_load_u64(amount));
}

NPU_KERNEL void add_through(NPU_GM const uint64_t *table, uint64_t amount)
{
	add_in_place((NPU_GM uint64_t *)npu_load_u64(table), amount);
}

NPU_INLINE void read_all(NPU_GM const uint8_t *buffer, uint64_t bytes)
{
	for (uint64_t at = 0; at < bytes; at += 32768)
		npu_dma_touch(buffer + at, 32768);
}

NPU_KERNEL void read_a(NPU_GM const uint8_t *buffer, uint64_t bytes)
{
	read_all(buffer, bytes);
}

NPU_KERNEL void read_b(NPU_GM const uint8_t *buffer, uint64_t bytes)
{
	read_all(buffer, bytes);
	npu_work_ns(1000);
}

/* Only their names matter: tiling keys, the halves of a mix kernel, and C++. */
#define NAMED(name)                           \
	NPU_KERNEL void name(uint64_t unused) \
	{                                     \
		(void)unused;                 \
	}

NAMED(Op_1a2b_7)
NAMED(Op_1a2b_1001)
NAMED(fused_3_mix_aic)
NAMED(fused_3_mix_aiv)
NAMED(_ZN3ops5scaleEPfm)
