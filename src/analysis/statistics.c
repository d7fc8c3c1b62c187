#include "analysis/statistics.h"

#include <math.h>

#include "base/hash.h"
#include "base/macros.h"

/* Hoare's selection: afterwards no value before `rank` is larger, and none after it is smaller. */
static void select_rank(float *values, size_t count, size_t rank)
{
	ptrdiff_t low = 0, high = (ptrdiff_t)count - 1;

	for (uint64_t round = 0; low < high; round++) {
		float pivot = values[low + hash_term(count, round) % (uint64_t)(high - low + 1)];
		ptrdiff_t left = low, right = high;

		while (left <= right) {
			while (values[left] < pivot)
				left++;
			while (values[right] > pivot)
				right--;
			if (left <= right) {
				float swapped = values[left];

				values[left++] = values[right];
				values[right--] = swapped;
			}
		}
		if (right < (ptrdiff_t)rank)
			low = left;
		if (left > (ptrdiff_t)rank)
			high = right;
	}
}

double quantile(float *values, size_t count, double fraction)
{
	double position, below, above = INFINITY;
	size_t rank;

	if (!count)
		return NAN;
	position = fraction * (double)(count - 1);
	rank = (size_t)position;
	select_rank(values, count, rank);
	below = values[rank];
	if (rank + 1 == count)
		return below;
	for (size_t at = rank + 1; at < count; at++)
		above = MIN_OF(above, values[at]);
	return below + (above - below) * (position - (double)rank);
}

struct statistics statistics_of(float *values, size_t count)
{
	struct statistics result = { count, NAN, NAN, NAN, NAN, NAN };

	if (!count)
		return result;
	result.total = 0;
	result.min = result.max = values[0];
	for (size_t at = 0; at < count; at++) {
		result.total += values[at];
		result.min = MIN_OF(result.min, values[at]);
		result.max = MAX_OF(result.max, values[at]);
	}
	result.median = quantile(values, count, 0.5);
	result.p95 = quantile(values, count, 0.95);
	return result;
}
