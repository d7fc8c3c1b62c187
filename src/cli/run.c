/* npuinject record, time, bench and check, which differ only in the mode that they pass on. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/log.h"
#include "base/pattern.h"
#include "cli/child.h"
#include "cli/claim.h"
#include "cli/command.h"
#include "cli/msprof.h"
#include "import/text_file.h"
#include "output/report.h"
#include "trace/suppressions.h"

enum {
	SUMMARY_ROWS = 30
};

static bool needs_own_thread(const struct options *options)
{
	return options->mode == MODE_BENCH || options->mode == MODE_CHECK ||
	       (options->range && options->mode != MODE_RECORD);
}

static bool needs_own_allocations(const struct options *options)
{
	return options->mode == MODE_CHECK && options->checks & (CHECK_MEMORY | CHECK_UNINIT);
}

/* What a framework must be told for a mode to see what it does. A user's own value stays. */
static const struct {
	const char *variable;
	const char *value;
	const char *purpose;
	bool (*is_needed)(const struct options *options);
} framework_settings[] = {
	{ "TASK_QUEUE_ENABLE", "0", "torch_npu launches from the thread that asks it to",
	  needs_own_thread },
	{ "PYTORCH_NO_NPU_MEMORY_CACHING", "1", "each of torch_npu's tensors has its own guards",
	  needs_own_allocations },
};

static void prepare_frameworks(const struct options *options)
{
	for (size_t at = 0; at < ARRAY_SIZE(framework_settings); at++) {
		const char *variable = framework_settings[at].variable;

		if (!framework_settings[at].is_needed(options) || environment_get(variable))
			continue;
		set_variable(variable, framework_settings[at].value);
		log_message("set %s=%s, so that %s", variable, framework_settings[at].value,
			    framework_settings[at].purpose);
	}
}

static void check_kernel_dir(const char *path)
{
	struct stat facts;

	if (stat(path, &facts) || (S_ISDIR(facts.st_mode) && access(path, X_OK)))
		refuse("cannot use %s for --kernel-dir: %s", path, strerror(errno));
	if (!S_ISDIR(facts.st_mode))
		refuse("cannot use %s for --kernel-dir: it is not a folder", path);
}

/* Read here, so that a fault in it stops us before the program starts, and a pipe will do. */
static void pass_suppressions(const char *path)
{
	struct text_file file;
	struct option_error error;
	const char *cause = text_file_read(&file, path);

	if (cause)
		refuse("cannot read %s: %s", path, cause);
	if (!suppressions_tidy(file.text, path, &error))
		refuse("%s", error.text);
	set_variable(VARIABLE_RULES, file.text);
	unsetenv("NPUINJECT_SUPPRESSIONS");
	free(file.text);
}

/*
 * Flags replace their variables before those are read, so a bad one that is overruled is no fault.
 */
static struct arguments read_options(const struct command *command, int argc, char **argv,
				     struct options *options)
{
	struct arguments arguments = parse_arguments(command, argc, argv, options);
	struct option_error error;

	set_variable(option_mode.variable, command->name);
	for (size_t at = 0; option_table[at].name; at++)
		if (arguments.given[at])
			set_variable(option_table[at].variable, arguments.given[at]);
	if (!options_read_environment(options, &error) || !options_settle(options, &error))
		refuse("%s", error.text);
	if (options->kernel_dir && (options->mode != MODE_RECORD || options->paused))
		check_kernel_dir(options->kernel_dir);
	return arguments;
}

/* Variables that were set already reach the program as they are. */
static void pass_options(const struct options *options, const struct arguments *arguments)
{
	/* A paused process may be asked to time. */
	unsigned modes = 1U << options->mode | (unsigned)options->paused << MODE_TIME;
	char path[PATH_MAX];

	for (size_t at = 0; option_table[at].name; at++)
		if (arguments->given[at] && option_table[at].modes &&
		    !(option_table[at].modes & modes))
			log_message("--%s has no effect in %s, only in %s", option_table[at].name,
				    run_mode_names[options->mode],
				    option_modes(&option_table[at]).text);
	/* The program may change its folder before it first calls the runtime. */
	if (options->kernel_dir && !run_folder_path(options->kernel_dir, path))
		set_variable("NPUINJECT_KERNEL_DIR", path);
	if (options->suppressions)
		pass_suppressions(options->suppressions);
	set_variable(VARIABLE_SUPERVISED, "1");
	unsetenv("NPUINJECT_MSPROF");
	unsetenv("NPUINJECT_RUNS");
	unsetenv("NPUINJECT_OVERWRITE");
}

/* What may have been meant by a program that is not there. */
static const char *hint_for_missing(const struct arguments *arguments)
{
	static char hint[128];
	const struct option_spec *flag = arguments->ends_bare;
	const char *program = arguments->operands[0];

	if (!access(program, F_OK))
		return strchr(program, '/') ? "; its interpreter is missing"
					    : "; for the file in this folder, put ./ before it";
	if (strchr(program, ' '))
		return "; give the program and its arguments as separate words";
	if (strchr(program, '='))
		return "; set variables before npuinject";
	if (flag && arguments->operands[1])
		snprintf(hint, sizeof(hint), "; if it was meant for --%s, write --%s=%s",
			 flag->name, flag->name, flag->value_name);
	return hint;
}

static int explain_failed_start(const struct arguments *arguments, int error)
{
	log_message("cannot run %s: %s%s", arguments->operands[0], strerror(error),
		    error == ENOENT ? hint_for_missing(arguments) : "");
	return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_START;
}

/* Stops at the first start that does not end well. Returns as run_program() does. */
static int repeat_program(struct supervisor *supervisor, char **program, uint64_t runs)
{
	uint64_t started = 0;
	int status = 0;

	while (!status && started < runs && !asked_to_stop(supervisor)) {
		char repetition[NUMBER_SIZE];

		snprintf(repetition, sizeof(repetition), "%" PRIu64, started++);
		set_variable(VARIABLE_REPETITION, repetition);
		status = run_program(supervisor, program);
	}
	if (started == runs || status < 0)
		return status;
	log_message("stopped after %" PRIu64 " of %" PRIu64 " runs", started, runs);
	return status ? status : STATUS_KILLED + supervisor->stop_signal;
}

/* Why `time` or `bench` has no answer, or NULL when it has one. */
static const char *why_no_answer(const struct profile *profile, bool paused)
{
	const struct sample_counts *counts = &profile->counts;

	if (paused && !profile->conditions.mode)
		return "this run has no window";
	if (!profile->launches && !profile->graphs.replays)
		return "there was no launch to time";
	if (!counts->outcomes[OUTCOME_MEASURED])
		return counts->outcomes[OUTCOME_NOT_SELECTED] == profile->launches
			       ? "no launch was selected"
			       : "no launch could be timed";
	if (counts->cleared < counts->clear_wanted)
		return "--cache clear could not clear L2";
	return NULL;
}

static const char *why_unchecked(const struct profile *profile)
{
	if (profile->findings.errors)
		return NULL;
	if (!profile->launches)
		return "there was no launch to check";
	if (profile->coverage.passed_over[OUTCOME_NOT_SELECTED] == profile->launches)
		return "no launch was selected";
	return NULL;
}

/* The options that were given to choose launches, as in "--kernel 'a*' --skip 2"; or NULL. */
static const char *spell_selection(struct obstack *pool, const struct options *options)
{
	const char *words;

	if (options->kernel)
		obstack_printf(pool, " --kernel '%s'", options->kernel);
	if (options->symbol)
		obstack_printf(pool, " --symbol '%s'", options->symbol);
	if (options->exclude)
		obstack_printf(pool, " --exclude '%s'", options->exclude);
	if (options->range)
		obstack_printf(pool, " --range '%s'", options->range);
	if (options->skip)
		obstack_printf(pool, " --skip %" PRIu64, options->skip);
	if (options->count != UINT64_MAX)
		obstack_printf(pool, " --count %" PRIu64, options->count);
	if (options->skip_first)
		obstack_printf(pool, " --skip-first %" PRIu64, options->skip_first);
	if (options->first != UINT64_MAX)
		obstack_printf(pool, " --first %" PRIu64, options->first);
	words = pool_finish_text(pool);
	return *words ? words + 1 : NULL;
}

/* A name that is given whole may have commas, and is then no list of globs. */
static bool launched_a_match(const struct profile *profile, const char *glob, const char *whole)
{
	foreach(kernel, &profile->kernels.list) {
		const char *symbol = (*kernel)->symbol;

		if (symbol && (pattern_matches(glob, symbol) || !strcmp(whole, symbol)))
			return true;
	}
	return false;
}

/* A mistyped one would leave nothing out, and nothing else would show it. */
static void warn_of_idle_excludes(struct profile *profile, const char *globs)
{
	for (const char *start = globs, *end; start && *start; start = end + (*end == ',')) {
		const char *glob;

		for (end = start; *end && *end != ',';)
			end += 1 + (*end == '\\' && end[1]);
		glob = pool_format(&profile->run.pool, "%.*s", (int)(end - start), start);
		if (*glob && !launched_a_match(profile, glob, globs))
			run_warn(&profile->run,
				 "--exclude '%s' matched no kernel that was launched.", glob);
	}
}

/* A word that a shell would read back as this path. */
static char *shell_word(struct obstack *pool, const char *path)
{
	const char *prefix = *path == '-' ? "./" : "";

	if (!strpbrk(path, " \t\n!\"#$&'()*;<>?[\\]^`{|}~"))
		return pool_format(pool, "%s%s", prefix, path);
	obstack_printf(pool, "'%s", prefix);
	for (; *path; path++)
		obstack_printf(pool, *path == '\'' ? "'\\'%c" : "%c", *path);
	return pool_format(pool, "'");
}

static int summarize(const struct claim *claim, const struct options *options)
{
	const char *shown = options->output ? options->output : strrchr(claim->folder, '/') + 1;
	const char *no_answer;
	bool faulty;
	struct profile profile;
	struct summary summary;

	if (!profile_load(&profile, claim->folder, BY_KERNEL, NULL)) {
		log_message("%s", profile.run.refusal);
		profile_release(&profile);
		return STATUS_BAD_INPUT;
	}
	if (options->mode != MODE_RECORD && profile.launches)
		warn_of_idle_excludes(&profile, options->exclude);
	summary_make(&summary, &profile);
	activity_find(&summary.activity, &profile, &summary.pool);
	summary.selection = spell_selection(&summary.pool, options);
	summary_rank(&summary, SUMMARY_ROWS);
	fputc('\n', stderr);
	report_write_text(&summary, stderr);
	fflush(stderr);
	if (profile.calls)
		log_message("to see the run again: npuinject report %s",
			    shell_word(&summary.pool, shown));
	no_answer = options->mode == MODE_CHECK	   ? why_unchecked(&profile)
		    : options->mode != MODE_RECORD ? why_no_answer(&profile, options->paused)
						   : NULL;
	faulty = options->mode == MODE_CHECK && profile.findings.errors;
	if (no_answer)
		log_message("%s", no_answer);
	summary_release(&summary);
	profile_release(&profile);
	return faulty ? STATUS_FAULT : no_answer ? STATUS_NO_ANSWER : STATUS_FINE;
}

/* The loader exits with 127 when a library is missing, and shells use both statuses. */
static bool never_started(const struct claim *claim, int status)
{
	return (status == STATUS_NOT_FOUND || status == STATUS_CANNOT_START) &&
	       !claim_has_traces(claim);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct options options = OPTIONS_DEFAULT;
	struct supervisor supervisor;
	struct arguments arguments;
	struct claim claim;
	int status, verdict;
	bool spawned;

	setvbuf(stderr, NULL, _IOLBF, 0);
	arguments = read_options(command, argc, argv, &options);
	pass_options(&options, &arguments);
	if (options.sim)
		use_simulator(options.sim);
	preload_shim();
	prepare_frameworks(&options);

	supervise(&supervisor);
	claim_folder(&claim, options.output ?: msprof_run_folder(&options), options.job,
		     options.overwrite);
	set_variable("NPUINJECT_OUTPUT", claim.folder);
	set_variable(VARIABLE_RUN_ID, claim.id);
	status = repeat_program(&supervisor, arguments.operands, options.runs);
	spawned = status >= 0;
	if (!spawned)
		status = explain_failed_start(&arguments, -status);
	if (never_started(&claim, status)) {
		if (spawned)
			log_message("%s could not start (status %d), so no run was kept%s",
				    arguments.operands[0], status,
				    options.sim ? "" : "; on a machine without CANN, add --sim");
		claim_withdraw(&claim);
		return status;
	}
	claim_keep(&claim);
	if (!claim.last)
		return status; /* the last rank to finish speaks for all */
	if (options.msprof)
		msprof_finish(&claim, &options);
	verdict = summarize(&claim, &options);
	return status || options.msprof ? status : verdict;
}

#define RUN_COMMAND(name_, summary_)                                                              \
	{                                                                                         \
		.name = name_, .operands = "[--] PROGRAM [ARGS]", .summary = summary_,            \
		.flags = option_table, .least_operands = 1, .most_operands = SIZE_MAX, .run = run \
	}

const struct command record_command =
	RUN_COMMAND("record", "Run a program, and log every launch and runtime call");
const struct command time_command =
	RUN_COMMAND("time", "Run a program, and also time each kernel on the device");
const struct command bench_command =
	RUN_COMMAND("bench", "Run a program, and replay each kernel until its time is well known");
const struct command check_command = RUN_COMMAND(
	"check", "Run a program, and look for memory and numeric errors around each kernel");
