/* Whether two runs were made so that their times can be compared. */
#include <string.h>

#include "analysis/comparison.h"

static const char *const side_names[] = { "The baseline", "The new run" };

static const struct {
	size_t offset;
	const char *name;
} conditions[] = {
	{ offsetof(struct conditions, mode), "mode" },
	{ offsetof(struct conditions, soc), "chip" },
	{ offsetof(struct conditions, cann_version), "CANN version" },
	{ offsetof(struct conditions, cache), "cache setting" },
	{ offsetof(struct conditions, clear_method), "clear method" },
};

static const char *condition_of(const struct profile *profile, size_t index)
{
	return *(const char *const *)((const char *)&profile->conditions +
				      conditions[index].offset);
}

static bool is_simulated(const struct profile *profile)
{
	return condition_is(profile->conditions.simulated, "1");
}

static bool has_times(const struct summary *summary)
{
	foreach(row, &summary->rows)
		if (row->times)
			return true;
	return false;
}

static void check_side(struct comparison *comparison, enum side side)
{
	const struct profile *profile = comparison->sides[side]->profile;
	const struct sample_counts *counts = &profile->counts;
	struct texts *reasons = &comparison->reasons;

	if (!profile->launches && !comparison->sides[side]->rows.count)
		add_text(comparison, reasons, "%s is empty: it has no launch.", side_names[side]);
	else if (!has_times(comparison->sides[side]))
		add_text(comparison, reasons, "%s has no timed kernel%s.", side_names[side],
			 condition_is(profile->conditions.mode, "record")
				 ? "; make it with `npuinject bench` or `npuinject time`"
			 : profile->globs ? " that matches"
					  : "");
	else if (condition_is(profile->conditions.cache, "clear") &&
		 !profile->conditions.clear_method)
		add_text(comparison, reasons, "%s was to clear L2, and could not.",
			 side_names[side]);
	if (!run_is_complete(&profile->run))
		add_text(comparison, reasons, "%s is incomplete.", side_names[side]);
	if (profile->mixed)
		add_text(comparison, reasons, "%s mixes different conditions.", side_names[side]);
	if (counts->unheld)
		add_text(comparison, &comparison->warnings,
			 "%s has samples that may include the host's launch cost.",
			 side_names[side]);
	foreach(warning, &profile->run.warnings)
		add_text(comparison, &comparison->warnings, "%s: %s", side_names[side], *warning);
}

static bool have_same_cards(const struct profile *base, const struct profile *new)
{
	bool same = base->cards.count == new->cards.count;

	for (size_t at = 0; same && at < base->cards.count; at++)
		same = !strcmp(base->cards.items[at], new->cards.items[at]);
	return same;
}

void check_comparable(struct comparison *comparison)
{
	const struct profile *base = comparison->sides[BASE]->profile;
	const struct profile *new = comparison->sides[NEW]->profile;

	check_side(comparison, BASE);
	check_side(comparison, NEW);
	comparison->simulated = is_simulated(base) || is_simulated(new);
	if (is_simulated(base) != is_simulated(new) && has_times(comparison->sides[BASE]) &&
	    has_times(comparison->sides[NEW]))
		add_text(comparison, &comparison->reasons, "%s is simulated, and the other is not.",
			 side_names[is_simulated(new)]);
	for (size_t at = 0; at < ARRAY_SIZE(conditions); at++) {
		const char *was = condition_of(base, at), *is = condition_of(new, at);

		if (was && is && strcmp(was, is) != 0)
			add_text(comparison, &comparison->reasons,
				 "The %s differs: %s in the baseline, %s in the new run.",
				 conditions[at].name, was, is);
		else if (!was != !is && !comparison->reasons.list.count)
			add_text(comparison, &comparison->warnings, "%s does not say its %s.",
				 side_names[!is], conditions[at].name);
	}
	if (base->cards.count && new->cards.count && !have_same_cards(base, new))
		add_text(comparison, &comparison->warnings,
			 "The two sides ran on different cards, which may differ in speed.");
}
