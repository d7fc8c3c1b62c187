/* npuinject report */
#include "output/report.h"

#include "base/log.h"
#include "cli/command.h"
#include "import/source.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_MARKDOWN,
	FORMAT_HTML,
	FORMAT_JUNIT,
	FORMAT_UNSET,
};

static const char *const format_names[] = {
	"text", "json", "csv", "markdown", "html", "junit", NULL
};

static void (*const writers[])(const struct summary *summary, FILE *out) = {
	[FORMAT_TEXT] = report_write_text, [FORMAT_JSON] = report_write_json,
	[FORMAT_CSV] = report_write_csv,   [FORMAT_MARKDOWN] = report_write_markdown,
	[FORMAT_HTML] = report_write_html, [FORMAT_JUNIT] = report_write_junit,
};

struct settings {
	enum grouping by;
	enum format format;
	const char *kernel;
	const char *output;
	uint64_t top;
};

static const struct option_spec flags[] = {
	FLAG(struct settings, by, "by", CHOICE, .choices = grouping_names,
	     .help = "what a row is (default: kernel)"),
	FLAG(struct settings, kernel, "kernel", GLOBS, .letter = 'k', .value_name = "GLOB",
	     .help = "show only kernels that match; may be repeated"),
	FLAG(struct settings, top, "top", NUMBER, .value_name = "N", .minimum = 1,
	     .help = "show only the N rows with the most time"),
	FLAG(struct settings, format, "format", CHOICE, .choices = format_names,
	     .help = "how to write it (default: by the extension of -o, else text)"),
	FLAG(struct settings, output, "output", TEXT, .letter = 'o', .value_name = "FILE",
	     .help = "write to FILE, not to standard output"),
	{ 0 },
};

static int report(const struct command *command, int argc, char **argv)
{
	struct settings settings = { .format = FORMAT_UNSET, .top = UINT64_MAX };
	const char *path = parse_arguments(command, argc, argv, &settings).operands[0];
	struct profile profile;
	struct summary summary;
	FILE *out;

	if (settings.format == FORMAT_UNSET)
		settings.format = format_for_file(settings.output, format_names);
	if (settings.format == FORMAT_JUNIT &&
	    (settings.top != UINT64_MAX || (settings.by != BY_KERNEL && settings.by != BY_CASE)))
		refuse("--format junit lists every case, or else every kernel: it takes no --top, "
		       "and no other --by");
	if (settings.by == BY_RANK && (settings.kernel || settings.top != UINT64_MAX))
		refuse("--by rank weighs all of each rank's work: it takes no --kernel or --top");
	if (!source_load(&profile, path, settings.by, settings.kernel))
		refuse("%s", profile.run.refusal);
	if (profile.stored_runs && !is_sum_of_rows(settings.by))
		refuse("%s has kernels only; --by %s needs a run folder", path,
		       grouping_names[settings.by]);
	if (settings.by == BY_SITE && profile.calls && !profile.has_stacks)
		refuse("%s has no call stacks; for --by site, record it with --stacks",
		       profile.run.path);
	summary_make(&summary, &profile);
	activity_find(&summary.activity, &profile, &summary.pool);
	if (settings.by == BY_RANK ||
	    (settings.format == FORMAT_HTML && profile.run.processes.count > summary.runs))
		ranks_find(&summary.ranks, &profile, &summary.pool);
	if (settings.format == FORMAT_TEXT || settings.format == FORMAT_MARKDOWN ||
	    settings.format == FORMAT_HTML || settings.top != UINT64_MAX)
		summary_rank(&summary, settings.top);

	out = open_output_for(&profile.run, settings.output);
	if (!path && settings.format == FORMAT_TEXT)
		log_message("the newest run here is %s", profile.run.path);
	writers[settings.format](&summary, out);
	close_output(out, settings.output);
	summary_release(&summary);
	profile_release(&profile);
	return STATUS_FINE;
}

const struct command report_command = {
	.name = "report",
	.operands = "[RUN]",
	.summary = "Summarize a run; by default the newest in this folder",
	.flags = flags,
	.most_operands = 1,
	.run = report,
};
