/* The sentences around a report's table. */
#include <stdlib.h>

#include "output/coverage.h"
#include "output/graphs.h"
#include "output/phrase.h"
#include "output/report.h"

enum {
	MOST_WARNINGS = 20
};

#define SAMPLES(count) COUNTED(count, "sample", "samples")
#define LAUNCHES(count) COUNTED(count, "launch", "launches")

void report_write_heading(const struct summary *summary, const struct page *page)
{
	const struct profile *profile = summary->profile;
	const struct conditions *conditions = &profile->conditions;
	size_t processes = profile->run.processes.count;
	bool simulated = condition_is(conditions->simulated, "1");
	const char *no_soc = simulated ? "chip" : "an unknown chip";
	char runs[2 * sizeof(struct phrase)] = "";

	if (!processes && profile->stored_runs)
		page_say(page, "%s on %s%s: %s in %s", conditions->mode ?: "A run",
			 simulated ? "a simulated " : "", conditions->soc ?: no_soc,
			 LAUNCHES(profile->launches), COUNTED(profile->stored_runs, "run", "runs"));
	if (!processes)
		return;
	if (summary->runs > 1)
		snprintf(runs, sizeof(runs), ", summed over %s",
			 COUNTED(summary->runs, "run", "runs"));
	page_say(page, "npuinject %s on %s%s: %s among %s, in %s%s", conditions->mode ?: "ran",
		 simulated ? "a simulated " : "", conditions->soc ?: no_soc,
		 LAUNCHES(profile->launches), COUNTED(profile->calls, "call", "calls"),
		 COUNTED(processes, "process", "processes"), runs);
	if (simulated && profile->counts.outcomes[OUTCOME_MEASURED])
		page_say(page,
			 "Device times are the simulator's, and do not predict a real chip's.");
}

static void explain_no_launch(const struct profile *profile, const struct page *page)
{
	if (profile->lost_launches || profile->run.unread_files || profile->run.damaged_files ||
	    profile->stored_runs) {
		page_say(page, "No kernel launch could be read.");
	} else if (profile->run.processes.count && !profile->calls && !profile->conditions.mode) {
		page_say(page, "The program was paused, and no window was recorded here. "
			       "`npuinject ctl RUN start` opens one while it runs.");
	} else if (profile->run.processes.count) {
		page_say(page, "No kernel launch was recorded, though the runtime was called. The "
			       "program may have stopped early, or have run its kernels in "
			       "an offline model. `npuinject report --by api` shows its calls.");
	} else {
		page_say(page,
			 "No kernel launch was recorded: no process called the Ascend runtime. "
			 "Likely causes:");
		page_say(page, "  the program did not use the NPU, or stopped before it did;");
		page_say(page,
			 "  a launcher such as sudo, docker, ssh or env -i dropped LD_PRELOAD;");
		page_say(page,
			 "  it is setuid or static, or opens the runtime with RTLD_DEEPBIND.");
	}
}

static void explain_rows(const struct summary *summary, const struct page *page)
{
	const struct profile *profile = summary->profile;
	bool by_kernel = profile->grouping == BY_KERNEL, varied = false, chosen = false;
	size_t left_out = by_kernel ? summary->rows_left_out : summary->groups_left_out;

	if (!profile->launches && !profile->graphs.replays)
		explain_no_launch(profile, page);
	else if (profile->globs && !summary->rows.count && !summary->groups.count)
		page_say(page, "Nothing matches '%s'.", profile->globs);
	if (left_out)
		page_say(page, "%s not shown.", COUNTED(left_out, "more row is", "more rows are"));
	foreach(row, &summary->rows) {
		varied |= by_kernel && row->kernel->varied;
		chosen |= row->row->choice == CHOICE_CHOSEN;
	}
	if (chosen && (by_kernel || profile->grouping == BY_CASE))
		page_say(page, "Chosen: of candidates that differ by binary, the one launched last "
			       "in most runs.");
	if (profile->grouping == BY_RANGE && summary->groups.count)
		page_say(page, "A range's totals include those of the ranges within it.");
	if (varied)
		page_say(page, "varied: the arguments take too many values to have a row each.");
}

static const char *served_by(const char *method)
{
	if (condition_is(method, "own"))
		return "our own kernel";
	if (condition_is(method, "vendor"))
		return "the vendor's kernel";
	return condition_is(method, "runtime") ? "copies through the runtime" : "unknown means";
}

static void explain_cache(const struct profile *profile, const struct page *page)
{
	const struct conditions *conditions = &profile->conditions;
	const struct sample_counts *counts = &profile->counts;
	uint64_t samples = counts->clear_wanted;
	uint64_t bytes = conditions->clear_bytes ? strtoull(conditions->clear_bytes, NULL, 10) : 0;

	if (condition_is(conditions->cache, "keep"))
		page_say(page, "Cache: L2 was kept as the %s left it.",
			 condition_is(conditions->mode, "bench") ? "replay and the restore before"
								 : "program");
	if (condition_is(conditions->cache, "both"))
		page_say(page, "Cache: a kernel has a row with L2 kept, and one with it cleared. "
			       "Shares and "
			       "sums count only the second.");
	if (counts->cleared)
		page_say(page, "Cache: L2 was cleared by %s, over %s. Cold: %s of %s.",
			 served_by(conditions->clear_method),
			 spelled(VALUE_IF(bytes, BYTES_VALUE(bytes))).text,
			 spelled(COUNT_VALUE(counts->cold)).text, SAMPLES(samples));
	if (counts->cleared < samples)
		page_say(page, "Cache: L2 could not be cleared for %s not cold.",
			 COUNTED(samples - counts->cleared, "sample, which is",
				 "samples, which are"));
}

static void explain_samples(const struct summary *summary, const struct page *page)
{
	const struct profile *profile = summary->profile;
	const struct sample_counts *counts = &profile->counts;

	if (summary->floor.count)
		page_say(page, "Floor: %s for %s empty kernel. Each time includes it.",
			 spelled(TIME_VALUE(summary->floor.median)).text,
			 condition_is(profile->conditions.floor_method, "vendor") ? "the vendor's"
										  : "our");
	else if (profile->run.processes.count)
		page_say(page, "Floor: not measured, since no empty kernel could be timed.");
	explain_cache(profile, page);
	if (counts->overlapped)
		page_say(page, "Overlapped: %s may have run beside another stream's work%s.",
			 SAMPLES(counts->overlapped),
			 counts->cleared ? ", and so cannot count as cold" : "");
	if (counts->unheld)
		page_say(page, "Unheld: %s may include the host's launch cost.",
			 SAMPLES(counts->unheld));
}

static void explain_totals(const struct summary *summary, const struct page *page)
{
	if (!(summary->device_us > 0))
		return;
	if (condition_is(summary->profile->conditions.mode, "bench"))
		page_say(page, "Total: the median, for each of the program's launches.");
	else if (summary->estimated_launches)
		page_say(page, "Total: an estimate, with the row's median for %s without a sample.",
			 LAUNCHES(summary->estimated_launches));
	if (summary->missing_rows)
		page_say(page, "Share: leaves out %s with no sample (%s).",
			 COUNTED(summary->missing_rows, "row", "rows"),
			 LAUNCHES(summary->missing_launches));
}

static void explain_bench(const struct summary *summary, const struct page *page)
{
	uint64_t stops[STOP_KINDS] = { 0 }, partly_saved = 0;

	foreach(kernel, &summary->profile->kernels.list)
		foreach(row, &(*kernel)->rows) {
			const struct timing *halves[] = { row->timing, row->warm };

			for (size_t half = 0; half < ARRAY_SIZE(halves); half++) {
				if (!halves[half] || !halves[half]->bench.happened)
					continue;
				stops[halves[half]->bench.stop]++;
				partly_saved += halves[half]->bench.snapshot == SNAPSHOT_ARGUMENTS;
			}
		}
	for (size_t stop = 0; stop < STOP_KINDS; stop++)
		if (stops[stop])
			page_say(page, "Stopped: %s (%s): %s.", COUNTED(stops[stop], "row", "rows"),
				 stop_keys[stop], stop_meanings[stop]);
	if (partly_saved)
		page_say(page,
			 "Snapshot: for %s, only the memory that the arguments reach was saved and "
			 "restored. See --snapshot-limit.",
			 COUNTED(partly_saved, "row", "rows"));
}

static void explain_skips(const struct summary *summary, const struct page *page)
{
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++) {
		uint64_t count = summary->profile->counts.outcomes[outcome];
		bool by_options = outcome == OUTCOME_NOT_SELECTED && summary->selection;

		if (count && outcome != OUTCOME_MEASURED && outcome != OUTCOME_REPLAYED &&
		    outcome != OUTCOME_ALREADY_BENCHED)
			page_say(page, "Not timed: %s (%s): %s%s.", LAUNCHES(count),
				 outcome_keys[outcome], by_options ? "left out by " : "",
				 by_options ? summary->selection : outcome_meanings[outcome]);
	}
}

static void write_warnings(const struct profile *profile, const struct page *page)
{
	size_t count = profile->run.warnings.count, incomplete = 0;

	for (size_t at = 0; at < MIN_OF(count, (size_t)MOST_WARNINGS); at++)
		page_say(page, "%s", profile->run.warnings.items[at]);
	if (count <= MOST_WARNINGS)
		return;
	foreach(process, &profile->run.processes)
		incomplete += !process->complete;
	page_say(page, "--format json has %s. In all, %s incomplete and %s lost.",
		 COUNTED(count - MOST_WARNINGS, "more warning", "more warnings"),
		 COUNTED(incomplete, "process is", "processes are"),
		 COUNTED(profile->lost, "call was", "calls were"));
}

void report_write_notes(const struct summary *summary, const struct page *page)
{
	const struct profile *profile = summary->profile;

	explain_rows(summary, page);
	if (profile->counts.outcomes[OUTCOME_MEASURED])
		explain_samples(summary, page);
	else if (profile->launches && condition_is(profile->conditions.mode, "record"))
		page_say(page, "These are the host's times in the calls. For the device's, use "
			       "`npuinject time`.");
	explain_totals(summary, page);
	if (condition_is(profile->conditions.mode, "bench"))
		explain_bench(summary, page);
	explain_skips(summary, page);
	graphs_write_notes(summary, page);
	coverage_write(summary, page);
	write_warnings(profile, page);
}
