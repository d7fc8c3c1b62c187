/* The close of a `check` report: what was checked, and what was not. */
#ifndef NPUINJECT_OUTPUT_COVERAGE_H
#define NPUINJECT_OUTPUT_COVERAGE_H

#include "analysis/summary.h"
#include "output/json.h"
#include "output/text.h"

/* Both write nothing for a run of another mode. */
void coverage_write(const struct summary *summary, const struct page *page);
void coverage_put(const struct profile *profile, struct json *json);

#endif
