/* The parts of a page that is one file. Its tables are whole without its script. */
#ifndef NPUINJECT_OUTPUT_HTML_H
#define NPUINJECT_OUTPUT_HTML_H

#include "analysis/summary.h"
#include "output/table.h"
#include "output/text.h"

extern const char page_css[], page_js[];

struct html_heading {
	const char *title;
	const char *subtitle;
	bool simulated;
};

void html_begin(FILE *out, const struct html_heading *heading);
void html_end(FILE *out);

/* Ends the one before it. */
void html_section(FILE *out, const char *id, const char *title);

/* A page's `write_line`. */
void html_write_paragraph(FILE *out, const char *text);

/* A figure at the top. `tone` is a class for its colour, or "". */
void html_tile(FILE *out, const char *label, struct value value, const char *tone);

/* Writes attributes for an item's row, from which the script draws. */
typedef void html_row_data(FILE *out, const void *item, const struct row *row);

/* Leaves out the rows that would take it past so many bytes, and says so. */
void html_write_rows(const struct table *table, FILE *out, html_row_data *data, size_t most_bytes);
void html_write_table(const struct table *table, FILE *out);

/* The attribute for the samples of one row, or of a base and a new one. Each may be NULL. */
void html_write_plot(FILE *out, const struct summary_row *const *rows, size_t count);

/* How each run was made, side by side. The titles are for several. */
void html_write_conditions(FILE *out, const struct summary *const *summaries, size_t count,
			   const char *const *titles);

enum {
	/* With the findings and the lesser tables, a page stays under 5 MB. */
	HTML_MAIN_TABLE_BYTES = 2500000,
	HTML_FINDINGS_BYTES = 600000,
	HTML_LESSER_TABLE_BYTES = 300000,
};

#endif
