/* One operator in three parts, none of which can end alone. Each word counts rounds. */
#include <npuinject/kernel.h>

#include "shape.h"

/* Waits for another part to begin the next round, which it returns. */
NPU_INLINE uint64_t follow(NPU_GM uint64_t *state, unsigned own, unsigned other)
{
	uint64_t round = npu_load_u64(&state[own]) + 1;

	do
		npu_flush();
	while (npu_load_u64(&state[other]) < round);
	return round;
}

NPU_INLINE void publish(NPU_GM uint64_t *state, unsigned word, uint64_t value)
{
	npu_store_u64(&state[word], value);
	npu_flush();
}

/* For the AI CPU. The block holds the state's address, then the roles to play. */
NPU_KERNEL uint32_t DynTileFwkKernelServer(NPU_GM uint64_t *block)
{
	NPU_GM uint64_t *state = (NPU_GM uint64_t *)npu_load_u64(&block[0]);
	uint64_t roles = npu_load_u64(&block[1]), round = 0;

	if (npu_block_idx())
		return 0;
	if (roles & CONTROL)
		publish(state, PLANNED, round = follow(state, PLANNED, GREETED));
	if (roles & SCHEDULE)
		publish(state, DISPATCHED, round = follow(state, DISPATCHED, PLANNED));
	while (npu_load_u64(&state[DONE]) < round)
		npu_flush();
	return 0;
}

NPU_KERNEL uint32_t DynTileFwkKernelServerInit(NPU_GM uint64_t *block)
{
	(void)block;
	return 0;
}

/* The workers. */
NPU_KERNEL void PyPTO_sum_1(NPU_GM uint64_t *state)
{
	uint64_t round;

	if (npu_block_idx())
		return;
	publish(state, GREETED, npu_load_u64(&state[GREETED]) + 1);
	round = follow(state, DONE, DISPATCHED);
	npu_work_ns(40000);
	publish(state, TOTAL, npu_load_u64(&state[TOTAL]) + round);
	publish(state, DONE, round);
}
