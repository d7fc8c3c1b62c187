#include "common.h"

/* Adds into the output. For one block. */
NPU_INLINE void run(bool real, const uint32_t *x, uint32_t *out, struct tiling tiling)
{
	uint64_t slab = tiling.reduced * tiling.inner, length = tiling.outer * slab;

	for (uint64_t at = first_tile(); at < length; at += tile_step()) {
		uint64_t count = tile_length(at, length);
		const union element *tile = read_tile(0, x + at, count);

		for (uint64_t i = at; i < at + count; i++) {
			uint32_t *cell = out + i / slab * tiling.inner + i % tiling.inner;
			union element sum = { .u32 = npu_load_u32(cell) };

			npu_store_u32(cell, plus(real, sum, tile[i - at]).u32);
		}
		npu_work_ns(count / 8);
	}
	npu_flush();
}

BOTH_TYPES(ReduceSum_5e47e6e2afb2e1368df09735cc13205a,
	   (const uint32_t *x, uint32_t *out, LAST_PARAMETERS), x, out, read_tiling(tiling))
