#include "common.h"

NPU_INLINE void run(bool real, uint32_t *out, struct tiling tiling)
{
	union element *zeros = npu_local(0);

	(void)real;
	for (uint64_t i = 0; i < TILE; i++)
		zeros[i].u32 = 0;
	for (uint64_t at = first_tile(); at < tiling.inner; at += tile_step())
		write_tile(out + at, zeros, tile_length(at, tiling.inner));
}

BOTH_TYPES(MemSet_3d22a4b76d562a9e30a212c6f1e2e24f, (uint32_t * out, LAST_PARAMETERS), out,
	   read_tiling(tiling))
