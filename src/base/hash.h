/* Fast hashes, not cryptographic. Runs store their values, so they must never change. */
#ifndef NPUINJECT_BASE_HASH_H
#define NPUINJECT_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

/* One multiplication, folded so that every bit of each word reaches every bit of the result. */
static inline uint64_t hash_pair(uint64_t left, uint64_t right)
{
#ifdef __x86_64__
	/* In a loop, gcc 12 passes a 128-bit product through the stack. */
	uint64_t high;

	__asm__("mulq %2" : "+a"(left), "=d"(high) : "r"(right) : "cc");
	return left ^ high;
#else
	__uint128_t product = (__uint128_t)left * right;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
#endif
}

static inline uint64_t hash_word(uint64_t word)
{
	return hash_pair(word, UINT64_C(0xd6e8feb86659fd93));
}

/* The word at an index of a sequence. Sum these: the terms do not wait for each other. */
static inline uint64_t hash_term(uint64_t word, size_t index)
{
	return hash_word(word ^ ((index + 1) * HASH_GOLDEN));
}

uint64_t hash_bytes(const void *bytes, size_t size);

#endif
