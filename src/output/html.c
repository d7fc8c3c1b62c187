#include "output/html.h"

#include <stdlib.h>

#include "output/compare.h"
#include "output/markup.h"
#include "output/phrase.h"
#include "output/report.h"

static void write_element(FILE *out, const char *name, const char *text)
{
	fprintf(out, "<%s>", name);
	xml_write_text(out, text);
	fprintf(out, "</%s>\n", name);
}

void html_write_paragraph(FILE *out, const char *text)
{
	write_element(out, "p", text);
}

void html_begin(FILE *out, const struct html_heading *heading)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n",
	      out);
	write_element(out, "title", heading->title);
	fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n<header>\n<div>\n", page_css);
	write_element(out, "h1", heading->title);
	html_write_paragraph(out, heading->subtitle);
	fputs("</div>\n", out);
	if (heading->simulated)
		fputs("<span class=\"badge\" title=\"" SIMULATED_NOTE "\">Simulated</span>\n", out);
	fputs("</header>\n<main>\n<section id=\"tiles\">\n", out);
}

void html_end(FILE *out)
{
	fprintf(out, "</section>\n</main>\n<script>\n%s</script>\n</body>\n</html>\n", page_js);
}

void html_section(FILE *out, const char *id, const char *title)
{
	fprintf(out, "</section>\n<section id=\"%s\">\n<h2>%s</h2>\n", id, title);
}

static void write_value(FILE *out, struct value value)
{
	xml_write_text(out, value.type == VALUE_TEXT ? value.text : SPELLED(value));
}

void html_tile(FILE *out, const char *label, struct value value, const char *tone)
{
	if (value.type == VALUE_NULL)
		return;
	fprintf(out, "<div class=\"tile %s\"><span>%s</span><b>", tone, label);
	write_value(out, value);
	fputs("</b></div>\n", out);
}

static const char *class_of(const struct value *value)
{
	if (value->type != VALUE_TEXT)
		return "number";
	return value->length ? "prose" : "name";
}

static void write_cell(FILE *out, const struct value *value)
{
	char number[NUMBER_SIZE];

	if (value->type == VALUE_NULL) {
		fputs("<td></td>", out);
		return;
	}
	fprintf(out, "<td class=\"%s\"", class_of(value));
	if (value->type != VALUE_TEXT && value_for_programs(value, number))
		xml_write_attribute(out, "data-value", number);
	fputc('>', out);
	write_value(out, *value);
	fputs("</td>", out);
}

/* A column has a class when it has a title, and some row has a value for it. */
static void choose_columns(const struct table *table, struct obstack *pool,
			   const char *classes[static TABLE_MOST_COLUMNS])
{
	struct row row;

	for (size_t index = 0; index < table->count; index++) {
		table_row(table, index, &row);
		row_join_texts(&row, pool);
		for (size_t at = 0; at < row.count; at++)
			if (row.cells[at].title && row.cells[at].value.type != VALUE_NULL)
				classes[at] = class_of(&row.cells[at].value);
	}
}

/* Returns how long it was. */
static size_t write_row(FILE *out, const struct row *row, const char *const *classes,
			const void *item, html_row_data *data)
{
	size_t bytes;
	char *text;
	FILE *line = allocated(open_memstream(&text, &bytes));

	fputs("<tr", line);
	if (data)
		data(line, item, row);
	fputc('>', line);
	for (size_t at = 0; at < row->count; at++)
		if (classes[at])
			write_cell(line, &row->cells[at].value);
	fputs("</tr>\n", line);
	fclose(line);
	fputs(text, out);
	free(text);
	return bytes;
}

void html_write_rows(const struct table *table, FILE *out, html_row_data *data, size_t most_bytes)
{
	const char *classes[TABLE_MOST_COLUMNS] = { 0 };
	size_t index = 0;
	struct obstack pool;
	struct row row;

	if (!table->count)
		return;
	pool_open(&pool);
	choose_columns(table, &pool, classes);
	table_header(table, &row);
	fputs("<div class=\"scroll\"><table class=\"rows\">\n<thead><tr>", out);
	for (size_t at = 0; at < row.count; at++)
		if (classes[at])
			fprintf(out, "<th class=\"%s\">%s</th>", classes[at], row.cells[at].title);
	fputs("</tr></thead>\n<tbody>\n", out);
	for (size_t bytes = 0; index < table->count && bytes < most_bytes; index++) {
		table_row(table, index, &row);
		row_join_texts(&row, &pool);
		bytes += write_row(out, &row, classes,
				   (const char *)table->items + index * table->item_size, data);
	}
	fputs("</tbody>\n</table></div>\n", out);
	if (index < table->count)
		fprintf(out, "<p>--format json has %s.</p>\n",
			COUNTED(table->count - index, "more row", "more rows"));
	pool_close(&pool);
}

void html_write_table(const struct table *table, FILE *out)
{
	html_write_rows(table, out, NULL, HTML_LESSER_TABLE_BYTES);
}

static void describe_conditions(struct row *row, const struct summary *summary)
{
	const struct profile *profile = summary->profile;
	const struct conditions *conditions = &profile->conditions;
	const struct process *first = profile->run.processes.items;
	size_t processes = profile->run.processes.count;

	row_add(row, NULL, "Run", TEXT_VALUE(profile->run.path));
	row_add(row, NULL, "Command", VALUE_IF(processes, TEXT_VALUE(first->command)));
	row_add(row, NULL, "Host", VALUE_IF(processes, TEXT_VALUE(first->header.host)));
	row_add(row, NULL, "Mode", TEXT_VALUE(conditions->mode));
	row_add(row, NULL, "Chip", TEXT_VALUE(conditions->soc));
	row_add(row, NULL, "Simulated", fact_flag(conditions->simulated));
	row_add(row, NULL, "CANN", TEXT_VALUE(conditions->cann_version));
	row_add(row, NULL, "Cards",
		VALUE_IF(profile->cards.count, COUNT_VALUE(profile->cards.count)));
	row_add(row, NULL, "L2 cache", TEXT_VALUE(conditions->cache));
	row_add(row, NULL, "Cleared by", TEXT_VALUE(conditions->clear_method));
	row_add(row, NULL, "Floor", TIME_VALUE(summary->floor.median));
	row_add(row, NULL, "Runs", COUNT_VALUE(summary->runs));
	row_add(row, NULL, "Processes", VALUE_IF(processes, COUNT_VALUE(processes)));
	row_add(row, NULL, "Complete", FLAG_VALUE(run_is_complete(&profile->run)));
}

void html_write_conditions(FILE *out, const struct summary *const *summaries, size_t count,
			   const char *const *titles)
{
	struct row *rows = allocate(count, sizeof(*rows));

	html_section(out, "conditions", "Conditions");
	fputs("<table class=\"facts\">\n", out);
	fputs(titles ? "<tr><td></td>" : "", out);
	for (size_t side = 0; side < count; side++) {
		describe_conditions(&rows[side], summaries[side]);
		if (titles)
			write_element(out, "th", titles[side]);
	}
	fputs(titles ? "</tr>\n" : "", out);
	for (size_t at = 0; at < rows->count; at++) {
		if (!rows->cells[at].value.type && !rows[count - 1].cells[at].value.type)
			continue;
		fprintf(out, "<tr><th>%s</th>", rows->cells[at].title);
		for (size_t side = 0; side < count; side++)
			write_cell(out, &rows[side].cells[at].value);
		fputs("</tr>\n", out);
	}
	fputs("</table>\n", out);
	free(rows);
}
