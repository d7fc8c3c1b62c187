/* Several rows of a kernel as one, to set against a run in which that kernel is varied. */
#ifndef NPUINJECT_ANALYSIS_FOLD_H
#define NPUINJECT_ANALYSIS_FOLD_H

#include "analysis/summary.h"

/*
 * Takes one or more rows in the order of their first launch. It goes by their statistics, which a
 * report has too. The result is in the pool, has the tensors of `varied`, and is good only for a
 * comparison.
 */
const struct summary_row *fold_rows(struct obstack *pool, const struct summary_row *const *rows,
				    size_t count, const struct summary_row *varied);

#endif
