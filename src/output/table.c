#include "output/table.h"

#include <stdlib.h>

#include "import/memory.h"

void table_row(const struct table *table, size_t index, struct row *row)
{
	row->count = 0;
	table->describe(row, (const char *)table->items + index * table->item_size, table->context);
}

void table_header(const struct table *table, struct row *row)
{
	void *blank = allocate(1, table->item_size);

	row->count = 0;
	table->describe(row, blank, table->context);
	free(blank);
}
