/* A profile's rows with their statistics, named so that they can be told apart, and in order. */
#ifndef NPUINJECT_ANALYSIS_SUMMARY_H
#define NPUINJECT_ANALYSIS_SUMMARY_H

#include "analysis/activity.h"
#include "analysis/graphs.h"
#include "analysis/ranks.h"
#include "analysis/statistics.h"
#include "import/profile.h"

struct timing_summary {
	struct statistics all;
	const double *run_medians; /* one for each repetition that has samples */
	const double *run_steady;  /* likewise; these two as in struct estimate */
	const double *run_errors;
	size_t runs;
};

struct summary_row {
	const struct kernel *kernel;
	const struct kernel_row *row;
	const struct timing *timing;	    /* the row's own, or its warm half; may be NULL */
	const struct timing_summary *times; /* NULL without samples */
	const char *cache;		    /* "keep" or "clear"; NULL in `record` */
	bool is_warm_half;   /* of --cache both: totals leave it out, as they have its other half */
	double total_us;     /* a launch without a sample of its own counts as the median. Or NAN */
	const char *label;   /* the operator, or the whole name when that is overloaded */
	const char *variant; /* what, blocks apart, sets it off from its namesakes; or NULL */
	bool blocks_differ;  /* among its namesakes */
	bool types_differ;
	uint32_t place; /* in the order that does not depend on times */
	uint32_t order; /* of its first launch, among those of its operator and case */
	double weight;	/* what it is ranked by */
};

struct summary_group {
	struct group totals; /* a range's include those of the ranges within it */
	double self_us;	     /* on the device, outside those */
	uint64_t rows;	     /* by op and by case: how many it sums, */
	const char **chosen; /* and the titles of the chosen ones */
	unsigned chosen_count;
};

struct summary {
	const struct profile *profile;
	struct obstack pool;
	VECTOR(struct summary_row) rows;
	VECTOR(struct summary_group) groups;
	struct graph_summary graphs;
	/* These two cost a pass over the traces, and are empty until the caller finds them. */
	struct activity activity;
	struct ranks ranks;
	size_t rows_left_out;
	size_t groups_left_out;
	struct statistics floor;
	uint32_t runs;
	bool has_order;	       /* the rows do */
	const char *selection; /* the options that chose launches; only their command knows them */

	/* What shares are shares of: totals over all rows, and over all groups. */
	double device_us;
	double host_us;
	double group_host_us;
	uint64_t estimated_launches; /* in device_us as their rows' medians */
	uint64_t missing_launches;   /* not in it, since their rows have no sample */
	uint64_t missing_rows;
};

/* 0 when it varies, or is not known. */
static inline uint32_t row_blocks(const struct summary_row *row)
{
	return row->kernel->blocks_varied ? 0 : ROW_BLOCKS(row->row->key);
}

/* Rows and groups come in an order that does not depend on times. */
void summary_make(struct summary *summary, const struct profile *profile);

/* Puts the largest totals first, the device's before the host's, and leaves out all after `top`. */
void summary_rank(struct summary *summary, size_t top);

void summary_release(struct summary *summary);

#endif
