/* What tells apart the rows that share a name. */
#ifndef NPUINJECT_ANALYSIS_VARIANT_H
#define NPUINJECT_ANALYSIS_VARIANT_H

#include "analysis/summary.h"

/* Orders summary rows by label, case, tensors, tiling key, arguments, blocks and binary. */
int compare_identities(const void *left, const void *right);

/* Takes rows in that order, labelled with operators. Sets label, variant and what differs. */
void name_variants(struct obstack *pool, struct summary_row *rows, size_t count);

/* All that tells a row from the others of its case, on one line. */
const char *row_title(struct obstack *pool, const struct summary_row *row);

/* NULL first, and numbers within the texts by their value. */
int compare_names(const char *a, const char *b);

#endif
