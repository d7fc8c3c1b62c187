#ifndef NPUINJECT_BASE_CLOCK_H
#define NPUINJECT_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)

/* One moment on both clocks. Two of them give the counter's rate. */
struct clock_pair {
	uint64_t ticks;
	uint64_t ns; /* CLOCK_MONOTONIC */
};

/* The processor's counter, unfenced: a fence costs more than the error that it removes. */
static inline uint64_t clock_ticks(void)
{
#if defined(__x86_64__)
	return __builtin_ia32_rdtsc();
#else
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
#endif
}

uint64_t clock_ns(clockid_t clock);
struct clock_pair clock_pair_now(void);

/* Capped at 136 years, so that adding it to a clock cannot overflow. */
static inline uint64_t seconds_to_ns(uint64_t seconds)
{
	return (seconds < UINT32_MAX ? seconds : UINT32_MAX) * NS_PER_SECOND;
}

#endif
