/* `npuinject doctor`: runs each probe in a child, since any of them may crash or hang. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/pattern.h"
#include "cli/child.h"
#include "cli/command.h"
#include "config.h"
#include "doctor/answer.h"
#include "output/json.h"
#include "output/text.h"

enum {
	NAP_US = 2000,
	KILL_SECONDS = 5, /* a process that is stuck in the driver cannot be killed */
	MOST_OUTPUT_LINES = 40,
	MOST_FACTS = 16,
};

struct settings {
	const char *sim;
	const char *kernel_dir;
	const char *probes;
	uint64_t device;
	uint64_t time_limit;
	unsigned format;
};

static const char *const formats[] = { "text", "json", NULL };

static const struct option_spec flags[] = {
	FLAG(struct settings, sim, "sim", TEXT, .value_name = "SOC", .implied = DEFAULT_SIM_SOC,
	     .help = "test the simulator (default: " DEFAULT_SIM_SOC ")"),
	FLAG(struct settings, device, "device", NUMBER, .value_name = "N",
	     .help = "test device N (default: 0)"),
	FLAG(struct settings, probes, "probe", GLOBS, .value_name = "GLOB",
	     .help = "run only the probes that match; may be repeated"),
	FLAG(struct settings, time_limit, "time-limit", NUMBER, .value_name = "SECONDS",
	     .minimum = 1, .help = "stop a probe that takes longer (default: 60)"),
	FLAG(struct settings, kernel_dir, "kernel-dir", TEXT, .value_name = "DIR",
	     .help = "take our kernels from DIR, as filled by build-kernels"),
	FLAG(struct settings, format, "format", CHOICE, .choices = formats,
	     .help = "json is what to attach to a bug report"),
	{ 0 },
};

static const struct probe {
	const char *name;
	bool needed;
} probes[] = {
#define PROBE(name, function, needed) { name, needed },
#include "doctor/probes.def"
};

struct result {
	const char *name;
	const char *verdict;
	const char *detail;
	const char *remedy;
	const char *output[MOST_OUTPUT_LINES]; /* ours and CANN's */
	unsigned output_lines;
};

struct examination {
	struct settings settings;
	struct obstack pool;
	char *words[6];
	struct result results[ARRAY_SIZE(probes)];
	size_t count;
	struct row facts;
};

/* False when the time ran out. */
static bool await_exit(pid_t child, uint64_t seconds, int *status)
{
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + seconds_to_ns(seconds);

	for (; !waitpid(child, status, WNOHANG); usleep(NAP_US))
		if (clock_ns(CLOCK_MONOTONIC) > deadline)
			return false;
	return true;
}

static pid_t spawn(char **words, FILE *answers, FILE *output)
{
	posix_spawn_file_actions_t files;
	pid_t child;
	int error;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, fileno(output), STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, fileno(output), STDERR_FILENO);
	posix_spawn_file_actions_adddup2(&files, fileno(answers), ANSWER_DESCRIPTOR);
	error = posix_spawn(&child, words[0], &files, NULL, words, environ);
	posix_spawn_file_actions_destroy(&files);
	if (error)
		refuse("cannot run %s: %s", words[0], strerror(error));
	return child;
}

/* NULL at the end. */
static char *next_line(struct obstack *pool, FILE *file)
{
	char line[2 * 4096];

	if (!fgets(line, sizeof(line), file))
		return NULL;
	line[strcspn(line, "\n")] = '\0';
	return pool_text(pool, line);
}

static void read_answers(struct examination *exam, struct result *result, FILE *answers,
			 FILE *output)
{
	char *line, *text;

	rewind(answers);
	while ((line = next_line(&exam->pool, answers)) && (text = strchr(line, '\t'))) {
		*text++ = '\0';
		if (!strcmp(line, ANSWER_VERDICT))
			result->verdict = text;
		else if (!strcmp(line, ANSWER_DETAIL))
			result->detail = text;
		else if (!strcmp(line, ANSWER_REMEDY))
			result->remedy = text;
		else if (exam->facts.count < MOST_FACTS)
			row_add(&exam->facts, line, NULL, TEXT_VALUE(text));
	}
	rewind(output);
	while (result->output_lines < MOST_OUTPUT_LINES && (line = next_line(&exam->pool, output)))
		result->output[result->output_lines++] = line;
}

static bool has_verdict(const struct result *result, const char *verdict)
{
	return result->verdict && !strcmp(result->verdict, verdict);
}

static void run_probe(struct examination *exam, struct result *result)
{
	FILE *answers = tmpfile(), *output = tmpfile();
	int status = 0;
	bool ended;
	pid_t child;

	if (!answers || !output)
		refuse("cannot make a temporary file: %s", strerror(errno));
	exam->words[1] = (char *)result->name;
	child = spawn(exam->words, answers, output);
	ended = await_exit(child, exam->settings.time_limit, &status);
	if (!ended) {
		kill(child, SIGKILL);
		await_exit(child, KILL_SECONDS, &status);
	}
	read_answers(exam, result, answers, output);
	fclose(answers);
	fclose(output);
	/* After a fault, a bad end is no news. */
	if (has_verdict(result, VERDICT_FAIL) || (result->verdict && ended && !status))
		return;
	result->verdict = VERDICT_FAIL;
	result->remedy = ended ? PLEASE_REPORT
			       : "On a busy machine, raise --time-limit. Otherwise the "
				 "device may need a reset. " PLEASE_REPORT;
	if (!ended)
		result->detail = pool_format(&exam->pool, "it did not end within %" PRIu64 " s",
					     exam->settings.time_limit);
	else if (WIFSIGNALED(status))
		result->detail =
			pool_format(&exam->pool, "it was killed: %s", strsignal(WTERMSIG(status)));
	else
		result->detail =
			pool_format(&exam->pool, "it ended with status %d", WEXITSTATUS(status));
}

static void write_result(const struct result *result)
{
	const struct page page = { stdout, write_folded_line };

	page_say(&page, "%-15s %-14s %s", result->name, result->verdict, result->detail);
	for (unsigned at = 0; has_verdict(result, VERDICT_FAIL) && at < result->output_lines; at++)
		page_say(&page, "%31s%s", "", result->output[at]);
	if (result->remedy)
		page_say(&page, "%31s%s", "", result->remedy);
	fflush(stdout);
}

static void describe_result(struct row *row, const void *item, const void *context)
{
	const struct result *result = item;

	(void)context;
	row_add(row, "name", NULL, TEXT_VALUE(result->name));
	row_add(row, "verdict", NULL, TEXT_VALUE(result->verdict));
	row_add(row, "detail", NULL, TEXT_VALUE(result->detail));
	row_add(row, "remedy", NULL, TEXT_VALUE(result->remedy));
	row_add(row, "output", NULL, TEXTS_VALUE(result->output, result->output_lines));
}

static bool is_simulated(const struct examination *exam)
{
	for (size_t at = 0; at < exam->facts.count; at++)
		if (!strcmp(exam->facts.cells[at].key, "simulator"))
			return true;
	return false;
}

static void write_json(struct examination *exam)
{
	struct utsname system;
	struct json json;

	uname(&system);
	json_open(&json, stdout);
	json_put(&json, "schema", COUNT_VALUE(1));
	json_put(&json, "version", TEXT_VALUE(PACKAGE_VERSION));
	json_put(&json, "machine", TEXT_VALUE(system.machine));
	json_put(&json, "linux", TEXT_VALUE(system.release));
	json_put(&json, "simulated", FLAG_VALUE(is_simulated(exam)));
	json_put(&json, "device", COUNT_VALUE(exam->settings.device));
	json_put_row(&json, "found", &exam->facts);
	json_put_table(&json, "probes",
		       &TABLE_OF(exam->results, exam->count, describe_result, NULL));
	json_close(&json);
}

static bool is_chosen(const struct settings *settings, const struct probe *probe)
{
	return !settings->probes || pattern_matches(settings->probes, probe->name);
}

static void check_choice(struct examination *exam)
{
	bool any = false;

	for (const struct probe *probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		any |= is_chosen(&exam->settings, probe);
		obstack_printf(&exam->pool, " %s", probe->name);
	}
	if (!any)
		refuse("--probe: '%s' matches none of%s", exam->settings.probes,
		       pool_finish_text(&exam->pool));
	pool_finish_text(&exam->pool);
	if (exam->settings.device > INT32_MAX)
		refuse("--device: there is no device %" PRIu64, exam->settings.device);
}

/* Returns how many failed. */
static size_t examine(struct examination *exam)
{
	const char *lacking = NULL;
	size_t failed = 0;

	for (const struct probe *probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		struct result *result = &exam->results[exam->count];

		if (!probe->needed && !is_chosen(&exam->settings, probe))
			continue;
		exam->count++;
		result->name = probe->name;
		if (lacking) {
			result->verdict = VERDICT_UNAVAILABLE;
			result->detail = pool_format(&exam->pool, "it needs the %s", lacking);
			continue;
		}
		run_probe(exam, result);
		failed += has_verdict(result, VERDICT_FAIL);
		if (probe->needed && !has_verdict(result, VERDICT_PASS))
			lacking = probe->name;
		if (!exam->settings.format)
			write_result(result);
	}
	return failed;
}

static int doctor(const struct command *command, int argc, char **argv)
{
	struct examination exam = { .settings.time_limit = 60 };
	char *kernels = installed_path(LIBDIR "/npuinject/kernels");
	size_t failed;

	parse_arguments(command, argc, argv, &exam.settings);
	pool_open(&exam.pool);
	check_choice(&exam);
	if (exam.settings.sim)
		use_simulator(exam.settings.sim);
	signal(SIGCHLD, SIG_DFL);
	exam.words[0] = installed_path(LIBDIR "/npuinject/doctor-probe");
	exam.words[2] = pool_format(&exam.pool, "%" PRIu64, exam.settings.device);
	exam.words[3] = pool_text(&exam.pool, exam.settings.kernel_dir ?: kernels);
	exam.words[4] = installed_path(BINDIR "/npuinject-cc");

	failed = examine(&exam);
	if (exam.settings.format)
		write_json(&exam);
	else if (is_simulated(&exam))
		puts("This was the simulator, and says nothing of a real chip.");
	close_output(stdout, NULL);
	free(exam.words[0]);
	free(exam.words[4]);
	free(kernels);
	pool_close(&exam.pool);
	return failed ? STATUS_FAULT : STATUS_FINE;
}

const struct command doctor_command = {
	.name = "doctor",
	.operands = "",
	.summary = "Find CANN, and test on the device what npuinject relies on",
	.flags = flags,
	.run = doctor,
};
