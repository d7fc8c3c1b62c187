/* The body of an operator of two inputs. The operator defines combine(). */
#ifndef NPUINJECT_SIM_OPBASE_KERNELS_PAIRWISE_H
#define NPUINJECT_SIM_OPBASE_KERNELS_PAIRWISE_H

#include "common.h"

NPU_INLINE union element combine(bool real, union element x, union element y, union element alpha);

NPU_INLINE void run(bool real, const uint32_t *x, const uint32_t *y, uint32_t *out,
		    struct tiling tiling)
{
	for (uint64_t at = first_tile(); at < tiling.inner; at += tile_step()) {
		uint64_t count = tile_length(at, tiling.inner);
		union element *left = read_tile(0, x + at, count);
		union element *right = read_tile(1, y + at, count);

		for (uint64_t i = 0; i < count; i++)
			left[i] = combine(real, left[i], right[i], tiling.alpha);
		npu_work_ns(count / 8);
		write_tile(out + at, left, count);
	}
}

#define PAIRWISE_KERNELS(stem)                                                                   \
	BOTH_TYPES(stem, (const uint32_t *x, const uint32_t *y, uint32_t *out, LAST_PARAMETERS), \
		   x, y, out, read_tiling(tiling))

#endif
