#include <npuinject/kernel.h>

NPU_KERNEL void work(uint64_t ns)
{
	npu_work_ns(ns);
}

NPU_KERNEL void store(NPU_GM uint64_t *word, uint64_t value, uint64_t flush)
{
	npu_store_u64(word, value);
	if (flush)
		npu_flush();
}
NPU_PARAMETERS(store, 3);

NPU_KERNEL void store_directly(NPU_GM uint64_t *word, uint64_t value)
{
	*word = value;
}

NPU_KERNEL void number_blocks(NPU_GM uint64_t *words, uint64_t stride)
{
	npu_store_u64(&words[npu_block_idx() * stride], npu_block_num() * 100 + npu_block_idx());
	npu_flush();
}

NPU_KERNEL void copy(NPU_GM uint8_t *to, NPU_GM const uint8_t *from, uint64_t bytes)
{
	npu_dma_in(npu_local(0), from, (uint32_t)bytes);
	npu_dma_out(to, npu_local(0), (uint32_t)bytes);
}

/* Reads the first word again after DMA has replaced it with the fifth, before and after a flush. */
NPU_KERNEL void read_stale(NPU_GM uint64_t *words, NPU_GM uint64_t *seen)
{
	uint64_t stale;

	npu_load_u64(words);
	npu_dma_in(npu_local(0), words + 4, NPU_DMA_ALIGN);
	npu_dma_out(words, npu_local(0), NPU_DMA_ALIGN);
	stale = npu_load_u64(words);
	npu_flush();
	npu_store_u64(&seen[0], stale);
	npu_store_u64(&seen[1], npu_load_u64(words));
	npu_flush();
}

NPU_KERNEL void touch(NPU_GM const uint8_t *bytes, uint64_t size, uint64_t step, uint64_t stride)
{
	for (uint64_t at = 0; at < size; at += stride)
		npu_dma_touch(bytes + at, (uint32_t)step);
}

NPU_KERNEL void spin_until_set(NPU_GM const uint64_t *word)
{
	while (!npu_load_u64(word))
		npu_flush();
}

NPU_KERNEL void time_work(NPU_GM uint64_t *ticks, uint64_t ns)
{
	uint64_t before = npu_clock();

	npu_work_ns(ns);
	npu_store_u64(ticks, npu_clock() - before);
	npu_flush();
}

NPU_KERNEL void trap(void)
{
	__builtin_trap();
}

static uint64_t first = 10, second = 20;
static uint64_t *const counters[] = { &first, &second };

NPU_KERNEL void count(NPU_GM uint64_t *word, uint64_t which)
{
	*word = ++*counters[which];
}

NPU_KERNEL void tenth(NPU_GM uint64_t *word, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
		      uint64_t e, uint64_t f, uint64_t g, uint64_t h, uint64_t i)
{
	*word = a + b + c + d + e + f + g + h + i * 1000;
}

NPU_KERNEL void both_5_mix_aic(NPU_GM uint64_t *words)
{
	words[0] = 1;
}

NPU_KERNEL void both_5_mix_aiv(NPU_GM uint64_t *words)
{
	words[1] = 2;
}

NPU_KERNEL void add(NPU_GM uint64_t *word, uint64_t amount, uint64_t ns)
{
	npu_work_ns(ns);
	npu_store_u64(word, npu_load_u64(word) + amount);
	npu_flush();
}

NPU_KERNEL void stamp(NPU_GM uint64_t *word)
{
	npu_store_u64(word, npu_clock());
	npu_flush();
}

#define WORDS_PER_LINE (NPU_CACHE_LINE / sizeof(uint64_t))

NPU_INLINE void await(NPU_GM const uint64_t *word, uint64_t value)
{
	while (npu_load_u64(word) < value)
		npu_flush();
}

NPU_INLINE void publish(NPU_GM uint64_t *word, uint64_t value)
{
	npu_store_u64(word, value);
	npu_flush();
}

/* Each block gives its core's number plus one in a line of its own, and waits for all the lines. */
NPU_KERNEL void meet(NPU_GM uint64_t *lines, uint64_t first, uint64_t count)
{
	publish(lines + (first + npu_block_idx()) * WORDS_PER_LINE, npusim_core_idx() + 1);
	for (uint64_t at = 0; at < count; at++)
		await(lines + at * WORDS_PER_LINE, 1);
}

NPU_KERNEL void answer(NPU_GM uint64_t *lines, uint64_t rounds, uint64_t ns)
{
	for (uint64_t round = 1; round <= rounds; round++) {
		await(lines, round);
		npu_work_ns(ns);
		publish(lines + WORDS_PER_LINE, round);
	}
}

NPU_KERNEL void wait_for_ticks(NPU_GM const uint64_t *word, uint64_t ticks)
{
	for (uint64_t end = npu_clock() + ticks; !npu_load_u64(word) && npu_clock() < end;)
		npu_flush();
}

/* For the AI CPU. The arguments are the address of two lines, and the result. */
NPU_KERNEL uint32_t ask(NPU_GM const uint64_t *args)
{
	NPU_GM uint64_t *lines = (NPU_GM uint64_t *)args[0];

	if (lines) {
		publish(lines, 1);
		await(lines + WORDS_PER_LINE, 1);
	}
	return (uint32_t)args[1];
}
