#include "core/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/map.h"
#include "core/session.h"
#include "trace/finding.h"
#include "trace/suppressions.h"
#include "trace/writer.h"

enum {
	MOST_TOLD_APART = 10000,
	MOST_SAID = 50,
};

static const char *rules = "";
static bool summary_will_follow;
static struct map ids; /* by kind and severity, and the hash of the rest */
static _Atomic uint32_t defined;
static _Atomic uint32_t unsuppressed;

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line == '\n');
}

void findings_prepare(const char *suppressions, bool summary_follows)
{
	struct trace_suppression record = { 0 };
	char text[TRACE_LONGEST_NAME];

	rules = suppressions ?: "";
	summary_will_follow = summary_follows;
	for (const char *rule = rules; *rule; rule = next_line(rule)) {
		snprintf(text, sizeof(text), "%.*s", (int)strcspn(rule, "\n"), rule);
		record.id++;
		trace_define(TRACE_SUPPRESSION, &record, sizeof(record), text, strlen(text) + 1);
	}
}

uint32_t findings_count(void)
{
	return unsuppressed;
}

static bool is_suppressed(const struct finding *finding)
{
	for (const char *rule = rules; *rule; rule = next_line(rule))
		if (suppression_covers(rule, finding_keys[finding->kind],
				       finding->kernel ? finding->kernel->name : ""))
			return true;
	return false;
}

/* Never 0, which stands for all that are not told apart. */
static uint64_t likeness(const struct finding *finding)
{
	uint64_t words[] = { (uintptr_t)finding->kernel, finding->argument, finding->identity,
			     hash_bytes(finding->stacks, sizeof(finding->stacks)) };

	return hash_bytes(words, sizeof(words)) | 1;
}

static uint64_t class_of(const struct finding *finding)
{
	return (uint64_t)(finding->kind + 1) << 8 | finding->severity;
}

static struct trace_finding record_of(const struct finding *finding)
{
	struct trace_finding record = {
		.kind = finding->kind,
		.severity = finding->severity,
		.certainty = finding->certainty,
		.argument = finding->argument,
		.kernel = finding->kernel ? kernel_id(finding->kernel) : 0,
		.stream = finding->stream,
		.launch = finding->launch,
		.buffer = finding->buffer,
		.buffer_bytes = finding->buffer_bytes,
		.offset = finding->offset,
		.bytes = finding->bytes,
	};

	memcpy(record.stacks, finding->stacks, sizeof(record.stacks));
	return record;
}

static void say(const struct finding *finding, const struct trace_finding *record, const char *text)
{
	struct finding_place place;
	uint32_t before = unsuppressed++;

	if (before == MOST_SAID)
		log_unheard("further findings are only in the report");
	if (before >= MOST_SAID || (session.exiting_thread && summary_will_follow))
		return;
	finding_spell_place(&place, record, finding->kernel ? finding->kernel->name : NULL);
	log_unheard("%s: %s: %.*s", severity_keys[finding->severity], finding_keys[finding->kind],
		    (int)strcspn(text, "\n"), text);
	if (*place.launch)
		log_unheard("  %s", place.launch);
	if (*place.buffer)
		log_unheard("  %s", place.buffer);
	for (const char *line = next_line(text); *line; line = next_line(line))
		log_unheard("  %.*s", (int)strcspn(line, "\n"), line);
}

/* It gets its id even when the trace is full, so that it is still said only once. */
static uint32_t define(const struct finding *finding, uint64_t key, const char *text)
{
	struct trace_finding record = record_of(finding);
	bool is_new;

	registries_lock();
	record.id = (uint32_t)map_get(&ids, class_of(finding), key);
	is_new = !record.id;
	if (is_new) {
		record.id = ++defined;
		map_put(&ids, class_of(finding), key, record.id);
		if (!trace_define(TRACE_FINDING, &record, sizeof(record), text, strlen(text) + 1))
			trace_count_loss(false);
	}
	registries_unlock();
	if (is_new && !is_suppressed(finding))
		say(finding, &record, text);
	return record.id;
}

static uint32_t PRINTF_LIKE(2, 0)
	define_in_words(const struct finding *finding, const char *format, va_list values)
{
	char text[TRACE_LONGEST_FINDING];
	size_t length;

	if (defined >= MOST_TOLD_APART)
		return define(
			&(struct finding){ .kind = finding->kind, .severity = finding->severity },
			0, "more of this kind, past the most findings that are told apart");
	vsnprintf(text, TRACE_LONGEST_NAME, format, values);
	for (length = 0; text[length]; length++)
		if (text[length] == '\n')
			text[length] = ' ';
	if (finding->details)
		snprintf(text + length, sizeof(text) - length, "\n%s", finding->details);
	return define(finding, likeness(finding), text);
}

void finding_report(const struct finding *finding, const char *format, ...)
{
	struct trace_occurrence occurrence = {
		.finding = (uint32_t)map_get(&ids, class_of(finding), likeness(finding)),
		.ticks = clock_ticks(),
		.times = finding->times ?: 1,
	};
	va_list values;

	va_start(values, format);
	if (!occurrence.finding)
		occurrence.finding = define_in_words(finding, format, values);
	va_end(values);
	if (!trace_is_full())
		trace_define(TRACE_OCCURRENCE, &occurrence, sizeof(occurrence), NULL, 0);
}
