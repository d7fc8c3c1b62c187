/* A comparison in each of its formats. */
#ifndef NPUINJECT_OUTPUT_COMPARE_H
#define NPUINJECT_OUTPUT_COMPARE_H

#include "analysis/comparison.h"
#include "output/table.h"

#define SIMULATED_NOTE "These times are from the simulator, and do not predict a real chip's."

void compare_write_text(const struct comparison *comparison, FILE *out);
void compare_write_markdown(const struct comparison *comparison, FILE *out);
void compare_write_html(const struct comparison *comparison, FILE *out);
void compare_write_json(const struct comparison *comparison, FILE *out);
void compare_write_junit(const struct comparison *comparison, FILE *out);

/* For sorting pairs: those that people want to see come first. */
int compare_interest(const void *left, const void *right);

/* A table's `describe`, for items that are pairs. */
void describe_pair(struct row *row, const void *pair, const void *context);

/* Such as "slower: 10.00 us -> 12.00 us, +20.0% (+18.1% to +21.9%); ...". It is in the pool. */
const char *spell_pair(struct obstack *pool, const struct pair *pair);

#endif
