#include <string.h>

#include "cli/command.h"
#include "config.h"

/* In the order of the help. Each is a `const struct command NAME_command` in a file of its own. */
/* clang-format off */
#define COMMANDS(X) \
	X(record) X(time) X(bench) X(check) X(ctl) X(report) X(export) X(compare) X(inspect) \
	X(doctor) X(build_kernels) X(relay)
/* clang-format on */

#define X(name) extern const struct command name##_command;
COMMANDS(X)
#undef X

static const struct command *const commands[] = {
#define X(name) &name##_command,
	COMMANDS(X)
#undef X
		NULL,
};

static void print_usage(FILE *out)
{
	fputs("Usage: npuinject COMMAND [OPTIONS] [ARGUMENTS]\n"
	      "Record and time the kernels of a program on an Ascend NPU, with no rebuild.\n\n",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-15s%s\n", (*command)->name, (*command)->summary);
	fputs("\n`npuinject COMMAND --help` lists a command's options.\n", out);
}

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(name, (*command)->name))
			return *command;
	refuse("'%s' is not a command; see npuinject --help", name);
}

int main(int argc, char **argv)
{
	const struct command *command;

	if (argc < 2) {
		print_usage(stderr);
		return STATUS_BAD_INPUT;
	}
	if (!strcmp(argv[1], "help") && argc > 2) {
		command = find_command(argv[2]);
		return command->run(command, 2, (char *[]){ argv[2], "--help", NULL });
	}
	if (!strcmp(argv[1], "--version")) {
		puts(PACKAGE_STRING);
	} else if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") ||
		   !strcmp(argv[1], "-h")) {
		print_usage(stdout);
	} else {
		command = find_command(argv[1]);
		return command->run(command, argc - 1, argv + 1);
	}
	close_output(stdout, NULL);
	return STATUS_FINE;
}
