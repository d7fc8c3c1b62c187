/* Captured in a graph, it notes the time at each replay. src/inject/stamp.h has the layout. */
#include <npuinject/kernel.h>

#define HEADER_WORDS 8
#define TAG_SHIFT 48

/* Without a ring it does nothing, and so serves as the empty kernel between two others. */
NPU_KERNEL void npuinject_stamp(NPU_GM uint64_t *ring, uint64_t column, uint64_t width,
				uint64_t depth)
{
	uint64_t now = npu_clock(), replay;

	if (!ring)
		return;
	replay = npu_load_u64(&ring[0]);
	if (!column) {
		npu_store_u64(&ring[0], ++replay);
		npu_store_u64(&ring[1], now);
	}
	npu_store_u64(&ring[HEADER_WORDS + replay % depth * width + column],
		      replay << TAG_SHIFT | (now & (((uint64_t)1 << TAG_SHIFT) - 1)));
	npu_flush();
}
NPU_PARAMETERS(npuinject_stamp, 4);
