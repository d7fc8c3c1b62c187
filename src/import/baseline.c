/* A JSON report, read back. Keys that it does not know are passed over. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/json_object.h"
#include "import/stored_findings.h"
#include "import/stored_graphs.h"
#include "import/stored_notes.h"
#include "import/text_file.h"

enum {
	SCHEMA = 1,
	MOST_RUNS = 100000,
};

static const struct {
	const char *key;
	size_t offset;
	bool must_agree;
} text_conditions[] = {
#define X(key, must_agree)                                         \
	{                                                          \
#key, offsetof(struct conditions, key), must_agree \
	}
	X(mode, true),		X(soc, true),		X(cann_version, true),
	X(cache, true),		X(clear_method, true),	X(clear_object, false),
	X(floor_method, false), X(floor_object, false),
#undef X
};

static void read_conditions(struct object report)
{
	struct intake *intake = report.intake;
	struct profile *profile = intake->profile;
	const cJSON *simulated = flag_at(report, "simulated");

	for (size_t at = 0; at < ARRAY_SIZE(text_conditions); at++) {
		const char *key = text_conditions[at].key;
		const char **condition =
			(const char **)((char *)&profile->conditions + text_conditions[at].offset);

		if (text_conditions[at].must_agree || !*condition)
			intake_condition(intake, condition, key, text_at(report, key));
	}
	if (simulated)
		intake_condition(intake, &profile->conditions.simulated, "simulated",
				 cJSON_IsTrue(simulated) ? "1" : "0");
	if (cJSON_IsTrue(simulated))
		profile->conditions.simulated = "1";
	if (count_at(report, "clear_bytes"))
		profile->conditions.clear_bytes =
			pool_format(&profile->run.pool, "%.0f", number_at(report, "clear_bytes"));
	foreach_at(each, report, "cards") {
		const char *card = cJSON_GetStringValue(each.json);

		if (card && index_of(card, profile->cards.items, profile->cards.count) ==
				    profile->cards.count)
			*VECTOR_ADD(&profile->cards) = intake_text(intake, card);
	}
	foreach_at(each, report, "warnings")
		if (cJSON_IsString(each.json))
			run_warn(&profile->run, "%s", each.json->valuestring);
}

static void read_process(struct object object)
{
	struct profile *profile = object.intake->profile;
	const char *ending = text_at(object, "ending");
	struct process process = {
		.header = {
			.pid = (uint32_t)count_at(object, "pid"),
			.parent_pid = (uint32_t)count_at(object, "parent_pid"),
			.rank = id_at(object, "rank"),
			.repetition = profile->stored_runs + (uint32_t)count_at(object, "repetition"),
			.lost = count_at(object, "lost"),
			.lost_launches = count_at(object, "lost_launches"),
			.ending = condition_is(ending, "exited") ? TRACE_EXITED
				: condition_is(ending, "exited_mid_launch") ? TRACE_EXITED_MID_LAUNCH
				: TRACE_RUNNING,
		},
		.path = object.intake->path,
		.command = intake_text(object.intake, text_at(object, "command")),
		.launches = count_at(object, "launches"),
		.complete = !cJSON_IsFalse(flag_at(object, "complete")),
	};

	snprintf(process.header.host, sizeof(process.header.host), "%s",
		 text_at(object, "host") ?: "");
	*VECTOR_ADD(&profile->run.processes) = process;
}

static bool is_warm_half(struct object kernel)
{
	return condition_is(kernel.intake->profile->conditions.cache, "both") &&
	       condition_is(text_at(kernel, "cache"), "keep");
}

static void read_bench(struct object kernel, struct bench *into)
{
	const char *stop = text_at(kernel, "stop"), *snapshot = text_at(kernel, "snapshot");
	struct bench bench = {
		.happened = true,
		.stop = (uint8_t)index_of(stop, stop_keys, STOP_OTHER),
		.warm_ups = count_at(kernel, "warm_ups"),
		.snapshot_bytes = count_at(kernel, "snapshot_bytes"),
		.restored_bytes = count_at(kernel, "restored_bytes"),
	};

	if (snapshot)
		bench.snapshot = condition_is(snapshot, "all") ? SNAPSHOT_ALL : SNAPSHOT_ARGUMENTS;
	if (stop)
		bench_merge(into, &bench);
}

static void read_counts(struct object kernel, struct sample_counts *counts)
{
	counts->outcomes[OUTCOME_MEASURED] += count_at(kernel, "samples");
	counts->cold += count_at(kernel, "cold_samples");
	counts->overlapped += count_at(kernel, "overlapped_samples");
	counts->unheld += count_at(kernel, "unheld_samples");
	if (condition_is(text_at(kernel, "cache"), "clear")) {
		counts->clear_wanted += count_at(kernel, "samples");
		if (kernel.intake->profile->conditions.clear_method)
			counts->cleared += count_at(kernel, "samples");
	}
	if (!is_warm_half(kernel)) /* which repeats the other half's skips */
		add_tally(kernel, "skipped", outcome_keys, OUTCOME_OTHER, counts->outcomes);
}

static double next_number(struct intake *intake, const cJSON **item, const char *key)
{
	double number = number_of(intake, *item, key);

	*item = *item ? (*item)->next : NULL;
	return number;
}

/* Returns how many runs have samples. A run's median stands in for what the report lacks. */
static size_t read_times(struct object kernel, struct timing *timing)
{
	struct intake *intake = kernel.intake;
	const cJSON *median = first_at(kernel, "run_medians_us").json;
	const cJSON *steady = first_at(kernel, "run_steady_us").json;
	const cJSON *error = first_at(kernel, "run_errors_us").json;
	struct stored_times *stored, times = {
		.total = number_at(kernel, "mean_us") * number_at(kernel, "samples"),
		.min = number_at(kernel, "min_us"),
		.median = number_at(kernel, "median_us"),
		.p95 = number_at(kernel, "p95_us"),
		.max = number_at(kernel, "max_us"),
	};
	size_t runs = 0;

	if (!median && !steady && isnan(times.median))
		return 0;
	/* Otherwise the total is an estimate, and not the samples' sum. */
	if (!condition_is(intake->profile->conditions.mode, "bench") &&
	    !(count_at(kernel, "samples") + count_at(kernel, "failed") <
		      count_at(kernel, "launches") + count_at(kernel, "executions") &&
	      !isnan(times.total)))
		times.total = number_at(kernel, "total_us");
	stored = timing_store(timing, &times);
	do {
		struct stored_run *run = VECTOR_ADD(&stored->runs);

		*run = (struct stored_run){ 0 };
		run->median_us =
			median ? next_number(intake, &median, "run_medians_us") : times.median;
		run->steady_us =
			steady ? next_number(intake, &steady, "run_steady_us") : run->median_us;
		run->error_us = next_number(intake, &error, "run_errors_us");
		if (isnan(run->steady_us))
			intake_refuse(intake, "a run of %s has no time", text_at(kernel, "name"));
		runs++;
	} while (median || steady);
	return runs;
}

static struct kernel_row *find_row(struct object kernel)
{
	struct row_identity identity = {
		.symbol = text_at(kernel, "symbol"),
		.op = text_at(kernel, "op"),
		.case_name = text_at(kernel, "case"),
		.tensors = { text_at(kernel, "shapes"), text_at(kernel, "types") },
		.varied = cJSON_IsTrue(flag_at(kernel, "varied")),
	};
	uint64_t signature;

	if (!text_at(kernel, "name")) {
		intake_refuse(kernel.intake, "one of its kernels has no \"name\"");
		return NULL;
	}
	if (!cJSON_HasObjectItem(kernel.json, "symbol"))
		identity.symbol = text_at(kernel, "name");
	identity.blocks_varied = identity.varied && isnan(number_at(kernel, "blocks"));
	digits_at(kernel, "signature", 16, &signature);
	identity.key = ROW_KEY(signature, (uint32_t)count_at(kernel, "blocks"));
	identity.has_binary = digits_at(kernel, "binary", 16, &identity.binary);
	identity.has_tiling_key = digits_at(kernel, "tiling_key_text", 10, &identity.tiling_key);
	if (!identity.has_tiling_key) {
		identity.has_tiling_key = !isnan(number_at(kernel, "tiling_key"));
		identity.tiling_key = count_at(kernel, "tiling_key");
	}
	return intake_row(kernel.intake, &identity);
}

static size_t read_kernel(struct object kernel)
{
	struct profile *profile = kernel.intake->profile;
	struct kernel_row *row = find_row(kernel);
	const cJSON *chosen = flag_at(kernel, "chosen");
	struct timing *timing;

	read_counts(kernel, &profile->counts);
	if (!row)
		return 0;
	if (is_warm_half(kernel)) {
		timing = row->warm = row->warm ?: allocate(1, sizeof(*timing));
	} else {
		timing = row->timing;
		row->launches += count_at(kernel, "launches");
		row->executions += count_at(kernel, "executions");
		row->chosen_launches += count_at(kernel, "chosen_launches");
		row->failed = MIN_OF(row->launches, row->failed + count_at(kernel, "failed"));
		row->host_us += number_at(kernel, "host_total_us");
		row->variant = intake_text(kernel.intake, text_at(kernel, "variant"));
	}
	row->listed = row->listed ?: (uint32_t)kernel.intake->rows.count;
	if (!isnan(number_at(kernel, "order")))
		row->first_ns = count_at(kernel, "order");
	row->once_rejected |= cJSON_IsFalse(chosen);
	if (chosen && row->choice != CHOICE_CHOSEN)
		row->choice = cJSON_IsTrue(chosen) ? CHOICE_CHOSEN : CHOICE_REJECTED;
	read_counts(kernel, &timing->counts);
	read_bench(kernel, &timing->bench);
	return read_times(kernel, timing);
}

static void read_floor(struct object report)
{
	struct timing *floor = &report.intake->profile->floor;
	double us = number_at(report, "floor_us");

	if (isnan(us))
		return;
	floor->counts.outcomes[OUTCOME_MEASURED] += count_at(report, "floor_samples");
	timing_store(floor, &(struct stored_times){ .median = us });
	*VECTOR_ADD(&floor->stored->runs) = (struct stored_run){ .median_us = us, .steady_us = us };
}

static void read_report(struct object report)
{
	struct intake *intake = report.intake;
	struct profile *profile = intake->profile;
	uint64_t runs = MAX_OF(1, count_at(report, "runs"));

	read_conditions(report);
	read_floor(report);
	read_stored_findings(report);
	read_stored_graphs(report);
	read_stored_notes(report);
	profile->calls += count_at(report, "calls");
	profile->launches += count_at(report, "launches");
	profile->lost += count_at(report, "lost");
	profile->lost_launches += count_at(report, "lost_launches");
	profile->overwritten_launches += count_at(report, "overwritten_launches");
	profile->partial |= cJSON_IsTrue(flag_at(report, "partial"));
	profile->mixed |= cJSON_IsTrue(flag_at(report, "mixed"));
	profile->run.said_incomplete |=
		cJSON_IsFalse(flag_at(report, "complete")) || count_at(report, "lost");
	foreach_at(each, report, "processes")
		read_process(each);
	foreach_at(each, report, "kernels") {
		size_t timed_runs = read_kernel(each);

		runs = MAX_OF(runs, timed_runs);
	}
	if (profile->stored_runs + runs > MOST_RUNS)
		intake_refuse(intake, "there are over %d runs", MOST_RUNS);
	profile->stored_runs += (uint32_t)runs;
}

static size_t line_of(const char *text, const char *place)
{
	size_t line = 1;

	for (size_t length; (length = line_length(text)) && text + length <= place; text += length)
		line += text[length] != '\0';
	return line;
}

static const char *likely_cause(const char *text)
{
	if (strstr(text, "\n<<<<<<< "))
		return ": a merge conflict is left in it";
	return strstr(text, "\n}") ? "" : ": it may be cut short";
}

bool baseline_read(struct intake *intake, const char *text)
{
	const char *end = text;
	cJSON *json = cJSON_ParseWithOpts(text, &end, true);
	struct object report = { intake, json };

	if (!json)
		intake_refuse(intake, "line %zu is not valid JSON%s", line_of(text, end),
			      likely_cause(text));
	else if (number_at(report, "schema") > SCHEMA)
		intake_refuse(intake, "it was written by a newer npuinject; upgrade to read it");
	else if (number_at(report, "schema") != SCHEMA || !list_at(report, "kernels") ||
		 cJSON_HasObjectItem(json, "verdict"))
		intake_refuse(intake, "it is JSON, but not from npuinject report --format json");
	else
		read_report(report);
	cJSON_Delete(json);
	return !intake->profile->run.refusal;
}
