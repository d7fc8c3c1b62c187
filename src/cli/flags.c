/*
 * A subcommand's arguments and its help, both from its table of flags. getopt_long would take
 * abbreviations, and a script that used one would break when a later flag made it ambiguous.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "import/memory.h"

enum {
	HELP_COLUMN = 24
};

static void print_flag(const struct option_spec *flag)
{
	int used = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");

	used += printf("--%s", flag->name);
	if (flag->value_name)
		used += printf(flag->implied ? "[=%s]" : " %s", flag->value_name);
	for (size_t at = 0; flag->type == OPTION_CHOICE && flag->choices[at]; at++)
		used += printf("%c%s", at ? '|' : ' ', flag->choices[at]);
	if (used + 2 > HELP_COLUMN) {
		putchar('\n');
		used = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - used, "", flag->help);
}

static _Noreturn void print_help(const struct command *command)
{
	const struct option_spec *flag = command->flags;

	printf("Usage: npuinject %s [OPTIONS]%s%s\n%s.\n\n", command->name,
	       *command->operands ? " " : "", command->operands, command->summary);
	for (; flag->name; flag++) {
		if (flag != command->flags && flag->modes != flag[-1].modes)
			printf("\nFor %s:\n", option_modes(flag).text);
		print_flag(flag);
	}
	if (command->flags->variable)
		printf("\nEach option has a variable: --%s is %s, and so on.\n",
		       command->flags->name, command->flags->variable);
	close_output(stdout, NULL);
	exit(STATUS_FINE);
}

/* The flag that has this name, which may be followed by =VALUE; or NULL. */
static const struct option_spec *flag_named(const struct command *command, const char *name)
{
	size_t length = strcspn(name, "=");

	for (const struct option_spec *flag = command->flags; flag->name; flag++)
		if (strlen(flag->name) == length && !strncmp(name, flag->name, length))
			return flag;
	return NULL;
}

/* Sets *value when the word holds one: --name=VALUE or -xVALUE. */
static const struct option_spec *find_flag(const struct command *command, const char *word,
					   const char **value)
{
	bool is_long = word[1] == '-';
	size_t length = is_long ? strcspn(word, "=") : 2;
	const struct option_spec *named = flag_named(command, word + 1 + is_long);

	*value = word[length] ? word + length + (word[length] == '=') : NULL;
	if (named && !is_long) /* or -overwrite would be a folder called verwrite */
		refuse("'%s' lacks a dash: write -%s", word, word);
	if (named)
		return named;
	for (const struct option_spec *flag = command->flags; flag->name; flag++)
		if (word[1] == flag->letter)
			return flag;
	refuse("%s has no option '%.*s'; see npuinject %s --help", command->name, (int)length, word,
	       command->name);
}

/* In `-o $UNSET --sim`, the next word is no value. */
static bool is_value(const struct command *command, const char *word)
{
	return word && (strncmp(word, "--", 2) != 0 || (word[2] && !flag_named(command, word + 2)));
}

/* Returns how many of the words it used. */
static int take_flag(const struct command *command, char **words, void *settings,
		     struct arguments *arguments)
{
	static char *joined[MOST_FLAGS];
	const char *value;
	const struct option_spec *flag = find_flag(command, words[0], &value);
	size_t index = (size_t)(flag - command->flags);
	struct option_error error;
	char origin[64];
	int used = 1;

	if (!value)
		value = flag->type == OPTION_FLAG ? "1" : flag->implied;
	if (!value && is_value(command, words[1]))
		value = words[used++];
	if (!value)
		refuse("--%s needs a value; see npuinject %s --help", flag->name, command->name);
	if ((flag->type == OPTION_GLOBS || flag->type == OPTION_SET) && arguments->given[index] &&
	    *value) {
		char *shorter = joined[index];

		value = joined[index] = format_text("%s,%s", arguments->given[index], value);
		free(shorter);
	}
	snprintf(origin, sizeof(origin), "--%s", flag->name);
	if (!option_set(settings, flag, value, origin, &error))
		refuse("%s", error.text);
	arguments->given[index] = value;
	arguments->ends_bare = value == flag->implied ? flag : NULL;
	return used;
}

struct arguments parse_arguments(const struct command *command, int argc, char **argv,
				 void *settings)
{
	struct arguments arguments = { .operands = argv + 1 };
	bool flags_ended = false;
	size_t count = 0;

	for (int at = 1; at < argc;) {
		if (flags_ended || argv[at][0] != '-' || !argv[at][1]) {
			arguments.operands[count++] = argv[at++];
			flags_ended |= command->most_operands == SIZE_MAX;
		} else if (!strcmp(argv[at], "--")) {
			flags_ended = true;
			arguments.ends_bare = NULL;
			at++;
		} else if (!strcmp(argv[at], "--help") || !strcmp(argv[at], "-h")) {
			print_help(command);
		} else {
			at += take_flag(command, argv + at, settings, &arguments);
		}
	}
	arguments.operands[count] = NULL;
	if (count < command->least_operands)
		refuse("too few arguments; usage: npuinject %s [OPTIONS] %s", command->name,
		       command->operands);
	if (count > command->most_operands)
		refuse("unexpected argument '%s'; usage: npuinject %s [OPTIONS] %s",
		       arguments.operands[command->most_operands], command->name,
		       command->operands);
	return arguments;
}
