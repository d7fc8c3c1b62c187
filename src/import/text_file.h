/* Files that people, editors and spreadsheets may have saved again. */
#ifndef NPUINJECT_IMPORT_TEXT_FILE_H
#define NPUINJECT_IMPORT_TEXT_FILE_H

#include <stdbool.h>
#include <stddef.h>

struct text_file {
	char *text; /* UTF-8 with no byte order mark, ended by its only zero. Free it. */
	size_t size;
	bool was_gbk; /* which is a guess */
};

/* Takes UTF-8, UTF-16 and GBK, also from a pipe. Returns NULL, or why it cannot be read. */
const char *text_file_read(struct text_file *file, const char *path);

/* With its ending, which is LF, CRLF or CR. 0 at the end of the text. */
size_t line_length(const char *text);

#endif
