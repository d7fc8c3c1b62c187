/* Made-up kernel times, as noisy as msprof's on a 910B. docs/compare.md lists the parts. */
#ifndef NPUINJECT_BENCH_DEVICE_NOISE_H
#define NPUINJECT_BENCH_DEVICE_NOISE_H

#include <stddef.h>
#include <stdint.h>

enum {
	MOST_LAUNCHES = 300,
	LONGEST_CYCLE = 8,
};

/* What stays the same from run to run. Times are in microseconds. */
struct noisy_kernel {
	double median;
	double spread;
	double correlation; /* of a launch with the one before */
	double cycle[LONGEST_CYCLE];
	size_t cycle_length;
	size_t slow_start;
	size_t launches;
};

double uniform(uint64_t *state, double low, double high);
struct noisy_kernel draw_kernel(uint64_t *state);

/* By how much a run differs as a whole. `unrest` multiplies all that differs between runs. */
double draw_run_shift(uint64_t *state, double unrest);
void draw_run(uint64_t *state, const struct noisy_kernel *kernel, double run_shift, double unrest,
	      float *samples);

#endif
