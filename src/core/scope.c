#include "core/scope.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "base/map.h"
#include "base/pattern.h"
#include "cann/api.h"
#include "core/session.h"

enum {
	/* Of labels, and of ranges. A range per training step uses one of each. */
	MOST_NAMES = 1 << 18,
	MOST_OPEN_RANGES = 1024,
	DEEPEST_RANGE = 32,
};

struct open_range {
	struct label *domain;
	struct label *name;
	uint64_t id;
	uint64_t started;
	uint32_t tid;
};

_Atomic uint32_t scope_changes, cases_begun;

static struct map labels; /* by length and hash */
static struct map ranges; /* by name and domain, and parent */
static struct label *current_case;
static struct open_range open_ranges[MOST_OPEN_RANGES]; /* oldest first */
static size_t open_count;

struct label *label_of(const char *text)
{
	size_t length = text ? strnlen(text, TRACE_LONGEST_NAME - 1) : 0;
	uint64_t hash = hash_bytes(text, length);
	struct label *label = (struct label *)map_get(&labels, length, hash);

	if (label || !length)
		return label;
	registries_lock();
	label = (struct label *)map_get(&labels, length, hash);
	if (!label && labels.used < MOST_NAMES &&
	    (label = calloc(1, sizeof(*label) + length + 1))) {
		memcpy(label->text, text, length);
		map_put(&labels, length, hash, (uintptr_t)label);
	}
	registries_unlock();
	if (!label)
		log_once("more than %d names of cases, ranges and marks; further ones have none",
			 MOST_NAMES);
	return label;
}

static uint32_t define_label(struct label *label)
{
	static uint32_t defined;
	struct trace_label record = { .id = defined + 1 };

	if (label && !label->id &&
	    trace_define(TRACE_LABEL, &record, sizeof(record), label->text,
			 strlen(label->text) + 1))
		label->id = ++defined;
	return label ? label->id : 0;
}

uint32_t label_id(struct label *label)
{
	uint32_t id;

	registries_lock();
	id = define_label(label);
	registries_unlock();
	return id;
}

void scope_set_case(const char *name)
{
	struct label *label = label_of(name);

	registries_lock();
	cases_begun += label != current_case;
	current_case = label;
	scope_changes++;
	registries_unlock();
}

static void remove_open_range(size_t at)
{
	memmove(&open_ranges[at], &open_ranges[at + 1],
		(--open_count - at) * sizeof(open_ranges[0]));
}

void scope_open_range(struct label *domain, uint64_t id, struct label *name)
{
	uint32_t tid = (uint32_t)syscall(SYS_gettid);

	registries_lock();
	if (open_count == MOST_OPEN_RANGES) {
		log_once("more than %d ranges are open; the oldest are taken to have ended",
			 MOST_OPEN_RANGES);
		remove_open_range(0);
	}
	open_ranges[open_count++] = (struct open_range){ domain, name, id, clock_ticks(), tid };
	scope_changes++;
	registries_unlock();
}

struct label *scope_close_range(const struct label *domain, uint64_t id)
{
	struct label *name = NULL;

	registries_lock();
	for (size_t at = open_count; at--;)
		if (open_ranges[at].id == id && open_ranges[at].domain == domain) {
			name = open_ranges[at].name;
			remove_open_range(at);
			scope_changes++;
			break;
		}
	registries_unlock();
	return name;
}

void scope_repeat_open_ranges(struct trace_output *annex)
{
	struct trace_cursor cursor = { 0 };
	struct trace_annotation *record;

	trace_cursor_direct(&cursor, annex, 0);
	registries_lock();
	for (const struct open_range *open = open_ranges; open < open_ranges + open_count; open++) {
		struct trace_annotation start = { .call.start = open->started,
						  .action = TRACE_RANGE_START,
						  .name = define_label(open->name),
						  .domain = define_label(open->domain),
						  .range_id = open->id };

		trace_cursor_assign(&cursor, open->tid);
		if (!(record = trace_reserve(&cursor, sizeof(*record)))) {
			trace_count_loss(false);
			break;
		}
		*record = start;
		trace_publish(&record->call.head,
			      TRACE_HEAD(TRACE_ANNOTATION, sizeof(*record), API_mstxRangeStartA));
	}
	registries_unlock();
	trace_cursor_release(&cursor);
}

/* As reports print it: step/model:attention. */
static void write_path(const struct range *range, char *path, size_t size)
{
	const struct range *chain[DEEPEST_RANGE];
	size_t depth = 0, used = 0;

	for (; range && depth < DEEPEST_RANGE; range = range->parent)
		chain[depth++] = range;
	while (depth-- && used < size) {
		const struct range_name *it = &chain[depth]->open_as;

		used += (size_t)snprintf(path + used, size - used, "%s%s%s%s",
					 it->domain ? it->domain->text : "", it->domain ? ":" : "",
					 it->name->text, depth ? "/" : "");
	}
}

static bool is_asked_for(const struct range *range)
{
	char path[TRACE_LONGEST_NAME];

	if (!session.options.range)
		return false;
	write_path(range, path, sizeof(path));
	return pattern_matches(session.options.range, range->open_as.name->text) ||
	       pattern_matches(session.options.range, path);
}

/* Returns the parent when the range cannot be told from it. */
static const struct range *range_inside(const struct range *parent, const struct open_range *open)
{
	struct trace_range record = {
		.id = (uint32_t)ranges.used + 1,
		.parent = parent ? parent->id : 0,
		.name = define_label(open->name),
		.domain = define_label(open->domain),
	};
	uint64_t key = (uint64_t)record.domain << 32 | record.name;
	struct range *range = (struct range *)map_get(&ranges, key, record.parent);

	if (range)
		return range;
	if (!record.name || ranges.used >= MOST_NAMES || !(range = malloc(sizeof(*range))))
		return parent;
	if (!trace_define(TRACE_RANGE, &record, sizeof(record), NULL, 0) ||
	    !map_put(&ranges, key, record.parent, (uintptr_t)range)) {
		free(range);
		return parent;
	}
	range->id = record.id;
	range->parent = parent;
	range->open_as = (struct range_name){ open->domain, open->name };
	range->selected = (parent && parent->selected) || is_asked_for(range);
	return range;
}

void scope_recompute(struct thread *thread)
{
	const struct range *range = NULL;
	uint32_t case_name;

	registries_lock();
	thread->scope_changes_seen = scope_changes;
	for (size_t at = 0, depth = 0; at < open_count && depth < DEEPEST_RANGE; at++)
		if (open_ranges[at].tid == thread->cursor.tid) {
			range = range_inside(range, &open_ranges[at]);
			depth++;
		}
	case_name = define_label(current_case);
	registries_unlock();
	thread->range = range;
	trace_cursor_set_scope(&thread->cursor, case_name, range ? range->id : 0);
}
