/* A summary in each of the report's formats. */
#ifndef NPUINJECT_OUTPUT_REPORT_H
#define NPUINJECT_OUTPUT_REPORT_H

#include "analysis/summary.h"
#include "output/table.h"
#include "output/text.h"

#define NO_CASE "(no case)"

void report_write_text(const struct summary *summary, FILE *out);
void report_write_markdown(const struct summary *summary, FILE *out);
void report_write_html(const struct summary *summary, FILE *out);
void report_write_junit(const struct summary *summary, FILE *out);
void report_write_json(const struct summary *summary, FILE *out);

/* The format has no room for warnings, so they go to standard error. */
void report_write_csv(const struct summary *summary, FILE *out);

/* A page's `write_line` for Markdown. */
void write_list_item(FILE *out, const char *text);

/* How the run was made; and all that qualifies its table. */
void report_write_heading(const struct summary *summary, const struct page *page);
void report_write_notes(const struct summary *summary, const struct page *page);

/* The rows or the groups, whichever the grouping names. */
struct table report_table(const struct summary *summary, enum grouping grouping);

/* Columns that exports have too. The frame may be NULL. */
void describe_frame(struct row *row, const struct frame *frame);
void describe_benching(struct row *row, const struct bench *bench);
void describe_process(struct row *row, const struct process *process);

/* A fact that says yes or no, such as whether the run was simulated. */
struct value fact_flag(const char *fact);

#endif
