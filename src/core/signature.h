/*
 * A signature is a hash of a launch's arguments in which all device addresses look alike, and of
 * the shapes of the tensors at those addresses.
 */
#ifndef NPUINJECT_CORE_SIGNATURE_H
#define NPUINJECT_CORE_SIGNATURE_H

#include <string.h>

#include "core/builders.h"
#include "core/kernels.h"
#include "core/memory.h"
#include "core/tensors.h"

/* Stands for any device address, and so differs from a null pointer. */
#define SOME_ADDRESS UINT64_C(0xadd2e55add2e55ad)

ALWAYS_INLINE uint64_t masked_word(const uint8_t *bytes, size_t at, struct address_range range)
{
	uint64_t word;

	memcpy(&word, bytes + at * sizeof(word), sizeof(word));
	return range_holds(range, word) ? SOME_ADDRESS : word;
}

/* Two words a multiplication, and no multiplication waits for another. Never 0. */
ALWAYS_INLINE uint32_t signature_of_words(const uint8_t *bytes, size_t count, size_t size)
{
	const size_t pair = 2 * sizeof(uint64_t);
	struct address_range range = device_address_range();
	uint64_t sum = size * HASH_GOLDEN, salt = HASH_GOLDEN;

	if (count % 2)
		sum += hash_term(masked_word(bytes, count - 1, range), count - 1);
	for (const uint8_t *end = bytes + count / 2 * pair; bytes != end; bytes += pair) {
		sum += hash_pair(masked_word(bytes, 0, range) ^ salt,
				 masked_word(bytes, 1, range) + salt);
		salt += 2 * HASH_GOLDEN;
	}
	return (uint32_t)(sum ^ sum >> 32) ?: 1;
}

uint32_t signature_in_full(struct kernel *kernel, const struct launch *launch);
bool signature_is_described(const struct kernel *kernel, uint32_t signature);

/* Whole words with nothing to patch or look up, which can be hashed where they lie. */
ALWAYS_INLINE bool is_plain_block(const struct arguments *arguments)
{
	_Static_assert(!(SEEN_ARGUMENT_BYTES & (SEEN_ARGUMENT_BYTES - 1)),
		       "one mask tests the size");
	size_t odd_or_long = arguments->bytes & ~(SEEN_ARGUMENT_BYTES - sizeof(uint64_t));

	return arguments->form == ARGUMENTS_BLOCK &&
	       !(odd_or_long | arguments->patches[0].count | arguments->patches[1].count |
		 tensors_placed);
}

ALWAYS_INLINE uint32_t signature_of_block(const struct arguments *arguments)
{
	return signature_of_words(arguments->at, arguments->bytes / sizeof(uint64_t),
				  arguments->bytes);
}

#endif
