#include "output/findings.h"

#include <inttypes.h>
#include <stdlib.h>

#include "output/markup.h"
#include "trace/finding.h"

enum {
	MOST_WRITTEN = 50,
	DEEPEST_WRITTEN = 16,
};

static const char *const stack_titles[STACK_ROLES] = {
	[STACK_CULPRIT] = "Called at",
	[STACK_EARLIER] = "The earlier work was queued at",
	[STACK_MADE] = "Made at",
	[STACK_FREED] = "Freed at",
};

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void write_stack(const struct finding *finding, size_t role, const struct page *page)
{
	const struct lines *stack = &finding->stacks[role];

	if (stack->count)
		page_say(page, "  %s:", stack_titles[role]);
	for (unsigned at = 0; at < MIN_OF(stack->count, (unsigned)DEEPEST_WRITTEN); at++)
		page_say(page, "    #%u %s", at, stack->items[at]);
	if (stack->count > DEEPEST_WRITTEN)
		page_say(page, "    and %u more", stack->count - DEEPEST_WRITTEN);
}

static void write_origin(const struct finding *finding, const struct page *page)
{
	char line[256], *end = line + sprintf(line, "  Process %" PRIu32, finding->pid);

	if (finding->rank >= 0)
		end += sprintf(end, ", rank %" PRId32, finding->rank);
	if (finding->device >= 0 && finding->stream >= 0)
		end += sprintf(end, ", device %" PRId32 ", stream %" PRId32, finding->device,
			       finding->stream);
	if (finding->count > 1)
		end += sprintf(end, "; %" PRIu64 " times", finding->count);
	if (finding->processes > 1)
		sprintf(end, " in %" PRIu32 " processes", finding->processes);
	page_say(page, "%s", line);
}

void finding_write(const struct finding *finding, const struct page *page)
{
	struct finding_place place;

	finding_spell_place(&place, finding->record, finding->kernel);
	page_say(page, "%s: %s: %s", finding_is_error(finding) ? "ERROR" : "WARNING", finding->kind,
		 finding->message);
	if (*place.launch)
		page_say(page, "  %s", place.launch);
	if (*place.buffer)
		page_say(page, "  %s", place.buffer);
	write_origin(finding, page);
	for (unsigned at = 0; at < finding->details.count; at++)
		page_say(page, "  %s", finding->details.items[at]);
	for (size_t role = 0; role < STACK_ROLES; role++)
		write_stack(finding, role, page);
}

static size_t write_some(const struct findings *findings, bool errors, size_t room,
			 const struct page *page)
{
	foreach(finding, &findings->shown) {
		if (!room || finding_is_error(*finding) != errors)
			continue;
		finding_write(*finding, page);
		fputc('\n', page->out);
		room--;
	}
	return room;
}

void findings_write(const struct findings *findings, const struct page *page)
{
	size_t count = findings->shown.count, warnings = count - findings->errors;

	write_some(findings, false, write_some(findings, true, MOST_WRITTEN, page), page);
	if (count)
		page_say(page, "Found: %" PRIu64 " error%s and %zu warning%s%s.", findings->errors,
			 plural(findings->errors), warnings, plural(warnings),
			 count > MOST_WRITTEN ? "; --format json has those not shown" : "");
	if (findings->suppressed.count)
		page_say(page, "Suppressed: %zu finding%s.", findings->suppressed.count,
			 plural(findings->suppressed.count));
	foreach(rule, &findings->rules)
		if (!(*rule)->findings)
			page_say(page, "Nothing was suppressed by %s", (*rule)->rule);
}

static struct value lines_value(struct lines lines)
{
	return TEXTS_VALUE(lines.items, lines.count);
}

void describe_finding(struct row *row, const struct finding *finding)
{
	const struct trace_finding *record = finding->record;

	row_add(row, "kind", NULL, TEXT_VALUE(finding->kind));
	row_add(row, "severity", NULL, TEXT_VALUE(severity_keys[!finding_is_error(finding)]));
	row_add(row, "kernel", NULL, TEXT_VALUE(finding->kernel));
	row_add(row, "count", NULL, COUNT_VALUE(finding->count));
	row_add(row, "message", NULL, TEXT_VALUE(finding->message));
	row_add(row, "certainty", NULL,
		VALUE_IF(finding->kernel,
			 TEXT_VALUE(certainty_keys[MIN_OF(record->certainty, BLAME_POSSIBLE)])));
	row_add(row, "launch", NULL, VALUE_IF(record->launch, COUNT_VALUE(record->launch)));
	row_add(row, "argument", NULL, VALUE_IF(record->argument, COUNT_VALUE(record->argument)));
	row_add(row, "buffer", NULL, VALUE_IF(record->buffer, HEX_VALUE(record->buffer, 16)));
	row_add(row, "buffer_bytes", NULL,
		VALUE_IF(record->buffer_bytes, BYTES_VALUE(record->buffer_bytes)));
	row_add(row, "offset", NULL, VALUE_IF(record->bytes, INTEGER_VALUE(record->offset)));
	row_add(row, "bytes", NULL, VALUE_IF(record->bytes, BYTES_VALUE(record->bytes)));
	row_add(row, "pid", NULL, COUNT_VALUE(finding->pid));
	row_add(row, "rank", NULL, VALUE_IF(finding->rank >= 0, INTEGER_VALUE(finding->rank)));
	row_add(row, "device", NULL,
		VALUE_IF(finding->device >= 0, INTEGER_VALUE(finding->device)));
	row_add(row, "stream", NULL,
		VALUE_IF(finding->stream >= 0, INTEGER_VALUE(finding->stream)));
	row_add(row, "processes", NULL, COUNT_VALUE(finding->processes));
	row_add(row, "details", NULL, lines_value(finding->details));
	row_add(row, "site", NULL, TEXT_VALUE(finding->site));
	for (size_t role = 0; role < STACK_ROLES; role++)
		row_add(row, stack_keys[role], NULL, lines_value(finding->stacks[role]));
	row_add(row, "suppressed_by", NULL, TEXT_VALUE(finding->suppressed_by));
}

static void describe_listed(struct row *row, const void *item, const void *context)
{
	static const struct trace_finding no_record;
	const struct finding *finding = *(const struct finding *const *)item;

	(void)context;
	describe_finding(row, finding ?: &(struct finding){ .record = &no_record });
}

void findings_put(const struct findings *findings, struct json *json)
{
	json_put_table(
		json, "findings",
		&TABLE_OF(findings->shown.items, findings->shown.count, describe_listed, NULL));
	json_put_table(json, "suppressed",
		       &TABLE_OF(findings->suppressed.items, findings->suppressed.count,
				 describe_listed, NULL));
}

static void write_test_case(const struct finding *finding, FILE *out)
{
	const char *element = finding_is_error(finding) ? "failure" : "system-out";
	char *name = format_text("%s%s%s%s%s", finding->kind, finding->kernel ? " in " : "",
				 finding->kernel ?: "", finding->site ? " at " : "",
				 finding->site ?: "");

	fputs("    <testcase classname=\"npuinject.finding\"", out);
	xml_write_attribute(out, "name", name);
	free(name);
	if (finding->suppressed_by) {
		fputs(">\n      <skipped", out);
		xml_write_attribute(out, "message", finding->suppressed_by);
		fputs("/>\n    </testcase>\n", out);
		return;
	}
	fprintf(out, ">\n      <%s", element);
	if (finding_is_error(finding)) {
		xml_write_attribute(out, "type", finding->kind);
		xml_write_attribute(out, "message", finding->message);
	}
	fputc('>', out);
	finding_write(finding, &(struct page){ out, xml_write_line });
	fprintf(out, "</%s>\n    </testcase>\n", element);
}

void findings_write_junit(const struct findings *findings, FILE *out)
{
	foreach(finding, &findings->shown)
		write_test_case(*finding, out);
	foreach(finding, &findings->suppressed)
		write_test_case(*finding, out);
}
