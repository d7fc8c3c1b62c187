/* The report's tables and notes on graphs, doorbells, FFTS+ tasks and cooperating launches. */
#ifndef NPUINJECT_OUTPUT_GRAPHS_H
#define NPUINJECT_OUTPUT_GRAPHS_H

#include "analysis/summary.h"
#include "output/json.h"
#include "output/text.h"

/* Each table is followed by an empty line. */
void graphs_write_tables(const struct summary *summary, FILE *out,
			 void (*write_table)(const struct table *table, FILE *out));
void graphs_write_notes(const struct summary *summary, const struct page *page);
void graphs_put(const struct summary *summary, struct json *json);

#endif
