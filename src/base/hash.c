#include "base/hash.h"

#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
	const uint8_t *next = bytes;
	uint64_t sum = size, word;
	size_t index = 0;

	for (; size >= sizeof(word); size -= sizeof(word), next += sizeof(word)) {
		memcpy(&word, next, sizeof(word));
		sum += hash_term(word, index++);
	}
	if (size) {
		word = 0;
		memcpy(&word, next, size);
		sum += hash_term(word, index);
	}
	return hash_word(sum);
}
