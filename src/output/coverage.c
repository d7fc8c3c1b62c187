#include "output/coverage.h"

#include "base/options.h"

static const struct {
	const char *key;
	const char *one;
	const char *many;
	const char *remark;
} tallies[] = {
#define X(constant, key, one, many, remark) { key, one, many, remark },
	TRACE_TALLIES(X)
#undef X
};

static const char *counted(struct obstack *pool, uint64_t count, const char *one, const char *many)
{
	char number[NUMBER_SIZE];

	value_for_people(&COUNT_VALUE(count), number);
	return pool_format(pool, "%s %s", number, count == 1 ? one : many);
}

static const char *listed(struct obstack *pool, const char *list, const char *item)
{
	return list ? pool_format(pool, "%s, %s", list, item) : item;
}

static void write_checked(struct obstack *pool, const struct trace_tallies *coverage,
			  const struct page *page)
{
	const char *on = NULL, *off = NULL, *things = NULL;

	for (size_t at = 0; check_names[at]; at++)
		if (coverage->checks >> at & 1)
			on = listed(pool, on, check_names[at]);
		else
			off = listed(pool, off, check_names[at]);
	for (size_t at = 0; at < TALLY_COUNT; at++)
		if (coverage->counts[at] && !tallies[at].remark)
			things = listed(pool, things,
					counted(pool, coverage->counts[at], tallies[at].one,
						tallies[at].many));
	page_say(page, "Checked (%s)%s%s.", on ?: "nothing", things ? ": " : "", things ?: "");
	if (off)
		page_say(page, "Not checked: %s; see --checks.", off);
}

static void write_passed_over(struct obstack *pool, const struct summary *summary,
			      const struct page *page)
{
	const struct trace_tallies *coverage = &summary->profile->coverage;
	const char *sweep = coverage->checks & CHECK_MEMORY
				    ? "; guards were still read at the next synchronize"
				    : "";

	for (size_t at = 0; at < OUTCOME_COUNT; at++) {
		bool by_options = at == OUTCOME_NOT_SELECTED && summary->selection;

		if (coverage->passed_over[at])
			page_say(page, "Not checked: %s (%s): %s%s%s.",
				 counted(pool, coverage->passed_over[at], "launch", "launches"),
				 outcome_keys[at], by_options ? "left out by " : "",
				 by_options ? summary->selection : outcome_meanings[at],
				 at == OUTCOME_LAUNCH_FAILED ? "" : sweep);
	}
}

void coverage_write(const struct summary *summary, const struct page *page)
{
	const struct trace_tallies *coverage = &summary->profile->coverage;
	struct obstack pool;

	if (!coverage->checks)
		return;
	pool_open(&pool);
	write_checked(&pool, coverage, page);
	write_passed_over(&pool, summary, page);
	for (size_t at = 0; at < TALLY_COUNT; at++)
		if (coverage->counts[at] && tallies[at].remark)
			page_say(page, "Not checked: %s (%s): %s.",
				 counted(&pool, coverage->counts[at], tallies[at].one,
					 tallies[at].many),
				 tallies[at].key, tallies[at].remark);
	page_say(page, "Never seen: a core's own buffers, hazards between its pipes, and which "
		       "instruction did it. Those take mssanitizer.");
	pool_close(&pool);
}

void coverage_put(const struct profile *profile, struct json *json)
{
	const struct trace_tallies *coverage = &profile->coverage;
	const char *names[8 * sizeof(coverage->checks)];
	struct row checked = { 0 }, unchecked = { 0 };
	size_t count = 0;

	if (!coverage->checks)
		return;
	for (size_t at = 0; check_names[at]; at++)
		if (coverage->checks >> at & 1)
			names[count++] = check_names[at];
	for (size_t at = 0; at < TALLY_COUNT; at++)
		if (coverage->counts[at])
			row_add(tallies[at].remark ? &unchecked : &checked, tallies[at].key, NULL,
				COUNT_VALUE(coverage->counts[at]));
	for (size_t at = 0; at < OUTCOME_COUNT; at++)
		if (coverage->passed_over[at])
			row_add(&unchecked, outcome_keys[at], NULL,
				COUNT_VALUE(coverage->passed_over[at]));
	json_put_texts(json, "checks", names, count);
	json_put_row(json, "checked", &checked);
	json_put_row(json, "unchecked", &unchecked);
}
