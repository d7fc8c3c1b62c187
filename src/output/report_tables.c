/* The columns of the report's tables. docs/formats.md lists their keys, which must not change. */
#include <string.h>

#include "output/activity.h"
#include "output/report.h"

/* The order in which a narrow terminal loses columns, last to go first. */
enum {
	ESSENTIAL,
	SPARE_SAMPLES,
	SPARE_SHARE,
	SPARE_BLOCKS,
	SPARE_SPREAD,
	SPARE_DETAIL,
};

static double percent(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : NAN;
}

static double mean(double total, uint64_t count)
{
	return count ? total / (double)count : NAN;
}

static bool has_samples(const struct summary *summary)
{
	return summary->profile->counts.outcomes[OUTCOME_MEASURED];
}

static bool is_bench(const struct summary *summary)
{
	return condition_is(summary->profile->conditions.mode, "bench");
}

/* For people, "float16;float16;float16" is "float16". */
static const char *types_in_short(const char *types)
{
	static char first[32];
	size_t length = types ? strcspn(types, ";") : 0;

	if (!length || length >= sizeof(first))
		return types;
	for (const char *next = types + length; *next; next += 1 + length)
		if (*next != ';' || strncmp(next + 1, types, length) != 0)
			return types;
	*(char *)mempcpy(first, types, length) = '\0';
	return first;
}

static void describe_identity(struct row *row, const struct summary_row *item,
			      const struct kernel *kernel, const struct kernel_row *launched)
{
	uint64_t key = launched->key;

	row_add(row, NULL, "Kernel", TEXT_VALUE(item->label));
	row_add(row, "name", NULL, TEXT_VALUE(kernel->name));
	row_add(row, "symbol", NULL, TEXT_VALUE(kernel->symbol));
	row_add(row, "op", NULL, TEXT_VALUE(kernel->op));
	row_add(row, NULL, "Shapes", TEXT_VALUE(tensors_shown_shapes(&launched->tensors)));
	row_add(row, "shapes", NULL, TEXT_VALUE(launched->tensors.shapes));
	row_add(row, "types", NULL, TEXT_VALUE(launched->tensors.types));
	row_add_spare(row, NULL, "Types", item->types_differ ? ESSENTIAL : SPARE_BLOCKS,
		      TEXT_VALUE(types_in_short(launched->tensors.types)));
	row_add(row, "variant", "Variant", TEXT_VALUE(item->variant));
	row_add(row, "case", "Case", TEXT_VALUE(kernel->case_name));
	row_add(row, NULL, "Chosen",
		VALUE_IF(launched->choice,
			 TEXT_VALUE(launched->choice == CHOICE_CHOSEN ? "yes" : "no")));
	row_add(row, "chosen", NULL,
		VALUE_IF(launched->choice, FLAG_VALUE(launched->choice == CHOICE_CHOSEN)));
	row_add(row, "cache", NULL, TEXT_VALUE(item->cache));
	row_add(row, "signature", NULL,
		VALUE_IF(ROW_SIGNATURE(key), HEX_VALUE(ROW_SIGNATURE(key), 8)));
	row_add(row, "varied", NULL, FLAG_VALUE(kernel->varied));
	row_add(row, "binary", NULL, VALUE_IF(kernel->has_binary, HEX_VALUE(kernel->binary, 16)));
	row_add(row, "tiling_key", NULL,
		VALUE_IF(kernel->has_tiling_key, COUNT_VALUE(kernel->tiling_key)));
	row_add(row, "tiling_key_text", NULL,
		VALUE_IF(kernel->has_tiling_key, DIGITS_VALUE(kernel->tiling_key)));
	row_add_spare(
		row, "blocks", "Blocks", item->blocks_differ ? ESSENTIAL : SPARE_BLOCKS,
		VALUE_IF(!kernel->blocks_varied && (ROW_BLOCKS(key) || !isnan(launched->host_us)),
			 COUNT_VALUE(ROW_BLOCKS(key))));
}

/* `launches` has what became of them, which for a warm half is in its other half. */
static void describe_samples(struct row *row, const struct summary *summary,
			     const struct sample_counts *counts,
			     const struct sample_counts *launches)
{
	static uint64_t skipped[OUTCOME_KINDS];
	static const struct tally tally = { outcome_keys, skipped };
	uint64_t samples = counts->outcomes[OUTCOME_MEASURED];
	bool clearing = counts->clear_wanted;

	memcpy(skipped, launches->outcomes, sizeof(skipped));
	skipped[OUTCOME_MEASURED] = 0;
	row_add(row, "samples", NULL, COUNT_VALUE(samples));
	row_add(row, "skipped", NULL, TALLY_VALUE(&tally, OUTCOME_KINDS));
	row_add(row, "cold_samples", NULL, COUNT_VALUE(counts->cold));
	row_add(row, "overlapped_samples", NULL, COUNT_VALUE(counts->overlapped));
	row_add(row, "unheld_samples", NULL, COUNT_VALUE(counts->unheld));
	row_add_spare(row, NULL, "Samples", SPARE_SAMPLES,
		      VALUE_IF(has_samples(summary), COUNT_VALUE(samples)));
	row_add_spare(row, NULL, "Cold", counts->cold == samples ? SPARE_DETAIL : ESSENTIAL,
		      VALUE_IF(clearing, COUNT_VALUE(counts->cold)));
}

void describe_benching(struct row *row, const struct bench *bench)
{
	static const char *const scopes[] = {
		[SNAPSHOT_ALL] = "all", [SNAPSHOT_ARGUMENTS] = "arguments"
	};
	const char *scope = bench->snapshot < ARRAY_SIZE(scopes) ? scopes[bench->snapshot] : NULL;

	row_add_spare(row, "warm_ups", "Warm-ups", SPARE_DETAIL,
		      VALUE_IF(bench->happened, COUNT_VALUE(bench->warm_ups)));
	row_add_spare(row, "stop", "Stopped",
		      bench->stop == STOP_PRECISE ? SPARE_BLOCKS : SPARE_SAMPLES,
		      VALUE_IF(bench->happened, TEXT_VALUE(stop_keys[bench->stop])));
	row_add_spare(row, "snapshot", "Snapshot",
		      bench->snapshot == SNAPSHOT_ARGUMENTS ? SPARE_SAMPLES : SPARE_DETAIL,
		      TEXT_VALUE(scope));
	row_add(row, "snapshot_bytes", NULL, VALUE_IF(scope, BYTES_VALUE(bench->snapshot_bytes)));
	row_add_spare(row, "restored_bytes", "Restored", SPARE_SPREAD,
		      VALUE_IF(scope, BYTES_VALUE(bench->restored_bytes)));
}

static void describe_times(struct row *row, const struct summary_row *item)
{
	const struct timing_summary *times = item->times;
	unsigned runs = times ? (unsigned)times->runs : 0;
	double mean_us = times ? mean(times->all.total, times->all.count) : NAN;

	row_add(row, "median_us", "Median", VALUE_IF(times, TIME_VALUE(times->all.median)));
	row_add_spare(row, "min_us", "Min", SPARE_DETAIL,
		      VALUE_IF(times, TIME_VALUE(times->all.min)));
	row_add_spare(row, "p95_us", "P95", SPARE_SPREAD,
		      VALUE_IF(times, TIME_VALUE(times->all.p95)));
	row_add(row, "mean_us", NULL, TIME_VALUE(mean_us));
	row_add(row, NULL, "Mean",
		VALUE_IF(times && isnan(times->all.median), TIME_VALUE(mean_us)));
	row_add(row, "max_us", NULL, VALUE_IF(times, TIME_VALUE(times->all.max)));
	row_add(row, "total_us", "Total", VALUE_IF(times, TIME_VALUE(item->total_us)));
	row_add(row, "run_medians_us", NULL, TIMES_VALUE(times ? times->run_medians : NULL, runs));
	row_add(row, "run_steady_us", NULL, TIMES_VALUE(times ? times->run_steady : NULL, runs));
	row_add(row, "run_errors_us", NULL, TIMES_VALUE(times ? times->run_errors : NULL, runs));
}

/* Sorting scatters what rows point to, and waiting for it was a tenth of a large report's time. */
ALWAYS_INLINE void fetch_ahead(const struct summary *summary, const struct summary_row *item)
{
	if (item->row && summary->rows.items + summary->rows.count - item > 4) {
		__builtin_prefetch(item[4].kernel);
		__builtin_prefetch(&item[4].kernel->name);
		__builtin_prefetch(item[4].row);
		__builtin_prefetch(&item[4].row->timing);
		__builtin_prefetch(item[4].label);
		__builtin_prefetch(item[4].variant);
	}
}

static void describe_kernel(struct row *row, const void *summary_row, const void *context)
{
	static const struct kernel no_kernel;
	static const struct kernel_row no_launches;
	static const struct timing no_timing;
	const struct summary *summary = context;
	const struct summary_row *item = summary_row;
	const struct kernel_row *launched = item->row ? item->row : &no_launches;
	const struct timing *timing = item->timing ? item->timing : &no_timing;
	bool on_device = summary->device_us > 0;
	double host_mean = mean(launched->host_us, launched->launches), share = NAN;

	fetch_ahead(summary, item);
	describe_identity(row, item, item->kernel ? item->kernel : &no_kernel, launched);
	row_add(row, NULL, "Cache",
		VALUE_IF(condition_is(summary->profile->conditions.cache, "both"),
			 TEXT_VALUE(item->cache)));
	row_add(row, "launches", "Launches", COUNT_VALUE(launched->launches));
	row_add(row, "executions", "In graphs",
		VALUE_IF(launched->executions, COUNT_VALUE(launched->executions)));
	row_add(row, "chosen_launches", NULL,
		VALUE_IF(launched->chosen_launches, COUNT_VALUE(launched->chosen_launches)));
	row_add(row, "failed", NULL, COUNT_VALUE(launched->failed));
	row_add(row, NULL, "Failed", VALUE_IF(launched->failed, COUNT_VALUE(launched->failed)));
	describe_samples(row, summary, &timing->counts, &(launched->timing ?: timing)->counts);
	describe_times(row, item);
	row_add(row, "order", NULL, VALUE_IF(summary->has_order, COUNT_VALUE(item->order)));
	row_add(row, "host_mean_us", on_device ? NULL : "Host mean", TIME_VALUE(host_mean));
	row_add(row, "host_total_us", on_device ? NULL : "Host total",
		TIME_VALUE(launched->host_us));
	if (!on_device)
		share = percent(launched->host_us, summary->host_us);
	else if (item->times && !item->is_warm_half)
		share = percent(item->total_us, summary->device_us);
	row_add_spare(row, NULL, "Share", SPARE_SHARE, SHARE_VALUE(share));
	if (is_bench(summary))
		describe_benching(row, &timing->bench);
}

static void describe_stream(struct row *row, const struct group_key *key, const struct run *run)
{
	const struct trace_header *header = key->process ? &key->process->header : NULL;

	row_add(row, "host", NULL, VALUE_IF(header, TEXT_VALUE(header->host)));
	row_add(row, "pid", run->processes.count > 1 ? "Process" : NULL,
		VALUE_IF(header, INTEGER_VALUE(header->pid)));
	row_add(row, "device", "Device", VALUE_IF(key->device >= 0, INTEGER_VALUE(key->device)));
	row_add(row, "stream", "Stream", VALUE_IF(key->stream >= 0, INTEGER_VALUE(key->stream)));
}

static void describe_site(struct row *row, const struct group *group)
{
	row_add(row, "site", NULL, TEXT_VALUE(group->key.site));
	row_add(row, NULL, "Site", TEXT_VALUE(group->key.site ? group->key.site : "(no stack)"));
	describe_frame(row, group->frame);
	row_add(row, "api", NULL, TEXT_VALUE(group->key.api));
	row_add(row, "kernel", NULL, TEXT_VALUE(group->key.kernel));
	row_add(row, NULL, "Kernel or call",
		TEXT_VALUE(group->key.kernel ? group->key.kernel : group->key.api));
}

static void describe_range(struct row *row, const struct range *range)
{
	row_add(row, "range", NULL, VALUE_IF(range, TEXT_VALUE(range->path)));
	row_add(row, NULL, "Range", TEXT_VALUE(range ? range->path : "(no range)"));
	row_add(row, "name", NULL, VALUE_IF(range, TEXT_VALUE(range->name)));
	row_add(row, "domain", NULL, VALUE_IF(range, TEXT_VALUE(range->domain)));
	row_add(row, "depth", NULL, COUNT_VALUE(range ? range->depth : 0));
}

static void describe_group_name(struct row *row, const struct profile *profile,
				const struct group *group)
{
	switch (profile->grouping) {
	case BY_OP:
		row_add(row, "op", "Operator", TEXT_VALUE(group->key.op));
		break;
	case BY_CASE:
		row_add(row, "case", NULL, TEXT_VALUE(group->key.case_name));
		row_add(row, NULL, "Case", TEXT_VALUE(group->key.case_name ?: NO_CASE));
		break;
	case BY_STREAM:
		describe_stream(row, &group->key, &profile->run);
		break;
	case BY_RANGE:
		describe_range(row, group->key.range);
		break;
	case BY_SITE:
		describe_site(row, group);
		break;
	default:
		row_add(row, "api", "API", TEXT_VALUE(group->key.api));
	}
}

static void describe_calls(struct row *row, const struct group *group)
{
	row_add(row, "calls", "Calls", COUNT_VALUE(group->calls));
	row_add_spare(row, "bytes", "Bytes", SPARE_BLOCKS,
		      VALUE_IF(group->bytes, BYTES_VALUE(group->bytes)));
	row_add_spare(row, "host_mean_us", "Host mean", SPARE_SPREAD,
		      TIME_VALUE(mean(group->host_us, group->calls)));
	row_add_spare(row, "host_max_us", "Host max", SPARE_DETAIL, TIME_VALUE(group->longest_us));
}

static void describe_group(struct row *row, const void *summary_group, const void *context)
{
	const struct summary *summary = context;
	const struct summary_group *item = summary_group;
	const struct group *group = &item->totals;
	enum grouping grouping = summary->profile->grouping;
	bool of_rows = is_sum_of_rows(grouping), of_calls = !of_rows && grouping != BY_RANGE;
	bool on_device = grouping != BY_API && summary->device_us > 0;
	double device_us = group->timed ? group->device_us : NAN;

	describe_group_name(row, summary->profile, group);
	if (of_rows)
		row_add_spare(row, "rows", "Rows", SPARE_SPREAD, COUNT_VALUE(item->rows));
	row_add(row, "launches", of_calls && grouping != BY_STREAM ? NULL : "Launches",
		COUNT_VALUE(group->launches));
	if (of_calls)
		describe_calls(row, group);
	row_add(row, "failed", NULL, COUNT_VALUE(group->failed));
	row_add(row, NULL, "Failed", VALUE_IF(group->failed, COUNT_VALUE(group->failed)));
	row_add_spare(row, "host_total_us", "Host total", on_device ? SPARE_SAMPLES : ESSENTIAL,
		      TIME_VALUE(group->host_us));
	row_add_spare(row, "samples", on_device ? "Samples" : NULL, SPARE_BLOCKS,
		      VALUE_IF(of_rows || !is_bench(summary), COUNT_VALUE(group->samples)));
	row_add(row, "total_us", on_device ? "Device total" : NULL, TIME_VALUE(device_us));
	if (grouping == BY_RANGE)
		row_add_spare(row, "self_us", "Self", SPARE_SPREAD,
			      VALUE_IF(group->timed, TIME_VALUE(item->self_us)));
	row_add_spare(row, NULL, "Share", SPARE_SHARE,
		      SHARE_VALUE(on_device ? percent(device_us, summary->device_us)
					    : percent(group->host_us, summary->group_host_us)));
	if (grouping == BY_CASE)
		row_add(row, "chosen", "Chosen", TEXTS_VALUE(item->chosen, item->chosen_count));
}

struct table report_table(const struct summary *summary, enum grouping grouping)
{
	if (grouping == BY_RANK)
		return ranks_table(summary);
	if (grouping == BY_KERNEL)
		return TABLE_OF(summary->rows.items, summary->rows.count, describe_kernel, summary);
	return TABLE_OF(summary->groups.items, summary->groups.count, describe_group, summary);
}

void describe_frame(struct row *row, const struct frame *frame)
{
	row_add(row, "function", NULL, VALUE_IF(frame, TEXT_VALUE(frame->function)));
	row_add(row, "file", NULL, VALUE_IF(frame, TEXT_VALUE(frame->file)));
	row_add(row, "line", NULL, VALUE_IF(frame && frame->line, COUNT_VALUE(frame->line)));
	row_add(row, "module", NULL, VALUE_IF(frame, TEXT_VALUE(frame->module)));
	row_add(row, "offset", NULL, VALUE_IF(frame, COUNT_VALUE(frame->offset)));
}

void describe_process(struct row *row, const struct process *process)
{
	const struct trace_header *header = &process->header;

	row_add(row, "pid", NULL, COUNT_VALUE(header->pid));
	row_add(row, "parent_pid", NULL, COUNT_VALUE(header->parent_pid));
	row_add(row, "host", NULL, TEXT_VALUE(header->host));
	row_add(row, "rank", NULL, VALUE_IF(header->rank >= 0, INTEGER_VALUE(header->rank)));
	row_add(row, "repetition", NULL, COUNT_VALUE(header->repetition));
	row_add(row, "command", NULL, TEXT_VALUE(process->command));
	row_add(row, "complete", NULL, FLAG_VALUE(process->complete));
	row_add(row, "ending", NULL, TEXT_VALUE(process_ending(process)));
	row_add(row, "lost", NULL, COUNT_VALUE(header->lost));
	row_add(row, "lost_launches", NULL, COUNT_VALUE(header->lost_launches));
}

struct value fact_flag(const char *fact)
{
	return VALUE_IF(fact, FLAG_VALUE(condition_is(fact, "1")));
}
