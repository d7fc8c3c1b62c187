/* The report for people: how the run was made, the table, then all that qualifies it. */
#include <stdlib.h>

#include "output/report.h"
#include "output/text.h"

enum {
	MOST_WARNINGS = 20
};

struct phrase {
	char text[NUMBER_SIZE + 32];
};

static struct phrase spelled(struct value value)
{
	struct phrase phrase;

	value_for_people(&value, phrase.text);
	return phrase;
}

static struct phrase counted(uint64_t count, const char *one, const char *many)
{
	struct phrase phrase;

	snprintf(phrase.text, sizeof(phrase.text), "%.*s %s", NUMBER_SIZE,
		 spelled(COUNT_VALUE(count)).text, count == 1 ? one : many);
	return phrase;
}

#define COUNTED(count, one, many) (counted(count, one, many).text)
#define SAMPLES(count) COUNTED(count, "sample", "samples")
#define LAUNCHES(count) COUNTED(count, "launch", "launches")

static void write_heading(const struct profile *profile, FILE *out)
{
	const struct conditions *conditions = &profile->conditions;
	size_t processes = profile->run.processes.count;
	bool simulated = condition_is(conditions->simulated, "1");
	const char *no_soc = simulated ? "chip" : "an unknown chip";

	if (!processes)
		return;
	write_sentence(out, "npuinject %s on %s%s: %s among %s, in %s", conditions->mode ?: "ran",
		       simulated ? "a simulated " : "", conditions->soc ?: no_soc,
		       LAUNCHES(profile->launches), COUNTED(profile->calls, "call", "calls"),
		       COUNTED(processes, "process", "processes"));
	if (simulated && profile->counts.outcomes[OUTCOME_MEASURED])
		write_sentence(
			out, "Device times are the simulator's, and do not predict a real chip's.");
}

static void explain_no_launch(const struct profile *profile, FILE *out)
{
	if (profile->lost_launches || profile->run.unread_files) {
		write_sentence(out, "No kernel launch could be read.");
	} else if (profile->run.processes.count) {
		write_sentence(out,
			       "No kernel launch was recorded, though the runtime was called. The "
			       "program may have stopped early, or have run its kernels in a graph "
			       "or an offline model. `npuinject report --by api` shows its calls.");
	} else {
		write_sentence(
			out, "No kernel launch was recorded: no process called the Ascend runtime. "
			     "Likely causes:");
		write_sentence(out, "  the program did not use the NPU, or stopped before it did;");
		write_sentence(
			out,
			"  a launcher such as sudo, docker, ssh or env -i dropped LD_PRELOAD;");
		write_sentence(
			out, "  it is setuid or static, or opens the runtime with RTLD_DEEPBIND.");
	}
}

static void explain_rows(const struct summary *summary, FILE *out)
{
	const struct profile *profile = summary->profile;
	bool by_kernel = profile->grouping == BY_KERNEL, varied = false;
	size_t left_out = by_kernel ? summary->rows_left_out : summary->groups_left_out;

	if (!profile->launches)
		explain_no_launch(profile, out);
	else if (profile->globs && !summary->rows.count && !summary->groups.count)
		write_sentence(out, "Nothing matches '%s'.", profile->globs);
	if (left_out)
		write_sentence(out, "%s not shown.",
			       COUNTED(left_out, "more row is", "more rows are"));
	foreach(row, &summary->rows)
		varied |= by_kernel && row->kernel->varied;
	if (varied)
		write_sentence(out,
			       "varied: the arguments take too many values to have a row each.");
}

static const char *served_by(const char *method)
{
	if (condition_is(method, "own"))
		return "our own kernel";
	if (condition_is(method, "vendor"))
		return "the vendor's kernel";
	return condition_is(method, "runtime") ? "copies through the runtime" : "unknown means";
}

static void explain_cache(const struct profile *profile, FILE *out)
{
	const struct conditions *conditions = &profile->conditions;
	const struct sample_counts *counts = &profile->counts;
	uint64_t samples = counts->outcomes[OUTCOME_MEASURED];
	uint64_t bytes = conditions->clear_bytes ? strtoull(conditions->clear_bytes, NULL, 10) : 0;

	if (condition_is(conditions->cache, "keep"))
		write_sentence(out, "Cache: L2 was kept as the program left it.");
	if (counts->cleared)
		write_sentence(out, "Cache: L2 was cleared by %s, over %s. Cold: %s of %s.",
			       served_by(conditions->clear_method),
			       spelled(VALUE_IF(bytes, BYTES_VALUE(bytes))).text,
			       spelled(COUNT_VALUE(counts->cold)).text, SAMPLES(samples));
	if (condition_is(conditions->cache, "clear") && counts->cleared < samples)
		write_sentence(out, "Cache: L2 could not be cleared for %s not cold.",
			       COUNTED(samples - counts->cleared, "sample, which is",
				       "samples, which are"));
}

static void explain_samples(const struct summary *summary, FILE *out)
{
	const struct profile *profile = summary->profile;
	const struct sample_counts *counts = &profile->counts;

	if (summary->floor.count)
		write_sentence(out, "Floor: %s for %s empty kernel. Each time includes it.",
			       spelled(TIME_VALUE(summary->floor.median)).text,
			       condition_is(profile->conditions.floor_method, "vendor")
				       ? "the vendor's"
				       : "our");
	else
		write_sentence(out, "Floor: not measured, since no empty kernel could be timed.");
	explain_cache(profile, out);
	if (counts->overlapped)
		write_sentence(out, "Overlapped: %s may have run beside another stream's work%s.",
			       SAMPLES(counts->overlapped),
			       counts->cleared ? ", and so cannot count as cold" : "");
	if (counts->unheld)
		write_sentence(out, "Unheld: %s may include the host's launch cost.",
			       SAMPLES(counts->unheld));
}

static void explain_skips(const struct sample_counts *counts, FILE *out)
{
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++)
		if (outcome != OUTCOME_MEASURED && counts->outcomes[outcome])
			write_sentence(out, "Not timed: %s (%s): %s.",
				       LAUNCHES(counts->outcomes[outcome]), outcome_keys[outcome],
				       outcome_meanings[outcome]);
}

static void write_warnings(const struct profile *profile, FILE *out)
{
	size_t count = profile->run.warnings.count, incomplete = 0;

	for (size_t at = 0; at < MIN_OF(count, (size_t)MOST_WARNINGS); at++)
		write_sentence(out, "%s", profile->run.warnings.items[at]);
	if (count <= MOST_WARNINGS)
		return;
	foreach(process, &profile->run.processes)
		incomplete += !process->complete;
	write_sentence(out, "--format json has %s. In all, %s incomplete and %s lost.",
		       COUNTED(count - MOST_WARNINGS, "more warning", "more warnings"),
		       COUNTED(incomplete, "process is", "processes are"),
		       COUNTED(profile->lost, "call was", "calls were"));
}

void report_write_text(const struct summary *summary, FILE *out)
{
	const struct profile *profile = summary->profile;
	struct table table = report_table(summary, profile->grouping);

	write_heading(profile, out);
	if (table.count) {
		fputc('\n', out);
		table_write_text(&table, out);
		fputc('\n', out);
	}
	explain_rows(summary, out);
	if (profile->counts.outcomes[OUTCOME_MEASURED])
		explain_samples(summary, out);
	else if (profile->launches && condition_is(profile->conditions.mode, "record"))
		write_sentence(out,
			       "These are the host's times in the calls. For the device's, use "
			       "`npuinject time`.");
	explain_skips(&profile->counts, out);
	write_warnings(profile, out);
}
