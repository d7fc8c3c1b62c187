/* A comparison as JUnit XML: an entry for each case, each kernel outside one, and the whole. */
#include <stdlib.h>
#include <string.h>

#include "analysis/variant.h"
#include "output/compare.h"
#include "output/markup.h"

struct entry {
	const char *kind;
	const char *name;
	enum result result;
	struct texts lines;
	const char *message;
};

struct suite {
	struct obstack pool;
	struct index names;
	VECTOR(struct entry) entries;
};

/* CI servers keep only one of the entries that share a name. */
static struct entry *add_entry(struct suite *suite, const char *kind, const char *name)
{
	struct index_entry *known = index_find(&suite->names, &suite->pool, name, strlen(name));
	size_t *uses = known->value = known->value ?: pool_allocate(&suite->pool, sizeof(*uses));
	struct entry *entry = VECTOR_ADD(&suite->entries);

	*entry = (struct entry){ .kind = kind, .name = name };
	if ((*uses)++)
		entry->name = pool_format(&suite->pool, "%s (%zu)", name, *uses);
	return entry;
}

static void add_line(struct entry *entry, enum result result, const char *line)
{
	*VECTOR_ADD(&entry->lines.list) = line;
	if (result != RESULT_PASS && result != entry->result &&
	    entry->result != RESULT_REGRESSION) {
		entry->result = result;
		entry->message = line;
	}
}

static void add_pairs(struct suite *suite, const struct comparison *comparison)
{
	struct obstack *pool = &suite->pool;
	const struct pair *end = comparison->pairs.items;
	struct entry *entry = NULL;

	foreach(pair, &comparison->pairs) {
		const char *case_name = pair_row(pair)->kernel->case_name;
		const char *name = row_title(pool, pair_row(pair));

		if (!case_name) {
			entry = add_entry(suite, "npuinject.kernel", name);
		} else if (!entry || pair >= end) {
			entry = add_entry(suite, "npuinject.case", case_name);
			end = case_end(comparison, pair);
		}
		add_line(entry, pair->result,
			 pool_format(pool, "%s, %s", name, spell_pair(pool, pair)));
	}
	if (!comparison->refused)
		add_line(add_entry(suite, "npuinject", "total device time"),
			 comparison->total.result, spell_pair(pool, &comparison->total));
}

/* A regression has failed its own entry already. */
static void add_whole(struct suite *suite, const struct comparison *comparison)
{
	struct entry *entry = add_entry(suite, "npuinject", "comparison");

	foreach(reason, &comparison->reasons.list)
		add_line(entry,
			 comparison->result == RESULT_REGRESSION ? RESULT_PASS : comparison->result,
			 *reason);
	foreach(warning, &comparison->warnings.list)
		add_line(entry, RESULT_PASS, *warning);
	if (comparison->simulated)
		add_line(entry, RESULT_PASS, SIMULATED_NOTE);
}

static void write_entry(const struct entry *entry, FILE *out)
{
	static const char *const elements[] = { [RESULT_PASS] = "system-out",
						[RESULT_REGRESSION] = "failure",
						[RESULT_INCONCLUSIVE] = "error" };

	fputs("    <testcase", out);
	xml_write_attribute(out, "classname", entry->kind);
	xml_write_attribute(out, "name", entry->name);
	fprintf(out, ">\n      <%s", elements[entry->result]);
	if (entry->message) {
		xml_write_attribute(out, "type", result_names[entry->result]);
		xml_write_attribute(out, "message", entry->message);
	}
	fputc('>', out);
	foreach(line, &entry->lines.list) {
		if (line != entry->lines.list.items)
			fputc('\n', out);
		xml_write_text(out, *line);
	}
	fprintf(out, "</%s>\n    </testcase>\n", elements[entry->result]);
}

void compare_write_junit(const struct comparison *comparison, FILE *out)
{
	size_t counts[RESULT_INCONCLUSIVE + 1] = { 0 };
	struct suite suite = { 0 };

	pool_open(&suite.pool);
	add_pairs(&suite, comparison);
	add_whole(&suite, comparison);
	foreach(entry, &suite.entries)
		counts[entry->result]++;
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"npuinject compare%s\" tests=\"%zu\" failures=\"%zu\" "
		"errors=\"%zu\">\n",
		comparison->simulated ? " (simulated)" : "", suite.entries.count,
		counts[RESULT_REGRESSION], counts[RESULT_INCONCLUSIVE]);
	foreach(entry, &suite.entries) {
		write_entry(entry, out);
		free(entry->lines.list.items);
	}
	fputs("  </testsuite>\n</testsuites>\n", out);
	free(suite.entries.items);
	index_release(&suite.names);
	pool_close(&suite.pool);
}
