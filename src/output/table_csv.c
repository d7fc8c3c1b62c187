/* A table as RFC 4180 has it, but with plain line ends and always one line to a row. */
#include <string.h>

#include "output/table.h"
#include "output/text.h"

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
void csv_write_text(FILE *out, struct obstack *pool, const char *raw)
{
	char *text = text_printable(pool, raw);
	char first = text[strspn(text, " ")];
	bool quoted = strpbrk(text, ",;\" ");

	if (quoted)
		fputc_unlocked('"', out);
	if (first && strchr("=+-@", first))
		fputc_unlocked('\'', out);
	for (const char *at = text; *at; at++) {
		if (*at == '"')
			fputc_unlocked('"', out);
		fputc_unlocked(*at, out);
	}
	if (quoted)
		fputc_unlocked('"', out);
	obstack_free(pool, text);
}

static void write_number(FILE *out, const struct value *value)
{
	char text[NUMBER_SIZE];

	fwrite_unlocked(text, 1, value_for_programs(value, text), out);
}

static void write_list(FILE *out, const struct value *list)
{
	const char *separator = "";

	for (unsigned at = 0; at < list->length; at++) {
		struct value item = value_item(list, at);

		if (list->type == VALUE_TALLY && !item.count)
			continue;
		fputs_unlocked(separator, out);
		separator = " ";
		if (list->type == VALUE_TALLY)
			fprintf(out, "%s=", list->tally->names[at]);
		write_number(out, &item);
	}
}

static void write_row(FILE *out, struct obstack *pool, const struct row *row)
{
	bool first = true;

	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
		if (!cell->key)
			continue;
		if (!first)
			fputc_unlocked(',', out);
		first = false;
		if (cell->value.type == VALUE_TEXT)
			csv_write_text(out, pool, cell->value.text);
		else if (value_is_list(&cell->value))
			write_list(out, &cell->value);
		else
			write_number(out, &cell->value);
	}
	fputc_unlocked('\n', out);
}

void table_write_csv(const struct table *table, FILE *out)
{
	struct obstack pool;
	struct row row;

	pool_open(&pool);
	table_header(table, &row);
	for (size_t at = 0; at < row.count; at++)
		row.cells[at].value = TEXT_VALUE(row.cells[at].key);
	write_row(out, &pool, &row);
	for (size_t index = 0; index < table->count; index++) {
		table_row(table, index, &row);
		row_join_texts(&row, &pool);
		write_row(out, &pool, &row);
	}
	pool_close(&pool);
}
