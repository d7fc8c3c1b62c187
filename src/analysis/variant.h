/* What tells apart the rows that share a name. */
#ifndef NPUINJECT_ANALYSIS_VARIANT_H
#define NPUINJECT_ANALYSIS_VARIANT_H

#include "analysis/summary.h"

/* Orders summary rows by label, tiling key, arguments, blocks and binary. */
int compare_identities(const void *left, const void *right);

/* Takes rows in that order, labelled with short names. Sets label, variant and blocks_differ. */
void name_variants(struct obstack *pool, struct summary_row *rows, size_t count);

#endif
