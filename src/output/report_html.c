/* The report as a page. */
#include <inttypes.h>
#include <stdlib.h>

#include "output/activity.h"
#include "output/findings.h"
#include "output/graphs.h"
#include "output/html.h"
#include "output/markup.h"
#include "output/messages.h"
#include "output/report.h"

enum {
	MOST_STREAMS = 16
};

static void write_tiles(const struct summary *summary, FILE *out)
{
	const struct profile *profile = summary->profile;
	const struct stream_use *busiest = summary->activity.streams.items;
	const struct rank *straggler = summary->ranks.straggler;
	const struct waiting *syncs = &summary->activity.waits[WAIT_SYNCHRONIZE];
	bool checked =
		profile->findings.shown.count || condition_is(profile->conditions.mode, "check");

	html_tile(out, "Errors", VALUE_IF(checked, COUNT_VALUE(profile->findings.errors)),
		  profile->findings.errors ? "bad" : "good");
	html_tile(out, "Warnings",
		  VALUE_IF(checked,
			   COUNT_VALUE(profile->findings.shown.count - profile->findings.errors)),
		  "");
	html_tile(out, "Device time",
		  VALUE_IF(summary->device_us > 0, TIME_VALUE(summary->device_us)), "");
	html_tile(out, "Launches", COUNT_VALUE(profile->launches), "");
	html_tile(out, "Main stream busy",
		  VALUE_IF(busiest, SHARE_VALUE(100 * busiest->us[USE_BUSY] / busiest->span_us)),
		  "");
	html_tile(out, "Host in synchronize", VALUE_IF(syncs->calls, TIME_VALUE(syncs->total_us)),
		  "");
	html_tile(out, "Slow rank",
		  VALUE_IF(straggler && straggler->number >= 0, INTEGER_VALUE(straggler->number)),
		  "bad");
	html_tile(out, "Floor", TIME_VALUE(summary->floor.median), "");
}

/* Returns how long it was. */
static size_t write_finding(const struct finding *finding, FILE *out)
{
	size_t bytes;
	char *text;
	FILE *lines = allocated(open_memstream(&text, &bytes));

	finding_write(finding, &(struct page){ lines, xml_write_line });
	fclose(lines);
	fprintf(out, "<pre class=\"finding %s\">%s</pre>\n",
		finding_is_error(finding) ? "bad" : "unsure", text);
	free(text);
	return bytes;
}

static void write_findings(const struct findings *findings, const struct page *page)
{
	size_t bytes = 0, left_out = 0;

	if (!findings->shown.count && !findings->suppressed.count)
		return;
	html_section(page->out, "findings", "Findings");
	for (int errors = 1; errors >= 0; errors--)
		foreach(finding, &findings->shown) {
			if (finding_is_error(*finding) != errors)
				continue;
			if (bytes < HTML_FINDINGS_BYTES)
				bytes += write_finding(*finding, page->out);
			else
				left_out++;
		}
	if (left_out)
		page_say(page, "--format json has %s.",
			 COUNTED(left_out, "more finding", "more findings"));
	if (findings->suppressed.count)
		page_say(page, "Suppressed: %s.",
			 COUNTED(findings->suppressed.count, "finding", "findings"));
}

static void write_uses(FILE *out, const void *item, const struct row *row)
{
	const struct stream_use *stream = item;

	(void)row;
	for (enum use use = 0; use < USES; use++)
		fprintf(out, "%s%.2f", use ? "," : " data-uses=\"[",
			100 * stream->us[use] / stream->span_us);
	fputs("]\"", out);
}

static void write_activity(const struct summary *summary, const struct page *page)
{
	struct table busy = busy_table(summary), gaps = gaps_table(summary);

	if (!busy.count)
		return;
	html_section(page->out, "activity", "Is the device busy?");
	busy.count = MIN_OF(busy.count, (size_t)MOST_STREAMS);
	html_write_rows(&busy, page->out, write_uses, HTML_LESSER_TABLE_BYTES);
	if (busy.count < summary->activity.streams.count)
		page_say(page, "These are the busiest of %s.",
			 COUNTED(summary->activity.streams.count, "stream", "streams"));
	if (!gaps.count)
		return;
	fputs("<details><summary>The longest gaps</summary>\n", page->out);
	html_write_table(&gaps, page->out);
	fputs("</details>\n", page->out);
}

static void write_ranks(const struct summary *summary, const struct page *page)
{
	struct table ranks = ranks_table(summary);

	if (ranks.count < 2)
		return;
	html_section(page->out, "ranks", "Ranks");
	ranks_write(summary, page);
	html_write_table(&ranks, page->out);
}

static void write_samples(FILE *out, const void *item, const struct row *row)
{
	(void)row;
	html_write_plot(out, (const struct summary_row *[]){ item }, 1);
}

static void write_tables(const struct summary *summary, const struct page *page)
{
	enum grouping grouping = summary->profile->grouping;
	struct table kernels = report_table(summary, BY_KERNEL);
	struct table groups = report_table(summary, grouping);

	if (grouping != BY_KERNEL && grouping != BY_RANK) {
		char *title = format_text("By %s", grouping_names[grouping]);

		html_section(page->out, "groups", title);
		html_write_table(&groups, page->out);
		free(title);
	}
	html_section(page->out, "kernels", "Kernels");
	html_write_rows(&kernels, page->out, write_samples, HTML_MAIN_TABLE_BYTES);
	graphs_write_tables(summary, page->out, html_write_table);
	messages_write(&summary->profile->messages, page, html_write_table);
}

void report_write_html(const struct summary *summary, FILE *out)
{
	const struct profile *profile = summary->profile;
	const struct conditions *conditions = &profile->conditions;
	const struct page page = { out, html_write_paragraph };
	const char *command =
		profile->run.processes.count ? profile->run.processes.items->command : NULL;
	char *title = format_text("npuinject %s%s%s", conditions->mode ?: "report",
				  conditions->soc ? " on " : "", conditions->soc ?: "");

	html_begin(out, &(struct html_heading){ title, command ?: profile->run.path,
						condition_is(conditions->simulated, "1") });
	free(title);
	write_tiles(summary, out);
	write_findings(&profile->findings, &page);
	write_activity(summary, &page);
	write_ranks(summary, &page);
	write_tables(summary, &page);
	html_section(out, "notes", "Notes");
	report_write_heading(summary, &page);
	activity_write(summary, &page);
	report_write_notes(summary, &page);
	html_write_conditions(out, &summary, 1, NULL);
	html_end(out);
}
