/* Reduces fractions, and says what it is about to do. It never ends for a numerator of 0. */
#include <npuinject/rpc.h>

#include "shape.h"

NPU_INLINE uint64_t common_divisor(uint64_t a, uint64_t b, NPU_GM uint64_t *steps)
{
	while (a != b) {
		if (a > b)
			a -= b;
		else
			b -= a;
		npu_store_u64(steps, npu_load_u64(steps) + 1);
		npu_work_ns(200);
	}
	return a;
}

NPU_KERNEL void reduce(NPU_GM uint64_t *lines)
{
	NPU_GM uint64_t *line = lines + npu_block_idx() * LINE_WORDS;

	for (uint64_t at = 0; at < FRACTIONS; at++) {
		uint64_t above = npu_load_u64(&line[2 * at]),
			 below = npu_load_u64(&line[2 * at + 1]);
		uint64_t begun, divisor;

		npu_printf("reducing %d/%d\n", above, below);
		begun = npu_span_begin();
		divisor = common_divisor(above, below, &line[LINE_WORDS - 1]);
		npu_span_end("divisor", begun);
		npu_store_u64(&line[2 * at], above / divisor);
		npu_store_u64(&line[2 * at + 1], below / divisor);
	}
	npu_flush();
	npu_printf("done\n");
}
NPU_PARAMETERS(reduce, 1);
