/* Findings, in each of the report's formats. */
#ifndef NPUINJECT_OUTPUT_FINDINGS_H
#define NPUINJECT_OUTPUT_FINDINGS_H

#include "import/finding.h"
#include "output/json.h"
#include "output/text.h"

/* What happened and to what, then the stacks. */
void finding_write(const struct finding *finding, const struct page *page);

/* The errors and then the warnings, and a line that counts them. */
void findings_write(const struct findings *findings, const struct page *page);

void findings_put(const struct findings *findings, struct json *json);
void describe_finding(struct row *row, const struct finding *finding);

/* A test case for each: an error fails, a warning passes, and a suppressed one is skipped. */
void findings_write_junit(const struct findings *findings, FILE *out);

#endif
