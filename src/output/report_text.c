/* The report for people: how the run was made, the table, then all that qualifies it. */
#include <string.h>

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
	struct table table = report_table(summary, summary->profile->grouping);

	report_write_heading(summary, page);
	if (table.count) {
		fputc('\n', page->out);
		write_table(&table, page->out);
		fputc('\n', page->out);
	}
	if (summary->profile->grouping == BY_KERNEL)
		graphs_write_tables(summary, page->out, write_table);
	messages_write(&summary->profile->messages, page, write_table);
	findings_write(&summary->profile->findings, page);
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
