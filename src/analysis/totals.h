/* A summary's groups. */
#ifndef NPUINJECT_ANALYSIS_TOTALS_H
#define NPUINJECT_ANALYSIS_TOTALS_H

#include "analysis/summary.h"

/* Once the rows are named. Leaves the groups in the order of compare_groups(). */
void summarize_groups(struct summary *summary);

/* Orders summary groups by what names them. */
int compare_groups(const void *left, const void *right);

#endif
