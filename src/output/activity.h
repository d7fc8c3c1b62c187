/* Busy shares, gaps, waiting and ranks, in each of the report's formats. */
#ifndef NPUINJECT_OUTPUT_ACTIVITY_H
#define NPUINJECT_OUTPUT_ACTIVITY_H

#include "analysis/summary.h"
#include "output/json.h"
#include "output/phrase.h"
#include "output/text.h"

extern const char *const use_titles[USES];

struct table busy_table(const struct summary *summary);
struct table gaps_table(const struct summary *summary);
struct table ranks_table(const struct summary *summary);

/* A few sentences each; none when there is nothing to say. */
void activity_write(const struct summary *summary, const struct page *page);
void ranks_write(const struct summary *summary, const struct page *page);

void activity_put(const struct summary *summary, struct json *json);
void straggler_put(const struct summary *summary, struct json *json);

#endif
