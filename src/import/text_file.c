#include "import/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "import/memory.h"

#define LARGEST_FILE ((size_t)2 << 30)
#define TOO_LARGE "it is larger than 2 GiB"
#define NOT_TEXT "it is not a run, and not text in UTF-8, UTF-16 or GBK"

enum {
	READ_SIZE = 1 << 16
};

static const struct {
	const char *start;
	const char *cause;
} other_formats[] = {
	{ "PK\3\4", "it is a workbook or a zip archive; save it as CSV, or unpack it" },
	{ "\xd0\xcf\x11\xe0", "it is a workbook; save it as CSV" },
	{ "\x1f\x8b", "it is compressed; unpack it first" },
	{ "SQLite format", "it is a database; have msprof export text with --type=text" },
	{ "version https://git-lfs", "it is a Git LFS pointer; fetch the file with git lfs pull" },
};

static bool starts_with(const struct text_file *file, const char *start)
{
	return !strncmp(file->text, start, strlen(start));
}

static const char *read_bytes(struct text_file *file, FILE *in)
{
	size_t capacity = 0, got;
	struct stat status;

	if (!fstat(fileno(in), &status) && (size_t)status.st_size > LARGEST_FILE)
		return TOO_LARGE;
	do {
		while (capacity <= file->size + READ_SIZE)
			file->text = vector_grow(file->text, &capacity, 1);
		got = fread(file->text + file->size, 1, READ_SIZE, in);
		file->text[file->size += got] = '\0';
		if (file->size >= 4 && !memcmp(file->text, "\0\0\0", 4))
			return NOT_TEXT;
	} while (got == READ_SIZE && file->size <= LARGEST_FILE);
	if (ferror(in))
		return strerror(errno);
	return file->size > LARGEST_FILE ? TOO_LARGE : NULL;
}

static bool is_ascii(const struct text_file *file)
{
	unsigned char bits = 0;

	for (size_t at = 0; at < file->size; at++)
		bits |= (unsigned char)file->text[at];
	return bits < 0x80;
}

static bool convert(struct text_file *file, const char *encoding)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	size_t left = file->size, room = 2 * left;
	char *in = file->text, *converted, *out;
	bool done;

	if (converter == (iconv_t)-1)
		return false;
	out = converted = allocate(room + 1, 1);
	done = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
	iconv_close(converter);
	if (!done) {
		free(converted);
		return false;
	}
	free(file->text);
	file->text = converted;
	file->size = (size_t)(out - converted);
	return true;
}

static bool decode(struct text_file *file)
{
	if (starts_with(file, "\xff\xfe") || (file->size > 1 && !file->text[1]))
		return convert(file, "UTF-16LE");
	if (starts_with(file, "\xfe\xff") || (file->size > 1 && !file->text[0]))
		return convert(file, "UTF-16BE");
	return is_ascii(file) || convert(file, "UTF-8") ||
	       (file->was_gbk = convert(file, "GB18030"));
}

const char *text_file_read(struct text_file *file, const char *path)
{
	static const char mark[] = "\xef\xbb\xbf";
	FILE *in = fopen(strcmp(path, "-") != 0 ? path : "/dev/stdin", "re");
	const char *cause;

	*file = (struct text_file){ 0 };
	if (!in)
		return strerror(errno);
	cause = read_bytes(file, in);
	fclose(in);
	for (size_t at = 0; !cause && at < ARRAY_SIZE(other_formats); at++)
		if (starts_with(file, other_formats[at].start))
			cause = other_formats[at].cause;
	if (cause)
		return cause;
	if (!decode(file) || strlen(file->text) != file->size)
		return NOT_TEXT;
	while (starts_with(file, mark)) {
		file->size -= strlen(mark);
		memmove(file->text, file->text + strlen(mark), file->size + 1);
	}
	return NULL;
}

size_t line_length(const char *text)
{
	size_t length = strcspn(text, "\r\n");

	length += text[length] == '\r';
	return length + (text[length] == '\n');
}
