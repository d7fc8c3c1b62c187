/* npuinject export */
#include "base/log.h"
#include "cli/command.h"
#include "output/jsonl.h"

static const char *const format_names[] = { "jsonl", NULL };
static void (*const writers[])(struct run *run, FILE *out) = { export_jsonl };

struct settings {
	unsigned format;
	const char *output;
};

static const struct option_spec flags[] = {
	FLAG(struct settings, format, "format", CHOICE, .choices = format_names,
	     .help = "jsonl (the default): an object for each record"),
	FLAG(struct settings, output, "output", TEXT, .letter = 'o', .value_name = "PATH",
	     .help = "write to PATH, not to standard output"),
	{ 0 },
};

static int export_run(const struct command *command, int argc, char **argv)
{
	struct settings settings = { 0 };
	const char *path = parse_arguments(command, argc, argv, &settings).operands[0];
	struct run run;
	FILE *out;

	if (!run_open(&run, path))
		refuse("%s", run.refusal);
	out = open_output_for(&run, settings.output);
	writers[settings.format](&run, out);
	close_output(out, settings.output);
	foreach(warning, &run.warnings)
		log_message("%s", *warning);
	run_close(&run);
	return STATUS_FINE;
}

const struct command export_command = {
	.name = "export",
	.operands = "[RUN]",
	.summary = "Write out every record of a run",
	.flags = flags,
	.most_operands = 1,
	.run = export_run,
};
