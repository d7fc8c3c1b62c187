/*
 * Counts the alarms of `npuinject compare`, and of two plain rules, on the same samples.
 * Usage: calibrate FIRST_SEED SEEDS UNREST	on made-up runs
 *        calibrate BASE NEW			on two real ones
 */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/comparison.h"
#include "device_noise.h"
#include "import/intake.h"
#include "import/source.h"

#define SLOWDOWN 1.1F

enum {
	KERNEL_COUNT = 50,
	MOST_RUNS = 3,
};

enum rule {
	OURS,
	OURS_INCONCLUSIVE,
	PLAIN_THRESHOLD,
	MANN_WHITNEY,
	RULES,
};

struct sample_of_side {
	float us;
	enum side side;
};

static float samples[SIDES][KERNEL_COUNT][MOST_RUNS][MOST_LAUNCHES];
static struct noisy_kernel kernels[KERNEL_COUNT];

static int by_time(const void *left, const void *right)
{
	const struct sample_of_side *a = left, *b = right;

	return ORDER_OF(a->us, b->us);
}

/* Two-sided at 5%, by the normal approximation with ties corrected for; and NEW is the slower. */
static bool mann_whitney_alarms(const struct pair *pair)
{
	VECTOR(struct sample_of_side) all = { 0 };
	double counts[SIDES] = { 0 }, ranks = 0, ties = 0, count, variance;

	for (enum side side = BASE; side < SIDES; side++)
		foreach(series, &pair->rows[side]->timing->series)
			foreach(us, &series->us) {
				*VECTOR_ADD(&all) = (struct sample_of_side){ *us, side };
				counts[side]++;
			}
	VECTOR_SORT(&all, by_time);
	for (size_t first = 0, end; first < all.count; first = end) {
		double news = 0;

		for (end = first; end < all.count && all.items[end].us == all.items[first].us;
		     end++)
			news += all.items[end].side == NEW;
		ranks += news * (double)(first + end + 1) / 2;
		ties += pow((double)(end - first), 3) - (double)(end - first);
	}
	free(all.items);
	count = counts[BASE] + counts[NEW];
	variance = counts[BASE] * counts[NEW] / 12 * (count + 1 - ties / (count * (count - 1)));
	return ranks - counts[NEW] * (count + 1) / 2 > 1.959964 * sqrt(variance);
}

/* With a culprit, only an alarm that names it counts. Releases the profiles. */
static void count_alarms(struct profile profiles[SIDES], const char *culprit,
			 unsigned counts[RULES])
{
	struct gate gate = GATE_DEFAULT;
	struct summary summaries[SIDES];
	struct comparison comparison;
	bool alarms[RULES] = { false };

	summary_make(&summaries[BASE], &profiles[BASE]);
	summary_make(&summaries[NEW], &profiles[NEW]);
	comparison_make(&comparison, &summaries[BASE], &summaries[NEW], &gate);
	alarms[OURS] = !culprit && comparison.result == RESULT_REGRESSION;
	alarms[OURS_INCONCLUSIVE] = comparison.result == RESULT_INCONCLUSIVE;
	foreach(pair, &comparison.pairs) {
		if (isnan(pair->change.us) ||
		    (culprit && strcmp(pair_row(pair)->label, culprit) != 0))
			continue;
		alarms[OURS] |= pair->change.verdict == VERDICT_SLOWER;
		alarms[PLAIN_THRESHOLD] |= pair->rows[NEW]->times->all.median >
					   1.05 * pair->rows[BASE]->times->all.median;
		alarms[MANN_WHITNEY] = alarms[MANN_WHITNEY] || mann_whitney_alarms(pair);
	}
	for (enum rule rule = 0; rule < RULES; rule++)
		counts[rule] += alarms[rule];
	comparison_release(&comparison);
	for (enum side side = BASE; side < SIDES; side++) {
		summary_release(&summaries[side]);
		profile_release(&profiles[side]);
	}
}

static void make_profile(struct profile *profile, enum side side, uint32_t runs, bool slowed)
{
	struct intake intake;

	intake_open(&intake, profile, "", NULL);
	profile->stored_runs = runs;
	for (size_t kernel = 0; kernel < KERNEL_COUNT; kernel++) {
		const char *name = pool_format(&profile->run.pool, "k%zu", kernel);
		struct kernel_row *row =
			intake_row(&intake, &(struct row_identity){ .symbol = name });
		struct sample sample = { .outcome = OUTCOME_MEASURED };

		for (uint32_t run = 0; run < runs; run++)
			for (size_t at = 0; at < kernels[kernel].launches; at++) {
				sample.device_us = samples[side][kernel][run][at] *
						   (slowed && !kernel ? SLOWDOWN : 1);
				timing_add(row->timing, &sample, run);
				row->launches++;
			}
	}
	intake_close(&intake);
}

static void draw_samples(uint64_t seed, double unrest)
{
	uint64_t state = seed << 32;

	for (size_t kernel = 0; kernel < KERNEL_COUNT; kernel++)
		kernels[kernel] = draw_kernel(&state);
	for (enum side side = BASE; side < SIDES; side++)
		for (size_t run = 0; run < MOST_RUNS; run++) {
			double shift = draw_run_shift(&state, unrest);

			for (size_t kernel = 0; kernel < KERNEL_COUNT; kernel++)
				draw_run(&state, &kernels[kernel], shift, unrest,
					 samples[side][kernel][run]);
		}
}

static void print_counts(const unsigned counts[RULES])
{
	for (enum rule rule = 0; rule < RULES; rule++)
		printf("%u%c", counts[rule], rule + 1 < RULES ? ' ' : '\n');
}

/* A line for each of: unchanged and slowed with three runs a side, and the same with one. */
static void calibrate(uint64_t first_seed, uint64_t seeds, double unrest)
{
	unsigned counts[4][RULES] = { 0 };

	for (uint64_t seed = first_seed; seed < first_seed + seeds; seed++) {
		draw_samples(seed, unrest);
		for (size_t line = 0; line < ARRAY_SIZE(counts); line++) {
			uint32_t runs = line < 2 ? MOST_RUNS : 1;
			struct profile profiles[SIDES];

			make_profile(&profiles[BASE], BASE, runs, false);
			make_profile(&profiles[NEW], NEW, runs, line % 2);
			count_alarms(profiles, line % 2 ? "k0" : NULL, counts[line]);
		}
	}
	for (size_t line = 0; line < ARRAY_SIZE(counts); line++)
		print_counts(counts[line]);
}

int main(int argc, char **argv)
{
	struct profile profiles[SIDES];
	unsigned counts[RULES] = { 0 };

	if (argc == 4) {
		calibrate(strtoull(argv[1], NULL, 10), strtoull(argv[2], NULL, 10),
			  strtod(argv[3], NULL));
		return EXIT_SUCCESS;
	}
	if (argc != 3)
		errx(EXIT_FAILURE, "usage: calibrate FIRST_SEED SEEDS UNREST | BASE NEW");
	for (enum side side = BASE; side < SIDES; side++)
		if (!source_load(&profiles[side], argv[1 + side], BY_KERNEL, NULL))
			errx(EXIT_FAILURE, "%s", profiles[side].run.refusal);
	count_alarms(profiles, NULL, counts);
	print_counts(counts);
	return EXIT_SUCCESS;
}
