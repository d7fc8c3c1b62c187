#include "device_noise.h"

#include <math.h>
#include <stdbool.h>

#include "base/hash.h"
#include "base/macros.h"

#define QUANTUM_US 0.02

/* Of 78 real series: how many had a median in each range, and their warm spread in percent. */
static const struct {
	double series, least_us, most_us, least_spread, most_spread;
} classes[] = {
	{ 31, 2, 5, 2.5, 6.3 },
	{ 33, 5, 50, 0.3, 6.6 },
	{ 13, 50, 1000, 0.08, 0.51 },
	{ 1, 1000, 80000, 0.86, 0.86 },
};

double uniform(uint64_t *state, double low, double high)
{
	uint64_t bits = hash_word(hash_word(*state += HASH_GOLDEN));

	return low + (high - low) * ((double)(bits >> 11) + 0.5) * 0x1p-53;
}

static bool happens(uint64_t *state, double chance)
{
	return uniform(state, 0, 1) < chance;
}

static double normal(uint64_t *state)
{
	double radius = sqrt(-2 * log(uniform(state, 0, 1)));

	return radius * cos(uniform(state, 0, 2 * M_PI));
}

/* Student's t with four degrees, scaled to a deviation of 1: now and then it is far out. */
static double heavy_tailed(uint64_t *state)
{
	double product = uniform(state, 0, 1);

	product *= uniform(state, 0, 1);
	return normal(state) / sqrt(-log(product));
}

struct noisy_kernel draw_kernel(uint64_t *state)
{
	static const size_t launch_counts[] = { 30, 100, MOST_LAUNCHES };
	double series = uniform(state, 0, 78), start = uniform(state, 0, 73);
	struct noisy_kernel kernel;
	size_t range = 0;

	while (range + 1 < ARRAY_SIZE(classes) && (series -= classes[range].series) > 0)
		range++;
	kernel.median =
		exp(uniform(state, log(classes[range].least_us), log(classes[range].most_us)));
	kernel.spread = kernel.median / 100 *
			uniform(state, classes[range].least_spread, classes[range].most_spread);
	kernel.correlation = uniform(state, -0.3, 0.8);
	kernel.cycle_length =
		happens(state, 0.5) ? 4 : (size_t)uniform(state, 2, LONGEST_CYCLE + 1);
	for (size_t at = 0; at < kernel.cycle_length; at++)
		kernel.cycle[at] = normal(state);
	kernel.slow_start = start < 63	 ? (size_t)uniform(state, 0, 4)
			    : start < 66 ? 5
			    : start < 72 ? 10
					 : 60;
	kernel.launches = launch_counts[(size_t)uniform(state, 0, 3)];
	return kernel;
}

double draw_run_shift(uint64_t *state, double unrest)
{
	return unrest * 0.003 * heavy_tailed(state);
}

void draw_run(uint64_t *state, const struct noisy_kernel *kernel, double run_shift, double unrest,
	      float *samples)
{
	double own_shift = hypot(0.005 * kernel->median, 0.02) * unrest * heavy_tailed(state);
	double level = kernel->median * (1 + run_shift) + own_shift;
	double drift = kernel->spread * 0.5 * normal(state), wander = normal(state);
	double launches = (double)kernel->launches, first_cost = uniform(state, 8, 13);
	size_t spell = happens(state, 0.05) ? (size_t)uniform(state, 0, launches) : MOST_LAUNCHES;

	for (size_t at = 0; at < kernel->launches; at++) {
		double noise, us;

		wander = kernel->correlation * wander +
			 sqrt(1 - kernel->correlation * kernel->correlation) * normal(state);
		noise = 0.8 * wander + 0.6 * kernel->cycle[at % kernel->cycle_length];
		noise += 0.1 * (noise * noise - 1); /* a skewness of about 0.6 */
		if (happens(state, 0.0033))
			noise += uniform(state, 5, 30);
		us = level + kernel->spread * noise + drift * ((double)at / launches - 0.5);
		if (at < kernel->slow_start)
			us += at < 10 ? first_cost : 0.2 * fmin(level, 50);
		if (at >= spell && at < spell + 6)
			us *= 1.3;
		samples[at] = (float)(QUANTUM_US * round(us / QUANTUM_US));
	}
}
