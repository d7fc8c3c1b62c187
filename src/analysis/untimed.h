/* Why a row has no sample, and what a comparison makes of that. */
#ifndef NPUINJECT_ANALYSIS_UNTIMED_H
#define NPUINJECT_ANALYSIS_UNTIMED_H

#include "analysis/summary.h"

enum gap {
	GAP_NONE,	 /* it has samples, was not selected, or never ran */
	GAP_UNAVOIDABLE, /* no run could time it */
	GAP_LOST,	 /* it should have been timed */
};

struct untimed {
	enum gap gap;
	size_t outcome; /* the commonest of those that make this gap */
};

/* The row may be NULL. */
struct untimed why_untimed(const struct summary_row *row);

/* The cause, with its remedy where there is one. */
const char *untimed_advice(size_t outcome);

#endif
