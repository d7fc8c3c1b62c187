#include <npuinject/kernel.h>

/* Writes `bytes` bytes from `offset` on. No guard holds their value. */
NPU_KERNEL void poke(NPU_GM uint8_t *buffer, int64_t offset, uint64_t bytes, uint64_t unused)
{
	(void)unused;
	for (uint64_t at = 0; at < bytes; at++)
		npu_store_u8(buffer + offset + at, 0x11);
	npu_flush();
}
NPU_PARAMETERS(poke, 4);

NPU_KERNEL void peek(NPU_GM const uint8_t *buffer, uint64_t unused)
{
	(void)unused;
	npu_load_u8(buffer);
}
NPU_PARAMETERS(peek, 2);

NPU_KERNEL void move(NPU_GM uint64_t *to, NPU_GM const uint64_t *from)
{
	npu_store_u64(to, npu_load_u64(from));
	npu_flush();
}
NPU_PARAMETERS(move, 2);

/* Ends only once another has raised `theirs`. */
NPU_KERNEL void meet(NPU_GM uint64_t *mine, NPU_GM const uint64_t *theirs)
{
	npu_store_u64(mine, 1);
	do
		npu_flush();
	while (!npu_load_u64(theirs));
}
NPU_PARAMETERS(meet, 2);
