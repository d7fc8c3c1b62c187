#include "import/sheet.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/text_file.h"

#define DIGITS "0123456789"

/* Spaces, and those that spreadsheets put in their place: no-break, narrow and full-width. */
static const char *const spaces[] = { " ", "\t", "\xc2\xa0", "\xe2\x80\xaf", "\xe3\x80\x80" };

static size_t space_at(const char *text, size_t size, bool at_end)
{
	if (!size || isgraph((unsigned char)text[at_end ? size - 1 : 0]))
		return 0;
	for (size_t at = 0; at < ARRAY_SIZE(spaces); at++) {
		size_t length = strlen(spaces[at]);

		if (length <= size &&
		    !memcmp(text + (at_end ? size - length : 0), spaces[at], length))
			return length;
	}
	return 0;
}

static void add_cell(void *bytes, size_t size, void *context)
{
	struct sheet *sheet = context;
	const char *text = bytes;
	size_t length;

	for (; (length = space_at(text, size, false)); size -= length)
		text += length;
	while ((length = space_at(text, size, true)))
		size -= length;
	*VECTOR_ADD(&sheet->cells) = sheet->bytes.count;
	if (size)
		sheet->filled = sheet->cells.count;
	while (size--)
		*VECTOR_ADD(&sheet->bytes) = *text++;
	*VECTOR_ADD(&sheet->bytes) = '\0';
}

static void end_row(int ending, void *context)
{
	struct sheet *sheet = context;

	(void)ending;
	sheet->ended = true;
}

void sheet_open(struct sheet *sheet, const char *text, char delimiter, bool lenient)
{
	csv_free(&sheet->parser);
	csv_init(&sheet->parser, lenient ? 0 : CSV_STRICT | CSV_STRICT_FINI);
	csv_set_delim(&sheet->parser, (unsigned char)delimiter);
	csv_set_blk_size(&sheet->parser, 1 << 20);
	sheet->rest = text;
	sheet->line = 0;
}

void sheet_close(struct sheet *sheet)
{
	csv_free(&sheet->parser);
	free(sheet->bytes.items);
	free(sheet->cells.items);
}

static bool read_row(struct sheet *sheet)
{
	size_t length;

	sheet->bytes.count = sheet->cells.count = sheet->filled = 0;
	sheet->ended = false;
	for (; !sheet->ended && (length = line_length(sheet->rest)); sheet->rest += length) {
		sheet->line++;
		if (csv_parse(&sheet->parser, sheet->rest, length, add_cell, end_row, sheet) <
		    length)
			return intake_refuse(sheet->intake, "line %zu has a stray quote",
					     sheet->line);
	}
	if (!sheet->ended && csv_fini(&sheet->parser, add_cell, end_row, sheet))
		return intake_refuse(sheet->intake, "it ends inside quotes, and so is cut short");
	return sheet->ended;
}

bool sheet_next_row(struct sheet *sheet)
{
	while (!sheet->intake->profile->run.refusal && read_row(sheet))
		if (sheet->filled)
			return true;
	return false;
}

const char *sheet_cell(const struct sheet *sheet, size_t column)
{
	return column < sheet->cells.count ? sheet->bytes.items + sheet->cells.items[column] : "";
}

char decimal_mark_in(const char *text)
{
	double number;
	bool with_point = parse_number(text, '.', &number);

	if (with_point == parse_number(text, ',', &number))
		return 0;
	return with_point ? '.' : ',';
}

static size_t group_mark_at(const char *text, char decimal_mark)
{
	if (*text == '\'' || *text == (decimal_mark == '.' ? ',' : '.'))
		return 1;
	return space_at(text, strlen(text), false);
}

bool parse_number(const char *text, char decimal_mark, double *number)
{
	char plain[64], *out = plain, *end;
	size_t digits, mark;

	if (strlen(text) >= sizeof(plain))
		return false;
	if (*text == '-' || *text == '+')
		*out++ = *text++;
	digits = strspn(text, DIGITS);
	if (digits && digits <= 3 && *text != '0')
		while ((mark = group_mark_at(text + digits, decimal_mark)) &&
		       strspn(text + digits + mark, DIGITS) == 3) {
			out = mempcpy(out, text, digits);
			text += digits + mark;
			digits = 3;
		}
	out = mempcpy(out, text, digits);
	text += digits;
	if (*text == decimal_mark) {
		*out++ = '.';
		text++;
	}
	if (text[strspn(text, DIGITS "eE+-")])
		return false;
	memcpy(out, text, strlen(text) + 1);
	*number = strtod(plain, &end);
	return end > plain && !*end && isfinite(*number);
}
