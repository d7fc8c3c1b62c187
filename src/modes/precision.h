#ifndef NPUINJECT_MODES_PRECISION_H
#define NPUINJECT_MODES_PRECISION_H

#include <stddef.h>

/*
 * How far the true median may lie from that of the values, as a fraction of it, at 95% confidence.
 * It assumes no distribution. Sorts the values. Infinite for fewer than six.
 */
double median_uncertainty(float *values, size_t count);

#endif
