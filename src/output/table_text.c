/* A table for a terminal. */
#include <stdlib.h>
#include <string.h>

#include "output/table.h"
#include "output/text.h"

enum {
	GUTTER = 2,
	WIDTH_OFF_TERMINAL = 160,
	/*
	 * Text is cut to the first width before any column is dropped, and never past the second.
	 */
	ROOMY_TEXT = 28,
	TIGHT_TEXT = 16,
};

struct column {
	const char *title;
	const char **texts; /* NULL until a row has a value here */
	size_t width;
	unsigned spare;
	bool is_text;
	bool is_plain; /* all ASCII, so that a byte is a column */
	bool shown;
};

struct layout {
	struct obstack pool;
	struct column columns[TABLE_MOST_COLUMNS];
	const struct column *below; /* usually NULL */
	size_t column_count;
	size_t row_count;
};

static void take_cell(struct layout *layout, struct column *column, size_t index,
		      const struct cell *cell)
{
	char number[NUMBER_SIZE];
	const char *text = number;
	size_t width;

	if (!column->texts) {
		*column = (struct column){
			.title = cell->title,
			.texts = allocate(layout->row_count, sizeof(*column->texts)),
			.width = strlen(cell->title),
			.spare = cell->spare,
			.is_plain = true,
			.shown = true,
		};
	}
	if (cell->value.type == VALUE_TEXT) {
		column->is_text = true;
		text = cell->value.text;
		width = text_plain_prefix(text);
	} else {
		width = value_for_people(&cell->value, number);
	}
	if (!text[width]) {
		column->texts[index] = pool_copy(&layout->pool, text, width + 1);
	} else {
		column->is_plain = false;
		column->texts[index] = text = text_printable(&layout->pool, text);
		width = text_width(text, strlen(text));
	}
	column->width = MAX_OF(column->width, width);
	column->spare = MIN_OF(column->spare, cell->spare);
}

static void take_rows(struct layout *layout, const struct table *table)
{
	struct row row;

	for (size_t index = 0; index < table->count; index++) {
		table_row(table, index, &row);
		row_join_texts(&row, &layout->pool);
		layout->column_count = row.count;
		for (size_t at = 0; at < row.count; at++)
			if (row.cells[at].title && row.cells[at].value.type != VALUE_NULL)
				take_cell(layout, &layout->columns[at], index, &row.cells[at]);
	}
	for (size_t at = 0; at < layout->column_count; at++) {
		struct column *column = &layout->columns[at];

		for (size_t index = 0; column->texts && index < table->count; index++)
			if (!column->texts[index])
				column->texts[index] = column->is_text ? "" : "-";
	}
}

static size_t line_width(const struct layout *layout, size_t text_limit)
{
	size_t width = 0;

	for (size_t at = 0; at < layout->column_count; at++) {
		const struct column *column = &layout->columns[at];

		if (column->shown)
			width += (width ? GUTTER : 0) + (column->is_text
								 ? MIN_OF(column->width, text_limit)
								 : column->width);
	}
	return width;
}

static bool drop_a_column(struct layout *layout)
{
	struct column *dropped = NULL;

	for (size_t at = 0; at < layout->column_count; at++) {
		struct column *column = &layout->columns[at];

		if (column->shown && column->spare > (dropped ? dropped->spare : 0))
			dropped = column;
	}
	if (dropped)
		dropped->shown = false;
	return dropped;
}

static void fit(struct layout *layout, size_t width)
{
	size_t limit = TIGHT_TEXT;

	for (size_t at = 0; at < layout->column_count; at++)
		if (layout->columns[at].spare == SPARE_BELOW &&
		    line_width(layout, SIZE_MAX) > width) {
			layout->columns[at].shown = false;
			layout->below = &layout->columns[at];
		}
	while (line_width(layout, ROOMY_TEXT) > width && drop_a_column(layout))
		;
	if (line_width(layout, SIZE_MAX) <= width)
		return;
	while (line_width(layout, limit + 1) <= width)
		limit++;
	for (size_t at = 0; at < layout->column_count; at++) {
		struct column *column = &layout->columns[at];

		if (column->shown && column->is_text && column->width > limit) {
			shorten_apart(&layout->pool, column->texts, layout->row_count, limit);
			column->width = limit;
		}
	}
}

/* Line 0 holds the titles. Spaces are owed until text follows, so that no line ends in them. */
static void write_line(struct layout *layout, size_t line, FILE *out)
{
	size_t owed = 0;

	for (size_t at = 0; at < layout->column_count; at++) {
		const struct column *column = &layout->columns[at];
		size_t length, padding;
		const char *text;

		if (!column->shown)
			continue;
		text = line ? column->texts[line - 1] : column->title;
		length = strlen(text);
		padding = column->is_plain ? length : text_width(text, length);
		padding = column->width - MIN_OF(padding, column->width);
		for (owed += column->is_text ? 0 : padding; length && owed; owed--)
			fputc_unlocked(' ', out);
		fwrite_unlocked(text, 1, length, out);
		owed += GUTTER + (column->is_text ? padding : 0);
	}
	fputc_unlocked('\n', out);
	if (line && layout->below && *layout->below->texts[line - 1])
		write_folded_line(
			out, pool_format(&layout->pool, "    %s", layout->below->texts[line - 1]));
}

void table_write_text(const struct table *table, FILE *out)
{
	struct layout layout = { .row_count = table->count };
	size_t width = terminal_width(out);

	if (!table->count)
		return;
	pool_open(&layout.pool);
	take_rows(&layout, table);
	fit(&layout, width ? width : WIDTH_OFF_TERMINAL);
	for (size_t line = 0; line <= table->count; line++)
		write_line(&layout, line, out);
	for (size_t at = 0; at < layout.column_count; at++)
		free(layout.columns[at].texts);
	pool_close(&layout.pool);
}
