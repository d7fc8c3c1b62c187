#include "output/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <wchar.h>

/* The length of the UTF-8 sequence that starts the text, or 0 when it is not a valid one. */
static size_t decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = 1 + (*bytes >= 0xc0) + (*bytes >= 0xe0) + (*bytes >= 0xf0);

	*code = *bytes;
	if (length == 1 || *bytes > 0xf4)
		return *bytes < 0x80;
	*code &= 0x7fU >> length;
	for (size_t at = 1; at < length; at++) {
		if ((bytes[at] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[at] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

static bool is_plain(char byte)
{
	return byte >= ' ' && byte < '\x7f';
}

size_t text_plain_prefix(const char *text)
{
	size_t length = 0;

	while (is_plain(text[length]))
		length++;
	return length;
}

/* Controls, line separators and the marks that reverse the direction of writing. */
static bool steers_terminal(uint32_t code)
{
	return code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x61c ||
	       (code >= 0x200e && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static char *escape(struct obstack *pool, const char *text, bool controls_too)
{
	for (size_t length; *text; text += length) {
		uint32_t code;

		length = text_plain_prefix(text);
		if (length) {
			obstack_grow(pool, text, length);
			continue;
		}
		length = decode(text, &code);
		if (length && !(controls_too && steers_terminal(code)))
			obstack_grow(pool, text, length);
		else if (length > 1)
			obstack_printf(pool, "\\u%04x", code);
		else if (*text == '\n' || *text == '\t')
			obstack_grow(pool, *text == '\n' ? "\\n" : "\\t", 2);
		else
			obstack_printf(pool, "\\x%02x", (unsigned char)*text);
		length = MAX_OF(length, 1);
	}
	return pool_finish_text(pool);
}

char *text_valid(struct obstack *pool, const char *text)
{
	return escape(pool, text, false);
}

char *text_printable(struct obstack *pool, const char *text)
{
	return escape(pool, text, true);
}

/* We write UTF-8 whatever the user's locale is, so we measure in it too. */
static size_t character_width(uint32_t code)
{
	static locale_t utf8;
	locale_t before;
	int width;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	if (!utf8)
		utf8 = allocated(duplocale(LC_GLOBAL_LOCALE));
	before = uselocale(utf8);
	width = wcwidth((wchar_t)code);
	uselocale(before);
	return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text, size_t bytes)
{
	size_t width = 0;
	uint32_t code;

	for (size_t at = 0; at < bytes; at++) {
		if (is_plain(text[at]))
			width++;
		else if (decode(text + at, &code))
			width += character_width(code);
	}
	return width;
}

size_t terminal_width(FILE *out)
{
	const char *variable = getenv("COLUMNS");
	long columns = variable ? strtol(variable, NULL, 10) : 0;
	struct winsize size;

	if (columns > 0)
		return (size_t)columns;
	return ioctl(fileno(out), TIOCGWINSZ, &size) ? 0 : size.ws_col;
}

static void write_folded(FILE *out, const char *text, size_t width)
{
	int indent = (int)strspn(text, " ") + 2;

	for (size_t used = 0, length; *text; text += length) {
		size_t spaces = strspn(text, " "), word;

		length = spaces + strcspn(text + spaces, " ");
		word = text_width(text, length);
		if (used && width && used + word > width) {
			fprintf(out, "\n%*s%.*s", indent, "", (int)(length - spaces),
				text + spaces);
			used = (size_t)indent + word - spaces;
		} else {
			fwrite(text, 1, length, out);
			used += word;
		}
	}
	fputc('\n', out);
}

void write_folded_line(FILE *out, const char *text)
{
	struct obstack pool;

	pool_open(&pool);
	write_folded(out, text_printable(&pool, text), terminal_width(out));
	pool_close(&pool);
}

void page_say(const struct page *page, const char *format, ...)
{
	struct obstack pool;
	va_list values;

	pool_open(&pool);
	va_start(values, format);
	obstack_vprintf(&pool, format, values);
	va_end(values);
	page->write_line(page->out, pool_finish_text(&pool));
	pool_close(&pool);
}
