/*
 * The one table model. A table is an array and a function that describes an item as a row of
 * cells, so rows cost no memory and a column is defined in one line:
 *
 *	row_add(row, "code_bytes", "Code", BYTES_VALUE(kernel->code_bytes));
 */
#ifndef NPUINJECT_OUTPUT_TABLE_H
#define NPUINJECT_OUTPUT_TABLE_H

#include <assert.h>
#include <stdio.h>

#include "import/memory.h"
#include "output/value.h"

enum {
	TABLE_MOST_COLUMNS = 64,
	SPARE_BELOW = 1000, /* one column that is never cut: it moves to a line below its row */
};

struct cell {
	const char *key;   /* in JSON and CSV; NULL leaves the column out of them */
	const char *title; /* for people; likewise */
	unsigned spare;	   /* a narrow terminal drops the highest first, and never 0 */
	struct value value;
};

struct row {
	size_t count;
	struct cell cells[TABLE_MOST_COLUMNS];
};

struct table {
	const void *items;
	size_t item_size;
	size_t count;
	const void *context;
	/*
	 * Adds the same columns for every item, a zeroed one included, which gives an empty table
	 * its header. What the cells point to must last until the next call.
	 */
	void (*describe)(struct row *row, const void *item, const void *context);
};

#define TABLE_OF(array, length, describer, data)        \
	((struct table){ .items = (array),              \
			 .item_size = sizeof(*(array)), \
			 .count = (length),             \
			 .describe = (describer),       \
			 .context = (data) })

static inline void row_add_spare(struct row *row, const char *key, const char *title,
				 unsigned spare, struct value value)
{
	struct cell *cell = &row->cells[row->count++];

	assert(row->count <= TABLE_MOST_COLUMNS);
	cell->key = key;
	cell->title = title;
	cell->spare = spare;
	/* One by one: a whole copy would stall on the stores that have just built the value. */
	cell->value.type = value.type;
	cell->value.length = value.length;
	cell->value.count = value.count;
}

static inline void row_add(struct row *row, const char *key, const char *title, struct value value)
{
	row_add_spare(row, key, title, 0, value);
}

void table_row(const struct table *table, size_t index, struct row *row);

/* Outside JSON a list of texts is one text, which this puts in the pool; or nothing, if empty. */
void row_join_texts(struct row *row, struct obstack *pool);

/* A row that is good for its keys and titles only. */
void table_header(const struct table *table, struct row *row);

/* Aligned and fitted to terminal_width(). Leaves out columns with no value, and an empty table. */
void table_write_text(const struct table *table, FILE *out);

/* The columns of the text table, none dropped and nothing shortened. */
void table_write_markdown(const struct table *table, FILE *out);

void table_write_csv(const struct table *table, FILE *out);
void csv_write_text(FILE *out, struct obstack *pool, const char *raw); /* one cell */

#endif
