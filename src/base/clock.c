#include "base/clock.h"

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

struct clock_pair clock_pair_now(void)
{
	struct clock_pair best = { 0 };
	uint64_t tightest = UINT64_MAX;

	/* Being preempted between the readings would skew the pair, so keep the tightest try. */
	for (int try = 0; try < 3; try++) {
		uint64_t before = clock_ticks();
		uint64_t ns = clock_ns(CLOCK_MONOTONIC);
		uint64_t gap = clock_ticks() - before;

		if (gap <= tightest) {
			tightest = gap;
			best = (struct clock_pair){ before + gap / 2, ns };
		}
	}
	return best;
}
