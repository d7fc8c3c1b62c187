/* Captured in a graph, it notes the time at each replay. src/inject/stamp.h has the layout. */
#include <npuinject/kernel.h>

#define HEADER_WORDS 8
#define CLOCK_BITS 36
#define LAG_BITS 12
#define LOW(bits) (((uint64_t)1 << (bits)) - 1)

/* Without a ring it does nothing, and so serves as the empty kernel between two others. */
NPU_KERNEL void npuinject_stamp(NPU_GM uint64_t *ring, uint64_t column, uint64_t width,
				uint64_t depth)
{
	uint64_t entered = npu_clock(), replay, lag;
	NPU_GM uint64_t *cell;

	if (!ring)
		return;
	replay = npu_load_u64(&ring[0]);
	if (!column) {
		npu_store_u64(&ring[0], ++replay);
		npu_store_u64(&ring[1], entered);
	}
	/* How long memory takes varies, so that is over before the next kernel's time begins. */
	cell = &ring[HEADER_WORDS + replay % depth * width + column];
	(void)npu_load_u64(cell);
	lag = npu_clock() - entered;
	lag = lag < LOW(LAG_BITS) ? lag : LOW(LAG_BITS);
	npu_store_u64(cell, (replay << LAG_BITS | lag) << CLOCK_BITS | (entered & LOW(CLOCK_BITS)));
	npu_flush();
}
NPU_PARAMETERS(npuinject_stamp, 4);
