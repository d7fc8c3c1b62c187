/* Users' text inside Markdown and XML, where it must stay text. All of it is made printable. */
#ifndef NPUINJECT_OUTPUT_MARKUP_H
#define NPUINJECT_OUTPUT_MARKUP_H

#include <stdio.h>

/* For a table's cell. A code span is the one place where @name, #1 and URLs do not become links. */
void markdown_write_code(FILE *out, const char *text);

/* For a sentence: whatever could be markup gets a backslash. */
void markdown_write_text(FILE *out, const char *text);

/* For an element's content, or an attribute between double quotes. */
void xml_write_text(FILE *out, const char *text);

/* A page's `write_line` for XML. */
void xml_write_line(FILE *out, const char *text);

/* Writes a space, then name="text". */
void xml_write_attribute(FILE *out, const char *name, const char *text);

#endif
