/* npuinject compare */
#include "output/compare.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/command.h"
#include "import/source.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_MARKDOWN,
	FORMAT_HTML,
	FORMAT_JUNIT,
	FORMAT_UNSET,
};

static const char *const format_names[] = { "text", "json", "markdown", "html", "junit", NULL };

static void (*const writers[])(const struct comparison *comparison, FILE *out) = {
	[FORMAT_TEXT] = compare_write_text,	    [FORMAT_JSON] = compare_write_json,
	[FORMAT_MARKDOWN] = compare_write_markdown, [FORMAT_HTML] = compare_write_html,
	[FORMAT_JUNIT] = compare_write_junit,
};

static const enum status statuses[] = {
	[RESULT_PASS] = STATUS_FINE,
	[RESULT_REGRESSION] = STATUS_FAULT,
	[RESULT_INCONCLUSIVE] = STATUS_NO_ANSWER,
};

struct settings {
	const char *threshold;
	const char *min_change;
	const char *total_threshold;
	const char *thresholds;
	const char *fail_on;
	const char *allow;
	const char *kernel;
	const char *output;
	enum format format;
	bool force;
};

static const struct option_spec flags[] = {
	FLAG(struct settings, threshold, "threshold", TEXT, .value_name = "PERCENT",
	     .help = "the change that matters (default: 5)"),
	FLAG(struct settings, min_change, "min-change", TEXT, .value_name = "US",
	     .help = "and in microseconds; both must be passed (default: 0.1)"),
	FLAG(struct settings, total_threshold, "total-threshold", TEXT, .value_name = "PERCENT",
	     .help = "for the total device time (default: as its kernels)"),
	FLAG(struct settings, thresholds, "thresholds", TEXT, .value_name = "FILE",
	     .help = "thresholds and ignores by kernel or case"),
	FLAG(struct settings, fail_on, "fail-on", GLOBS, .value_name = "LIST",
	     .help = "of slower (default), unsure, added, removed, faster; or none"),
	FLAG(struct settings, allow, "allow", GLOBS, .value_name = "LIST",
	     .help = "pass what is inconclusive for being: missing, unsure"),
	FLAG(struct settings, force, "force", FLAG,
	     .help = "compare even runs that were made differently, or are incomplete"),
	FLAG(struct settings, kernel, "kernel", GLOBS, .letter = 'k', .value_name = "GLOB",
	     .help = "compare only kernels that match; may be repeated"),
	FLAG(struct settings, format, "format", CHOICE, .choices = format_names,
	     .help = "how to write it (default: by the extension of -o, else text)"),
	FLAG(struct settings, output, "output", TEXT, .letter = 'o', .value_name = "FILE",
	     .help = "write to FILE, not to standard output"),
	{ 0 },
};

static void take_amount(const char *flag, const char *text, const char *unit, double *amount)
{
	if (text && !parse_amount(text, unit, true, amount))
		refuse("--%s: '%s' is not a number such as 2 or 0.5%s", flag, text, unit);
}

/* A bit for each of the first `count` names that the list has. */
static unsigned parse_list(const char *flag, const char *list, const char *const *names,
			   size_t count)
{
	char valid[128], *end = valid;
	unsigned bits = 0;

	for (size_t at = 0; at < count; at++)
		end = stpcpy(stpcpy(end, names[at]), ", ");
	if (!strcmp(list, "none"))
		return 0;
	do {
		size_t length = strcspn(list, ","), at = 0;

		while (at < count && (strncmp(list, names[at], length) != 0 || names[at][length]))
			at++;
		if (at == count)
			refuse("--%s: '%.*s' is not one of %snone", flag, (int)length, list, valid);
		bits |= 1U << at;
		list += length;
	} while (*list++);
	return bits;
}

static void set_gate(struct gate *gate, const struct settings *settings)
{
	char *fault;

	take_amount("threshold", settings->threshold, "%", &gate->thresholds.usual.percent);
	take_amount("min-change", settings->min_change, "us", &gate->thresholds.usual.us);
	take_amount("total-threshold", settings->total_threshold, "%", &gate->total_percent);
	if (settings->fail_on)
		gate->fail_on =
			parse_list("fail-on", settings->fail_on, verdict_names, VERDICT_SAME);
	if (settings->allow)
		gate->allowed = parse_list("allow", settings->allow, doubt_names, 2);
	gate->force = settings->force;
	if (settings->thresholds &&
	    (fault = thresholds_read(&gate->thresholds, settings->thresholds)))
		refuse("%s", fault);
}

static int compare(const struct command *command, int argc, char **argv)
{
	struct settings settings = { .format = FORMAT_UNSET };
	char **paths = parse_arguments(command, argc, argv, &settings).operands;
	struct gate gate = GATE_DEFAULT;
	struct profile profiles[SIDES];
	struct summary summaries[SIDES];
	struct comparison comparison;
	FILE *out;

	if (settings.format == FORMAT_UNSET)
		settings.format = format_for_file(settings.output, format_names);
	set_gate(&gate, &settings);
	for (enum side side = BASE; side < SIDES; side++) {
		if (!source_load(&profiles[side], paths[side], BY_KERNEL, settings.kernel))
			refuse("%s", profiles[side].run.refusal);
		if (settings.output && run_holds_file(&profiles[side].run, settings.output))
			refuse("%s is being compared, and will not be written over",
			       settings.output);
		summary_make(&summaries[side], &profiles[side]);
	}
	comparison_make(&comparison, &summaries[BASE], &summaries[NEW], &gate);

	out = open_output(settings.output);
	writers[settings.format](&comparison, out);
	if (out != stdout || settings.format != FORMAT_TEXT)
		foreach(reason, &comparison.reasons.list)
			log_message("%s", *reason);
	close_output(out, settings.output);

	comparison_release(&comparison);
	for (enum side side = BASE; side < SIDES; side++) {
		summary_release(&summaries[side]);
		profile_release(&profiles[side]);
	}
	thresholds_release(&gate.thresholds);
	return statuses[comparison.result];
}

const struct command compare_command = {
	.name = "compare",
	.operands = "BASE NEW",
	.summary = "Compare two runs or reports, and fail when a kernel has slowed down",
	.flags = flags,
	.least_operands = 2,
	.most_operands = 2,
	.run = compare,
};
