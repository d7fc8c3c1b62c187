/* Two runs side by side: a verdict on each kernel, on their total, and on the whole. */
#ifndef NPUINJECT_ANALYSIS_COMPARISON_H
#define NPUINJECT_ANALYSIS_COMPARISON_H

#include "analysis/change.h"
#include "analysis/summary.h"
#include "analysis/untimed.h"
#include "base/map.h"
#include "import/thresholds.h"

enum side {
	BASE,
	NEW,
	SIDES,
};

/* What makes a comparison inconclusive, as bits. */
enum doubt {
	DOUBT_MISSING = 1,
	DOUBT_UNSURE = 2,
};

enum result {
	RESULT_PASS,
	RESULT_REGRESSION,
	RESULT_INCONCLUSIVE,
};

/* Each ends with NULL. */
extern const char *const verdict_names[];
extern const char *const doubt_names[];
extern const char *const result_names[];

struct gate {
	struct thresholds thresholds;
	double total_percent; /* NAN: the kernels' own, weighted by their time */
	unsigned fail_on;     /* a bit for each verdict */
	unsigned allowed;     /* doubts */
	bool force;
};

#define GATE_DEFAULT                                                     \
	((struct gate){ .thresholds.usual = { .percent = 5, .us = 0.1 }, \
			.total_percent = NAN,                            \
			.fail_on = 1 << VERDICT_SLOWER })

struct pair {
	const struct summary_row *rows[SIDES]; /* NULL: not on that side */
	double us[SIDES];		       /* NAN: not timed */
	double launches[SIDES];		       /* in one run */
	struct threshold threshold;
	struct change change;
	struct untimed untimed; /* the worse of the sides' */
	bool case_is_one_sided;
	enum result result;
	const char *reason;
	bool differs; /* in more than its time; the reason says how */
};

struct texts {
	VECTOR(const char *) list;
};

struct comparison {
	const struct summary *sides[SIDES];
	const struct gate *gate;
	struct obstack pool;
	VECTOR(struct pair) pairs; /* by case, in an order that does not depend on times */
	struct pair total;	   /* which has no rows */
	struct map candidates;	   /* of autotuners: by 1 + the side, and binary */
	size_t counts[VERDICT_KINDS];
	size_t untimable[OUTCOME_KINDS]; /* rows that no run could time */
	enum result result;
	bool refused; /* there are no pairs then */
	bool simulated;
	struct texts reasons; /* why it did not pass */
	struct texts warnings;
};

void comparison_make(struct comparison *comparison, const struct summary *base,
		     const struct summary *new, const struct gate *gate);
void comparison_release(struct comparison *comparison);

static inline const struct summary_row *pair_row(const struct pair *pair)
{
	return pair->rows[NEW] ?: pair->rows[BASE];
}

/* The end of the pairs that are in the same case as this one. */
const struct pair *case_end(const struct comparison *comparison, const struct pair *first);

/* For the parts of a comparison. */
void add_text(struct comparison *comparison, struct texts *texts, const char *format, ...)
	PRINTF_LIKE(3, 4);
void check_comparable(struct comparison *comparison); /* adds reasons and warnings */
void explain_pair(struct comparison *comparison, struct pair *pair);

#endif
