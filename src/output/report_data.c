/* The report for programs: JSON and CSV. */
#include <stdlib.h>

#include "base/log.h"
#include "output/activity.h"
#include "output/coverage.h"
#include "output/findings.h"
#include "output/graphs.h"
#include "output/json.h"
#include "output/messages.h"
#include "output/report.h"

enum {
	SCHEMA = 1
};

static const char *const table_keys[] = {
	[BY_OP] = "ops",	 [BY_CASE] = "cases", [BY_RANGE] = "ranges", [BY_API] = "apis",
	[BY_STREAM] = "streams", [BY_SITE] = "sites", [BY_RANK] = "ranks",
};

static void describe_counted_process(struct row *row, const void *item, const void *context)
{
	const struct process *process = item;

	(void)context;
	describe_process(row, process);
	row_add(row, "launches", NULL, COUNT_VALUE(process->launches));
}

static void put_conditions(struct json *json, const struct summary *summary)
{
	const struct conditions *conditions = &summary->profile->conditions;
	const char *clear_bytes = conditions->clear_bytes;

	json_put(json, "mode", TEXT_VALUE(conditions->mode));
	json_put(json, "soc", TEXT_VALUE(conditions->soc));
	json_put(json, "cann_version", TEXT_VALUE(conditions->cann_version));
	json_put_texts(json, "cards", summary->profile->cards.items, summary->profile->cards.count);
	json_put(json, "simulated", fact_flag(conditions->simulated));
	json_put(json, "cache", TEXT_VALUE(conditions->cache));
	json_put(json, "clear_method", TEXT_VALUE(conditions->clear_method));
	json_put(json, "clear_bytes",
		 VALUE_IF(clear_bytes, BYTES_VALUE(strtoull(clear_bytes, NULL, 10))));
	json_put(json, "clear_object", TEXT_VALUE(conditions->clear_object));
	json_put(json, "floor_method", TEXT_VALUE(conditions->floor_method));
	json_put(json, "floor_object", TEXT_VALUE(conditions->floor_object));
	json_put(json, "floor_us", TIME_VALUE(summary->floor.median));
	json_put(json, "floor_samples", COUNT_VALUE(summary->floor.count));
}

void report_write_json(const struct summary *summary, FILE *out)
{
	const struct profile *profile = summary->profile;
	const struct run *run = &profile->run;
	struct table processes = TABLE_OF(run->processes.items, run->processes.count,
					  describe_counted_process, NULL);
	struct table kernels = report_table(summary, BY_KERNEL);
	struct table groups = report_table(summary, profile->grouping);
	struct json json;

	json_open(&json, out);
	json_put(&json, "schema", COUNT_VALUE(SCHEMA));
	put_conditions(&json, summary);
	json_put(&json, "runs", COUNT_VALUE(summary->runs));
	json_put(&json, "calls",
		 VALUE_IF(profile->calls || !profile->stored_runs, COUNT_VALUE(profile->calls)));
	json_put(&json, "launches", COUNT_VALUE(profile->launches));
	json_put(&json, "samples", COUNT_VALUE(profile->counts.outcomes[OUTCOME_MEASURED]));
	json_put(&json, "lost", COUNT_VALUE(profile->lost));
	json_put(&json, "lost_launches", COUNT_VALUE(profile->lost_launches));
	json_put(&json, "overwritten_launches", COUNT_VALUE(profile->overwritten_launches));
	json_put(&json, "complete", FLAG_VALUE(run_is_complete(run)));
	json_put(&json, "partial",
		 FLAG_VALUE(profile->partial || profile->globs || summary->rows_left_out));
	json_put(&json, "mixed", FLAG_VALUE(profile->mixed));
	json_put_texts(&json, "warnings", run->warnings.items, run->warnings.count);
	json_put_table(&json, "processes", &processes);
	json_put_table(&json, "kernels", &kernels);
	if (profile->grouping != BY_KERNEL)
		json_put_table(&json, table_keys[profile->grouping], &groups);
	graphs_put(summary, &json);
	if (profile->grouping == BY_RANK)
		straggler_put(summary, &json);
	activity_put(summary, &json);
	coverage_put(profile, &json);
	messages_put(&profile->messages, &json);
	findings_put(&profile->findings, &json);
	json_close(&json);
}

/* Rows get copied out of a sheet, so each says for itself what it was measured on. */
static void describe_with_conditions(struct row *row, const void *item, const void *context)
{
	const struct summary *summary = context;
	const struct conditions *conditions = &summary->profile->conditions;

	report_table(summary, summary->profile->grouping).describe(row, item, summary);
	row_add(row, "soc", NULL, TEXT_VALUE(conditions->soc));
	row_add(row, "simulated", NULL, fact_flag(conditions->simulated));
	if (summary->profile->grouping != BY_KERNEL) /* a kernel's row has its own */
		row_add(row, "cache", NULL, TEXT_VALUE(conditions->cache));
	row_add(row, "floor_us", NULL, TIME_VALUE(summary->floor.median));
}

void report_write_csv(const struct summary *summary, FILE *out)
{
	struct table table = report_table(summary, summary->profile->grouping);

	table.describe = describe_with_conditions;
	table_write_csv(&table, out);
	foreach(warning, &summary->profile->run.warnings)
		log_message("%s", *warning);
}
