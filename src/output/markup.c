#include "output/markup.h"

#include <string.h>

#include "output/text.h"

static void write_printable(FILE *out, const char *text, void (*write)(FILE *, const char *))
{
	struct obstack pool;

	if (!text[text_plain_prefix(text)]) {
		write(out, text);
		return;
	}
	pool_open(&pool);
	write(out, text_printable(&pool, text));
	pool_close(&pool);
}

static void write_fence(FILE *out, size_t length)
{
	while (length--)
		fputc_unlocked('`', out);
}

/*
 * A table takes \| for a bar even in a code span. Renderers disagree on whether \\| ends the cell,
 * so a backslash before a bar is spelled as any other byte that cannot be shown.
 */
static void write_code(FILE *out, const char *text)
{
	size_t fence = 1;
	const char *padding = strchr(text, '`') ? " " : "";

	if (!*text)
		return;
	for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
		fence = MAX_OF(fence, strspn(at, "`") + 1);
	write_fence(out, fence);
	fputs_unlocked(padding, out);
	for (; *text; text++) {
		if (*text == '|')
			fputs_unlocked("\\|", out);
		else if (*text == '\\' && text[1] == '|')
			fputs_unlocked("\\x5c", out);
		else
			fputc_unlocked(*text, out);
	}
	fputs_unlocked(padding, out);
	write_fence(out, fence);
}

static void write_prose(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>&|~#@$!", *text))
			fputc_unlocked('\\', out);
		fputc_unlocked(*text, out);
	}
}

/* XML has no way to hold U+FFFE and U+FFFF. */
static void write_xml(FILE *out, const char *text)
{
	static const char special[] = "<>&\"";
	static const char *const entities[] = { "&lt;", "&gt;", "&amp;", "&quot;" };

	for (; *text; text++) {
		const char *found = strchr(special, *text);

		if (found) {
			fputs_unlocked(entities[found - special], out);
		} else if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
			text += 2;
			fputs_unlocked(*text == '\xbe' ? "\\ufffe" : "\\uffff", out);
		} else {
			fputc_unlocked(*text, out);
		}
	}
}

void markdown_write_code(FILE *out, const char *text)
{
	write_printable(out, text, write_code);
}

void markdown_write_text(FILE *out, const char *text)
{
	write_printable(out, text, write_prose);
}

void xml_write_text(FILE *out, const char *text)
{
	write_printable(out, text, write_xml);
}

void xml_write_line(FILE *out, const char *text)
{
	xml_write_text(out, text);
	fputc('\n', out);
}

void xml_write_attribute(FILE *out, const char *name, const char *text)
{
	fprintf(out, " %s=\"", name);
	xml_write_text(out, text);
	fputc('"', out);
}
