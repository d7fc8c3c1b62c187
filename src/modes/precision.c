#include "modes/precision.h"

#include <math.h>
#include <stdlib.h>

#include "base/macros.h"

static int compare(const void *left, const void *right)
{
	float a = *(const float *)left, b = *(const float *)right;

	return (a > b) - (a < b);
}

/*
 * The number of values below the true median is binomial: count / 2, give or take 0.98 sqrt(count).
 */
static size_t rank_of_lower_bound(size_t count)
{
	size_t rank = (count + 1) / 2;

	for (; rank; rank--) {
		double distance = (double)count / 2 - (double)rank + 0.5;

		if (distance * distance >= 0.98 * 0.98 * (double)count)
			break;
	}
	return rank;
}

double median_uncertainty(float *values, size_t count)
{
	size_t rank = rank_of_lower_bound(count);
	double median, farthest;

	if (!rank)
		return INFINITY;
	qsort(values, count, sizeof(*values), compare);
	median = ((double)values[(count - 1) / 2] + values[count / 2]) / 2;
	farthest = MAX_OF(median - values[rank - 1], values[count - rank] - median);
	return farthest > 0 ? farthest / median : 0;
}
