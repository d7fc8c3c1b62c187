/* Users' text, made fit to show. */
#ifndef NPUINJECT_OUTPUT_TEXT_H
#define NPUINJECT_OUTPUT_TEXT_H

#include <stdio.h>

#include "import/memory.h"

/* How many bytes at its start are printable ASCII. */
size_t text_plain_prefix(const char *text);

/* Copies text into the pool as valid UTF-8: a stray byte becomes the four characters \xNN. */
char *text_valid(struct obstack *pool, const char *text);

/* Also spells out what would steer a terminal, as \n, \x1b or \u202e. */
char *text_printable(struct obstack *pool, const char *text);

/* The columns that so many bytes of printable text take. */
size_t text_width(const char *text, size_t bytes);

/* $COLUMNS, else the width of the terminal, else 0. */
size_t terminal_width(FILE *out);

/* Where sentences go. `write_line` makes one fit for its format. */
struct page {
	FILE *out;
	void (*write_line)(FILE *out, const char *text);
};

void page_say(const struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes one printable line, folded between words to the terminal's width. */
void write_folded_line(FILE *out, const char *text);

/*
 * Replaces each printable text that is wider than `width` with its start, its end and the places
 * where it parts from the others. One that would then look like another is left whole.
 */
void shorten_apart(struct obstack *pool, const char **texts, size_t count, size_t width);

#endif
