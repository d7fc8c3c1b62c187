/* A table as GitHub and GitLab render it. */
#include "output/markup.h"
#include "output/table.h"

enum alignment {
	HIDDEN,
	RIGHT,
	LEFT,
};

static void write_cell(FILE *out, const struct value *value, enum alignment alignment)
{
	char number[NUMBER_SIZE];

	fputs_unlocked("| ", out);
	if (value->type == VALUE_TEXT && value->length)
		markdown_write_text(out, value->text);
	else if (value->type == VALUE_TEXT)
		markdown_write_code(out, value->text);
	else if (value->type != VALUE_NULL || alignment == RIGHT)
		fwrite_unlocked(number, 1, value_for_people(value, number), out);
	fputc_unlocked(' ', out);
}

void table_write_markdown(const struct table *table, FILE *out)
{
	enum alignment columns[TABLE_MOST_COLUMNS] = { HIDDEN };
	const char *titles[TABLE_MOST_COLUMNS] = { NULL };
	struct obstack pool;
	struct row row;

	if (!table->count)
		return;
	pool_open(&pool);
	for (size_t index = 0; index < table->count; index++) {
		table_row(table, index, &row);
		row_join_texts(&row, &pool);
		for (size_t at = 0; at < row.count; at++) {
			const struct cell *cell = &row.cells[at];

			if (!cell->title || cell->value.type == VALUE_NULL)
				continue;
			titles[at] = cell->title;
			columns[at] = cell->value.type == VALUE_TEXT ? LEFT : columns[at] ?: RIGHT;
		}
	}
	for (size_t at = 0; at < row.count; at++)
		if (columns[at])
			fprintf(out, "| %s ", titles[at]);
	fputs("|\n", out);
	for (size_t at = 0; at < row.count; at++)
		if (columns[at])
			fputs(columns[at] == LEFT ? "|:--" : "|--:", out);
	fputs("|\n", out);
	for (size_t index = 0; index < table->count; index++) {
		table_row(table, index, &row);
		row_join_texts(&row, &pool);
		for (size_t at = 0; at < row.count; at++)
			if (columns[at])
				write_cell(out, &row.cells[at].value, columns[at]);
		fputs_unlocked("|\n", out);
	}
	pool_close(&pool);
}
