/* What a subcommand is, and what they all share. */
#ifndef NPUINJECT_CLI_COMMAND_H
#define NPUINJECT_CLI_COMMAND_H

#include <stdio.h>

#include "base/macros.h"
#include "base/options.h"

enum status {
	STATUS_FINE = 0,
	STATUS_FAULT = 1, /* in what was examined */
	STATUS_BAD_INPUT = 2,
	STATUS_NO_ANSWER = 3,
	STATUS_CANNOT_START = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_KILLED = 128, /* plus the signal */
};

/* Each is listed in main.c. */
struct command {
	const char *name;
	const char *operands; /* as the usage line shows them */
	const char *summary;
	const struct option_spec *flags; /* ends with a row that has no name */
	size_t least_operands;
	size_t most_operands; /* with no limit they are a program's, and end our flags */
	/* Gets the arguments from the subcommand's name on. Returns the exit status. */
	int (*run)(const struct command *command, int argc, char **argv);
};

/* A row of `flags`, stored in a field of the subcommand's own settings. */
#define FLAG(settings, field, name_, type_, ...)                                            \
	{                                                                                   \
		.name = name_, .type = OPTION_##type_, .offset = offsetof(settings, field), \
		__VA_ARGS__                                                                 \
	}

enum {
	MOST_FLAGS = 64
};

struct arguments {
	char **operands;		     /* ends with NULL */
	const char *given[MOST_FLAGS];	     /* each flag's value as it was typed, or NULL */
	const struct option_spec *ends_bare; /* the last flag, if it left out an optional value */
};

/* Stores the flags in the settings. Exits after --help, and on bad usage. */
struct arguments parse_arguments(const struct command *command, int argc, char **argv,
				 void *settings);

/* Says why, and exits with STATUS_BAD_INPUT. */
_Noreturn void refuse(const char *format, ...) PRINTF_LIKE(1, 2);

/* Standard output for NULL or "-". Both refuse when the file cannot be written. */
FILE *open_output(const char *path);
void close_output(FILE *out, const char *path);

/* Also refuses to write over one of the run's own files. */
struct run;
FILE *open_output_for(const struct run *run, const char *path);

/*
 * Where a file of ours is now, given where it was configured to be, as in
 * installed_path(LIBDIR "/npuinject"). The tree may have been moved. Free the result.
 */
char *installed_path(const char *configured);

/* The index in `formats` that the file's extension asks for; else 0. `path` may be NULL. */
unsigned format_for_file(const char *path, const char *const *formats);

#endif
