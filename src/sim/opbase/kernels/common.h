/* What the operators' kernels share. They are built for the simulator alone. */
#ifndef NPUINJECT_SIM_OPBASE_KERNELS_COMMON_H
#define NPUINJECT_SIM_OPBASE_KERNELS_COMMON_H

#include <npuinject/kernel.h>
#include <stdbool.h>

#include "../tiling.h"

/* Two kernels named as CANN's prebuilt ones are. Both call run(), which is told the type. */
#define BOTH_TYPES(stem, parameters, ...)                      \
	KERNEL(stem, KEY_FLOAT, parameters, true, __VA_ARGS__) \
	KERNEL(stem, KEY_INT32, parameters, false, __VA_ARGS__)
#define KERNEL(...) KERNEL_WITH_KEY(__VA_ARGS__)
#define KERNEL_WITH_KEY(stem, key, parameters, ...)              \
	NPU_KERNEL void stem##_high_performance_##key parameters \
	{                                                        \
		run(__VA_ARGS__);                                \
	}

#define LAST_PARAMETERS void *workspace __attribute__((unused)), const uint32_t *tiling

/* How many of the elements DMA can move. The rest go one by one. */
NPU_INLINE uint64_t whole_units(uint64_t count)
{
	return count - count % (NPU_DMA_ALIGN / sizeof(uint32_t));
}

/* Into one of the tiles of the core's buffer. */
NPU_INLINE union element *read_tile(uint32_t slot, const uint32_t *from, uint64_t count)
{
	union element *tile = npu_local(slot * TILE * sizeof(*tile));

	if (whole_units(count))
		npu_dma_in(tile, from, whole_units(count) * sizeof(*tile));
	for (uint64_t at = whole_units(count); at < count; at++)
		tile[at].u32 = npu_load_u32(from + at);
	return tile;
}

NPU_INLINE void write_tile(uint32_t *to, const union element *tile, uint64_t count)
{
	/* The cache may hold the last line from before the DMA, and would write all of it back. */
	npu_flush();
	if (whole_units(count))
		npu_dma_out(to, tile, whole_units(count) * sizeof(*tile));
	for (uint64_t at = whole_units(count); at < count; at++)
		npu_store_u32(to + at, tile[at].u32);
	npu_flush();
}

NPU_INLINE struct tiling read_tiling(const uint32_t *from)
{
	struct tiling tiling;

	__builtin_memcpy(&tiling, read_tile(0, from, sizeof(tiling) / sizeof(*from)),
			 sizeof(tiling));
	return tiling;
}

NPU_INLINE uint64_t tile_length(uint64_t at, uint64_t length)
{
	return length - at < TILE ? length - at : TILE;
}

/* The blocks take the tiles in turn. */
NPU_INLINE uint64_t first_tile(void)
{
	return npu_block_idx() * TILE;
}

NPU_INLINE uint64_t tile_step(void)
{
	return npu_block_num() * TILE;
}

NPU_INLINE union element plus(bool real, union element a, union element b)
{
	return real ? (union element){ .f32 = a.f32 + b.f32 }
		    : (union element){ .u32 = a.u32 + b.u32 };
}

NPU_INLINE union element times(bool real, union element a, union element b)
{
	return real ? (union element){ .f32 = a.f32 * b.f32 }
		    : (union element){ .u32 = a.u32 * b.u32 };
}

#endif
