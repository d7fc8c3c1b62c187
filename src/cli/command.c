#include "cli/command.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "import/run.h"

void refuse(const char *format, ...)
{
	char reason[PATH_MAX];
	va_list values;

	va_start(values, format);
	vsnprintf(reason, sizeof(reason), format, values);
	va_end(values);
	log_message("%s", reason);
	exit(STATUS_BAD_INPUT);
}

unsigned format_for_file(const char *path, const char *const *formats)
{
	static const struct {
		const char *extension;
		const char *format;
	} known[] = { { ".json", "json" }, { ".csv", "csv" },	{ ".md", "markdown" },
		      { ".xml", "junit" }, { ".html", "html" }, { ".htm", "html" } };
	const char *extension = path ? strrchr(path, '.') : NULL;

	for (size_t at = 0; extension && at < ARRAY_SIZE(known); at++) {
		if (strcasecmp(extension, known[at].extension) != 0)
			continue;
		for (unsigned format = 0; formats[format]; format++)
			if (!strcmp(formats[format], known[at].format))
				return format;
		log_message("%s gets %s, as this command writes no %s", path, formats[0],
			    known[at].format);
	}
	return 0;
}

FILE *open_output(const char *path)
{
	FILE *out = path && strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;

	if (!out)
		refuse("cannot write %s: %s", path, strerror(errno));
	return out;
}

FILE *open_output_for(const struct run *run, const char *path)
{
	if (path && run_holds_file(run, path))
		refuse("%s is part of the run, and will not be written over", path);
	return open_output(path);
}

void close_output(FILE *out, const char *path)
{
	const char *name = out == stdout ? "to standard output" : path;

	if (fflush(out) || ferror(out) || (out != stdout && fclose(out)))
		refuse("cannot write %s: %s", name, strerror(errno));
}

/* Steps over slashes, and gives the length of the name that follows them. */
static size_t next_name(const char **path)
{
	*path += strspn(*path, "/");
	return strcspn(*path, "/");
}

static void go_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (slash)
		*slash = '\0';
}

char *installed_path(const char *configured)
{
	const char *bindir = BINDIR;
	char here[PATH_MAX];
	size_t length;

	if (!realpath("/proc/self/exe", here))
		return format_text("%s", configured);
	go_up(here);
	while ((length = next_name(&bindir)) == next_name(&configured) && length &&
	       !strncmp(bindir, configured, length)) {
		bindir += length;
		configured += length;
	}
	for (; (length = next_name(&bindir)); bindir += length)
		go_up(here);
	return format_text("%s/%s", here, configured);
}
