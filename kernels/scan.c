/* Says whether a buffer holds a NaN or an infinity, so that only such a buffer is read back. */
#include <npuinject/kernel.h>

#define STEP_BYTES 32768

/* All ones in the bytes of the word at `at` that lie between the two offsets. */
NPU_INLINE uint64_t bytes_between(uint64_t at, uint64_t from, uint64_t to)
{
	uint64_t mask = ~(uint64_t)0;

	if (at + 8 <= from || at >= to)
		return 0;
	if (at < from)
		mask <<= 8 * (from - at);
	if (at + 8 > to)
		mask &= ~(uint64_t)0 >> 8 * (at + 8 - to);
	return mask;
}

/*
 * Looks at the bytes from `from` to `to` of `base`, which is aligned for DMA. `exponents` has the
 * exponent bits of each element in a word. Adding one to an exponent that is all ones, and to no
 * other, carries out of it. Each block has a cache line of `found`, and stores non-zero if it did.
 */
NPU_KERNEL void npuinject_scan(NPU_GM uint8_t *base, uint64_t from, uint64_t to, uint64_t exponents,
			       NPU_GM uint64_t *found)
{
	NPU_LOCAL uint64_t *words = (NPU_LOCAL uint64_t *)npu_local(0);
	uint64_t ones = exponents & ~(exponents << 1), carries = 0;
	uint64_t whole = (to + NPU_DMA_ALIGN - 1) / NPU_DMA_ALIGN * NPU_DMA_ALIGN;

	for (uint64_t at = npu_block_idx() * STEP_BYTES; at < whole && !carries;
	     at += npu_block_num() * STEP_BYTES) {
		uint64_t bytes = whole - at < STEP_BYTES ? whole - at : STEP_BYTES;

		npu_dma_in(words, base + at, (uint32_t)bytes);
		for (uint64_t word = 0; word < bytes / 8; word++) {
			uint64_t carry = ((words[word] & exponents) + ones) & ~exponents;

			if (carry)
				carries |= carry & bytes_between(at + 8 * word, from, to);
		}
	}
	npu_store_u64(found + npu_block_idx() * (NPU_CACHE_LINE / 8), carries);
	npu_flush();
}
NPU_PARAMETERS(npuinject_scan, 5);
