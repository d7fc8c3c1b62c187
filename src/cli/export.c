/* npuinject export */
#include "base/log.h"
#include "cli/command.h"
#include "cli/msprof.h"
#include "import/profile.h"
#include "import/thresholds.h"
#include "output/jsonl.h"
#include "output/perfetto.h"

enum format {
	FORMAT_JSONL,
	FORMAT_PERFETTO,
	FORMAT_MSPROF,
};

static const char *const format_names[] = { "jsonl", "perfetto", "msprof", NULL };

struct settings {
	enum format format;
	const char *from;
	const char *to;
	const char *output;
};

static const struct option_spec flags[] = {
	FLAG(struct settings, format, "format", CHOICE, .choices = format_names,
	     .help = "an object for each record (the default), a timeline, or msprof's folders"),
	FLAG(struct settings, from, "from", TEXT, .value_name = "SECONDS",
	     .help = "begin the timeline this long after the run's first call"),
	FLAG(struct settings, to, "to", TEXT, .value_name = "SECONDS", .help = "and end it then"),
	FLAG(struct settings, output, "output", TEXT, .letter = 'o', .value_name = "PATH",
	     .help = "write to PATH, not to standard output; for msprof, a folder (default: .)"),
	{ 0 },
};

static void take_seconds(const char *flag, const char *text, double *seconds)
{
	if (text && !parse_amount(text, "s", true, seconds))
		refuse("--%s: '%s' is not a number of seconds, such as 2 or 0.015", flag, text);
}

static struct time_window window_of(const struct settings *settings)
{
	struct time_window window = WHOLE_RUN;

	if ((settings->from || settings->to) && settings->format != FORMAT_PERFETTO)
		refuse("--from and --to are for --format perfetto");
	take_seconds("from", settings->from, &window.from);
	take_seconds("to", settings->to, &window.to);
	if (window.from >= window.to)
		refuse("--to must be later than --from");
	return window;
}

static bool is_benched(const struct run *run)
{
	struct trace_reader reader;
	bool benched;

	if (!run->processes.count || trace_reader_open(&reader, run->processes.items->path))
		return false;
	benched = condition_is(trace_fact(&reader, TRACE_FACT_MODE), "bench");
	trace_reader_close(&reader);
	return benched;
}

static void write_file(struct run *run, const struct settings *settings, struct time_window window)
{
	FILE *out = open_output_for(run, settings->output);

	if (settings->format == FORMAT_PERFETTO)
		export_perfetto(run, window, out);
	else
		export_jsonl(run, out);
	close_output(out, settings->output);
}

static int export_run(const struct command *command, int argc, char **argv)
{
	struct settings settings = { 0 };
	const char *path = parse_arguments(command, argc, argv, &settings).operands[0];
	struct time_window window = window_of(&settings);
	struct run run;

	if (!run_open(&run, path))
		refuse("%s", run.refusal);
	if (settings.format == FORMAT_MSPROF)
		write_msprof_folders(&run, settings.output ?: ".", is_benched(&run));
	else
		write_file(&run, &settings, window);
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
