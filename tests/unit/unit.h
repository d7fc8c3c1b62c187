#ifndef NPUINJECT_TESTS_UNIT_H
#define NPUINJECT_TESTS_UNIT_H

#include <check.h>
#include <stdint.h>

/* Each test program defines this, and main.c runs what it adds. */
void add_tests(TCase *tests);

/* A seeded generator, so that a failure repeats. */
static inline uint64_t next_random(uint64_t *state)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return *state ^ *state >> 29;
}

#endif
