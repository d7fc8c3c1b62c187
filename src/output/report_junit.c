/* The report for a CI server's test page: an entry for each case, or for each row without cases. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/variant.h"
#include "output/findings.h"
#include "output/markup.h"
#include "output/report.h"

struct entry {
	const struct summary_row *rows;
	size_t count;
	uint64_t launches;
	uint64_t failed;
	double device_us;
	bool timed;
	bool replay_failed;
};

struct suite {
	const struct summary *summary;
	struct obstack pool;
	VECTOR(struct entry) entries;
	bool has_cases;
	FILE *out;
};

static int compare_cases(const void *left, const void *right)
{
	const struct summary_row *a = left, *b = right;

	return FIRST_ORDER(compare_names(a->kernel->case_name, b->kernel->case_name),
			   ORDER_OF(a->place, b->place));
}

static void gather_entries(struct suite *suite)
{
	size_t count = suite->summary->rows.count;
	struct summary_row *rows;
	struct entry *entry = NULL;

	if (!count)
		return;
	rows = pool_copy(&suite->pool, suite->summary->rows.items, count * sizeof(*rows));
	sort_items(rows, count, sizeof(*rows), compare_cases);
	suite->has_cases = rows[count - 1].kernel->case_name;
	for (const struct summary_row *item = rows; item < rows + count; item++) {
		if (!entry || !suite->has_cases ||
		    compare_names(entry->rows->kernel->case_name, item->kernel->case_name))
			*(entry = VECTOR_ADD(&suite->entries)) = (struct entry){ .rows = item };
		entry->count++;
		if (item->is_warm_half && suite->has_cases)
			continue;
		entry->launches += item->row->launches;
		entry->failed += item->row->failed;
		entry->replay_failed |= item->timing && item->timing->bench.stop == STOP_FAILED;
		entry->timed |= item->times != NULL;
		entry->device_us += item->times ? item->total_us : 0;
	}
}

static bool is_failure(const struct entry *entry)
{
	return entry->failed || entry->replay_failed;
}

static bool is_skipped(const struct suite *suite, const struct entry *entry)
{
	const char *mode = suite->summary->profile->conditions.mode;

	return !is_failure(entry) && !entry->timed && !condition_is(mode, "record") &&
	       !condition_is(mode, "check");
}

static void write_property(FILE *out, const char *name, const char *value)
{
	if (!value)
		return;
	fprintf(out, "      <property name=\"%s\"", name);
	xml_write_attribute(out, "value", value);
	fputs("/>\n", out);
}

static void write_row(struct suite *suite, const struct summary_row *item)
{
	static const char *const choices[] = {
		[CHOICE_NO_RIVAL] = "",
		[CHOICE_CHOSEN] = ", chosen",
		[CHOICE_REJECTED] = ", not chosen",
	};
	char median[NUMBER_SIZE] = "";

	if (item->times) {
		struct value time = TIME_VALUE(item->times->all.median);

		value_for_people(&time, median);
	}
	xml_write_text(suite->out, row_title(&suite->pool, item));
	fprintf(suite->out, ": %" PRIu64 " launch%s%s%s%s\n", item->row->launches,
		item->row->launches == 1 ? "" : "es", item->times ? ", median " : "", median,
		choices[item->row->choice]);
}

static void write_entry(struct suite *suite, const struct entry *entry)
{
	FILE *out = suite->out;

	fprintf(out, "    <testcase classname=\"npuinject.%s\"",
		suite->has_cases ? "case" : "kernel");
	xml_write_attribute(out, "name",
			    suite->has_cases ? entry->rows->kernel->case_name ?: NO_CASE
					     : row_title(&suite->pool, entry->rows));
	if (entry->timed)
		fprintf(out, " time=\"%.9f\"", entry->device_us / 1e6);
	fputs(">\n", out);
	if (entry->failed)
		fprintf(out,
			"      <failure message=\"the runtime refused %" PRIu64 " of %" PRIu64
			" launches\"/>\n",
			entry->failed, entry->launches);
	else if (entry->replay_failed)
		fprintf(out, "      <failure message=\"%s\"/>\n", stop_meanings[STOP_FAILED]);
	else if (is_skipped(suite, entry))
		fputs("      <skipped message=\"no launch was timed\"/>\n", out);
	fputs("      <system-out>", out);
	for (size_t at = 0; at < entry->count; at++)
		write_row(suite, &entry->rows[at]);
	fputs("</system-out>\n    </testcase>\n", out);
}

static void write_opening(const struct suite *suite)
{
	const struct conditions *conditions = &suite->summary->profile->conditions;
	bool simulated = condition_is(conditions->simulated, "1");
	const struct findings *findings = &suite->summary->profile->findings;
	size_t failures = findings->errors, skipped = findings->suppressed.count;

	foreach(entry, &suite->entries) {
		failures += is_failure(entry);
		skipped += is_skipped(suite, entry);
	}
	fprintf(suite->out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"npuinject%s\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
		"skipped=\"%zu\" time=\"%.9f\">\n    <properties>\n",
		simulated ? " (simulated)" : "",
		suite->entries.count + findings->shown.count + findings->suppressed.count, failures,
		skipped, suite->summary->device_us / 1e6);
	write_property(suite->out, "mode", conditions->mode);
	write_property(suite->out, "soc", conditions->soc);
	write_property(suite->out, "simulated", simulated ? "true" : "false");
	write_property(suite->out, "cann_version", conditions->cann_version);
	write_property(suite->out, "cache", conditions->cache);
	fputs("    </properties>\n", suite->out);
}

void report_write_junit(const struct summary *summary, FILE *out)
{
	struct suite suite = { .summary = summary, .out = out };
	struct page notes = { out, xml_write_line };

	pool_open(&suite.pool);
	gather_entries(&suite);
	write_opening(&suite);
	foreach(entry, &suite.entries)
		write_entry(&suite, entry);
	findings_write_junit(&summary->profile->findings, out);
	fputs("    <system-out>", out);
	report_write_heading(summary, &notes);
	report_write_notes(summary, &notes);
	fputs("</system-out>\n  </testsuite>\n</testsuites>\n", out);
	free(suite.entries.items);
	pool_close(&suite.pool);
}
