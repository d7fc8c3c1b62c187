/* Finds the bytes of guards that no longer hold their pattern. src/inject/guard.h is its other
 * half. */
#include <npuinject/kernel.h>

#define STEP_BYTES 8192
#define LINE_WORDS (NPU_CACHE_LINE / 8)
#define SAMPLE_BYTES 16

/* The pattern is two bytes, of which the low one lies at even addresses. */
NPU_INLINE uint64_t word_of(uint64_t pattern)
{
	return pattern * 0x0001000100010001;
}

/* Widens [*first, *last) to the changed bytes of one word, as far as they lie in [start, end). */
NPU_INLINE void note_word(uint64_t address, uint64_t changes, uint64_t start, uint64_t end,
			  uint64_t *first, uint64_t *last)
{
	for (; changes; changes >>= 8, address++) {
		if (!(changes & 0xff) || address < start || address >= end)
			continue;
		if (!*last)
			*first = address;
		*last = address + 1;
	}
}

NPU_INLINE void search(uint64_t start, uint64_t end, uint64_t word, uint64_t *first, uint64_t *last)
{
	NPU_LOCAL uint64_t *words = (NPU_LOCAL uint64_t *)npu_local(0);

	for (uint64_t at = start - start % NPU_DMA_ALIGN; at < end; at += STEP_BYTES) {
		uint32_t bytes = (uint32_t)(end - at < STEP_BYTES ? end - at : STEP_BYTES);

		npu_dma_in(words, (NPU_GM const uint8_t *)at, bytes);
		for (uint64_t i = 0; i < bytes / 8; i++)
			if (words[i] != word)
				note_word(at + 8 * i, words[i] ^ word, start, end, first, last);
	}
}

NPU_INLINE uint64_t sample(uint64_t from, uint64_t end)
{
	uint64_t bytes = 0;

	for (uint64_t i = 0; i < 8 && from + i < end; i++)
		bytes |= (uint64_t)npu_load_u8((NPU_GM const uint8_t *)(from + i)) << 8 * i;
	return bytes;
}

/* A store writes back its whole line, so the line that a guard shares with the buffer is left. */
NPU_INLINE void mend(uint64_t start, uint64_t kept, uint64_t first, uint64_t last, uint64_t word)
{
	for (uint64_t at = first - first % 8; at < last; at += 8)
		if (at - at % NPU_CACHE_LINE >= start && at >= start + kept)
			npu_store_u64((NPU_GM uint64_t *)at, word);
}

/*
 * A span is two words: its start; and its size, above 8 bits that count the leading bytes not to
 * mend, above a pattern of 16. It ends where a cache line does. Each gets a line of results: the
 * first changed byte, the end of the last (0 for none), the bytes from the first on, and in its
 * last word the ticket.
 */
NPU_KERNEL void npuinject_guard(NPU_GM uint64_t *results, NPU_GM const uint64_t *spans,
				uint64_t count, uint64_t ticket)
{
	npu_flush();
	for (uint64_t at = npu_block_idx(); at < count; at += npu_block_num()) {
		NPU_GM uint64_t *result = results + at * LINE_WORDS;
		uint64_t start = npu_load_u64(spans + 2 * at),
			 rest = npu_load_u64(spans + 2 * at + 1);
		uint64_t word = word_of(rest & 0xffff), first = 0, last = 0;

		search(start, start + (rest >> 24), word, &first, &last);
		npu_store_u64(result, first);
		npu_store_u64(result + 1, last);
		for (uint64_t i = 0; i < SAMPLE_BYTES / 8; i++)
			npu_store_u64(result + 2 + i, sample(first + 8 * i, last));
		npu_store_u64(result + LINE_WORDS - 1, ticket);
		mend(start, rest >> 16 & 0xff, first, last, word);
		npu_flush();
	}
}
NPU_PARAMETERS(npuinject_guard, 4);
