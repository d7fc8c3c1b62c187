/* The report for people: how the run was made, the table, then all that qualifies it. */
#include <string.h>

#include "output/activity.h"
#include "output/findings.h"
#include "output/graphs.h"
#include "output/markup.h"
#include "output/messages.h"
#include "output/report.h"
#include "output/text.h"

void write_list_item(FILE *out, const char *text)
{
	int indent = (int)strspn(text, " ");

	fprintf(out, "%*s- ", indent, "");
	markdown_write_text(out, text + indent);
	fputc('\n', out);
}

static void write_report(const struct summary *summary, const struct page *page,
			 void (*write_table)(const struct table *table, FILE *out))
{
	struct table tables[] = { report_table(summary, summary->profile->grouping),
				  busy_table(summary), gaps_table(summary) };
	size_t count = summary->profile->grouping == BY_STREAM ? ARRAY_SIZE(tables) : 1;

	report_write_heading(summary, page);
	for (size_t at = 0; at < count && tables[at].count; at++) {
		if (!at)
			fputc('\n', page->out);
		write_table(&tables[at], page->out);
		fputc('\n', page->out);
	}
	if (summary->profile->grouping == BY_KERNEL)
		graphs_write_tables(summary, page->out, write_table);
	messages_write(&summary->profile->messages, page, write_table);
	findings_write(&summary->profile->findings, page);
	ranks_write(summary, page);
	activity_write(summary, page);
	report_write_notes(summary, page);
}

void report_write_text(const struct summary *summary, FILE *out)
{
	write_report(summary, &(struct page){ out, write_folded_line }, table_write_text);
}

void report_write_markdown(const struct summary *summary, FILE *out)
{
	write_report(summary, &(struct page){ out, write_list_item }, table_write_markdown);
}
