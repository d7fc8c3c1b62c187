/* A row's statistics, from its samples or from what a file kept of them. */
#ifndef NPUINJECT_ANALYSIS_TIMING_H
#define NPUINJECT_ANALYSIS_TIMING_H

#include "analysis/summary.h"

struct timing_summary summarize_timing(struct obstack *pool, const struct timing *timing);

#endif
