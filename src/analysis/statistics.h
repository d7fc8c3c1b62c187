#ifndef NPUINJECT_ANALYSIS_STATISTICS_H
#define NPUINJECT_ANALYSIS_STATISTICS_H

#include <stddef.h>

/* With no values, everything but the count is NAN. */
struct statistics {
	size_t count;
	double total;
	double min;
	double median;
	double p95;
	double max;
};

/* Both reorder the values, which must be finite, and take time in proportion to their number. */
struct statistics statistics_of(float *values, size_t count);

/* Interpolates between the two nearest ranks, as R, NumPy and spreadsheets do by default. */
double quantile(float *values, size_t count, double fraction);

#endif
