#include "output/table.h"

#include <stdlib.h>

void table_row(const struct table *table, size_t index, struct row *row)
{
	row->count = 0;
	table->describe(row, (const char *)table->items + index * table->item_size, table->context);
}

void row_join_texts(struct row *row, struct obstack *pool)
{
	for (struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
		if (cell->value.type != VALUE_TEXTS)
			continue;
		for (unsigned at = 0; at < cell->value.length; at++)
			obstack_printf(pool, "%s%s", at ? ", " : "", cell->value.texts[at]);
		cell->value = VALUE_IF(cell->value.length, TEXT_VALUE(pool_finish_text(pool)));
	}
}

void table_header(const struct table *table, struct row *row)
{
	void *blank = allocate(1, table->item_size);

	row->count = 0;
	table->describe(row, blank, table->context);
	free(blank);
}
