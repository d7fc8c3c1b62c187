/* What `check` did and did not look at, over all processes. */
#ifndef NPUINJECT_IMPORT_COVERAGE_H
#define NPUINJECT_IMPORT_COVERAGE_H

#include "trace/scan.h"

/* Adds nothing for a file of another mode. */
void coverage_add(struct trace_tallies *sum, const struct trace_file *file);

#endif
