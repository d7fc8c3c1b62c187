/* What tells apart the rows that share a name. */
#ifndef NPUINJECT_ANALYSIS_VARIANT_H
#define NPUINJECT_ANALYSIS_VARIANT_H

#include "analysis/summary.h"

/* Orders summary rows by name, tiling key, arguments, blocks and binary. */
int compare_identities(const void *left, const void *right);

/* Sets label, variant and blocks_differ. The rows must be in that order. */
void name_variants(struct obstack *pool, struct summary_row *rows, size_t count);

#endif
