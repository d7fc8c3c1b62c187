/* A CSV file that may have been through a spreadsheet: columns by their titles, and numbers. */
#ifndef NPUINJECT_IMPORT_SHEET_H
#define NPUINJECT_IMPORT_SHEET_H

#include <csv.h>

#include "import/intake.h"

/* A zeroed one is closed. Faults go to intake_refuse(), with their line. */
struct sheet {
	struct intake *intake;
	struct csv_parser parser;
	const char *rest;
	size_t line;
	char decimal_mark; /* 0 until a number has shown it */

	/* The row that was read last. */
	VECTOR(char) bytes;
	VECTOR(size_t) cells; /* where each starts */
	size_t filled;	      /* up to the last that is not empty */
	bool ended;
};

/* Also starts an open sheet again. A lenient one takes stray quotes as text. */
void sheet_open(struct sheet *sheet, const char *text, char delimiter, bool lenient);
void sheet_close(struct sheet *sheet);

/* Passes over empty rows. False at the end, and after a fault. */
bool sheet_next_row(struct sheet *sheet);

/* Trimmed; empty when the row has no such column. */
const char *sheet_cell(const struct sheet *sheet, size_t column);

/* The mark that this number can only have as its decimal one, or 0. */
char decimal_mark_in(const char *text);

/* Takes a number with this decimal mark, and perhaps with its thousands grouped. */
bool parse_number(const char *text, char decimal_mark, double *number);

#endif
