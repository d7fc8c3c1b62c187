/* Which row of one run is which row of another. */
#ifndef NPUINJECT_ANALYSIS_PAIRING_H
#define NPUINJECT_ANALYSIS_PAIRING_H

#include "analysis/summary.h"

/* As compare_names(), but a name from a JSON report equals the one that it was written from. */
int compare_across(const char *a, const char *b);

/* Sets each row's `order`. */
void number_appearances(struct summary *summary);

/* In all runs, of the row or of whichever candidate a run chose in its place. */
static inline uint64_t compared_launches(const struct summary_row *row)
{
	return row->row->chosen_launches
		       ?: row->row->launches - row->row->failed + row->row->executions;
}

/* Either row may be NULL. */
typedef void pair_taker(const struct summary_row *base, const struct summary_row *new,
			void *context);

/*
 * Hands over every row once, but for the candidates that an autotuner rejected. Those that match a
 * varied row come as one, which is in the pool.
 */
void pair_rows(struct obstack *pool, const struct summary *base, const struct summary *new,
	       pair_taker *take, void *context);

/* An order that is the same for a run and for its report: by case, operator and appearance. */
int compare_appearances(const struct summary_row *a, const struct summary_row *b);

#endif
