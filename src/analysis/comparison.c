#include "analysis/comparison.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "analysis/pairing.h"

#define FEWEST_UNRESTS 5
#define LARGE_SHARE 0.1	 /* of the baseline's time */
#define LARGE_SLOWDOWN 2 /* times the threshold */

const char *const verdict_names[] = {
	"slower", "unsure", "added", "removed", "faster", "same", NULL
};
const char *const doubt_names[] = { "missing", "unsure", NULL };
const char *const result_names[] = { "pass", "regression", "inconclusive", NULL };

void add_text(struct comparison *comparison, struct texts *texts, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	obstack_vprintf(&comparison->pool, format, values);
	va_end(values);
	*VECTOR_ADD(&texts->list) = pool_finish_text(&comparison->pool);
}

static struct runs runs_of(const struct summary_row *row)
{
	const struct timing_summary *times = row ? row->times : NULL;

	return times ? (struct runs){ times->run_steady, times->run_errors, times->runs }
		     : (struct runs){ 0 };
}

static bool is_timed(const struct pair *pair)
{
	return !isnan(pair->us[BASE]) && !isnan(pair->us[NEW]);
}

static double limit_of(const struct pair *pair)
{
	return fmax(pair->threshold.us, pair->us[BASE] * pair->threshold.percent / 100);
}

static void take_pair(const struct summary_row *base, const struct summary_row *new, void *context)
{
	struct comparison *comparison = context;
	struct pair pair = { .rows = { base, new }, .change = { .us = NAN, .margin_us = NAN } };

	for (enum side side = BASE; side < SIDES; side++) {
		const struct summary_row *row = pair.rows[side];

		if (pair.rows[NEW] && why_untimed(row).gap > pair.untimed.gap)
			pair.untimed = why_untimed(row);
		pair.us[side] = runs_mean(runs_of(row));
		pair.launches[side] =
			row ? (double)compared_launches(row) / comparison->sides[side]->runs : NAN;
	}
	pair.change.verdict = !base ? VERDICT_ADDED : !new ? VERDICT_REMOVED : VERDICT_UNSURE;
	pair.threshold = threshold_of(&comparison->gate->thresholds, pair_row(&pair)->kernel);
	if (pair.untimed.gap == GAP_UNAVOIDABLE && !pair.threshold.ignored)
		comparison->untimable[pair.untimed.outcome]++;
	if (!base || !new || base->times || new->times || pair.untimed.gap == GAP_LOST)
		*VECTOR_ADD(&comparison->pairs) = pair;
}

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return compare_appearances(pair_row(a), pair_row(b))
		       ?: ORDER_OF(!a->rows[NEW], !b->rows[NEW]);
}

const struct pair *case_end(const struct comparison *comparison, const struct pair *first)
{
	const struct pair *end = first;

	while (end < comparison->pairs.items + comparison->pairs.count &&
	       !compare_across(pair_row(first)->kernel->case_name,
			       pair_row(end)->kernel->case_name))
		end++;
	return end;
}

static void mark_one_sided_cases(struct comparison *comparison)
{
	struct pair *pairs = comparison->pairs.items;

	for (size_t first = 0, end; first < comparison->pairs.count; first = end) {
		bool timed[SIDES] = { false };

		end = (size_t)(case_end(comparison, pairs + first) - pairs);
		for (size_t at = first; at < end; at++)
			for (enum side side = BASE; side < SIDES; side++)
				timed[side] |= !isnan(pairs[at].us[side]);
		for (size_t at = first; at < end; at++)
			pairs[at].case_is_one_sided = pair_row(pairs + at)->kernel->case_name &&
						      timed[BASE] != timed[NEW];
	}
}

/* A busy machine shows in all of its kernels, and together they measure it far better than one. */
static struct judge *make_judge(struct comparison *comparison)
{
	struct judge *judge = pool_allocate(&comparison->pool, sizeof(*judge));
	float *unrests = allocate(comparison->pairs.count, sizeof(*unrests));
	size_t count = 0;

	judge->tests = 1; /* the total */
	foreach(pair, &comparison->pairs) {
		if (!is_timed(pair) || pair->threshold.ignored)
			continue;
		judge->tests++;
		unrests[count] =
			(float)runs_unrest(runs_of(pair->rows[BASE]), runs_of(pair->rows[NEW]));
		count += isfinite(unrests[count]);
	}
	judge->unrest = count < FEWEST_UNRESTS ? NAN : quantile(unrests, count, 0.5);
	free(unrests);
	return judge;
}

/* A kernel that came or went counts, or time could hide by moving. A whole new test does not. */
static bool counts_in_total(const struct comparison *comparison, const struct pair *pair)
{
	if (pair->threshold.ignored || pair->case_is_one_sided || pair_row(pair)->is_warm_half)
		return false;
	if (pair->rows[BASE] && pair->rows[NEW])
		return is_timed(pair);
	return !comparison->sides[pair->rows[BASE] ? NEW : BASE]->profile->partial;
}

static struct runs total_runs(struct comparison *comparison, enum side side)
{
	size_t count = comparison->sides[side]->runs;
	double *us = pool_allocate(&comparison->pool, count * sizeof(*us));
	double *errors = pool_allocate(&comparison->pool, count * sizeof(*errors));

	foreach(pair, &comparison->pairs) {
		struct runs runs = runs_of(pair->rows[side]);

		if (!runs.count || !counts_in_total(comparison, pair))
			continue;
		comparison->total.launches[side] += pair->launches[side];
		for (size_t run = 0; run < count; run++) {
			us[run] += pair->launches[side] *
				   (runs.count == count ? runs.us[run] : pair->us[side]);
			errors[run] = hypot(errors[run], pair->launches[side] *
								 runs.errors_us[run % runs.count]);
		}
	}
	return (struct runs){ us, errors, count };
}

static void judge_total(struct comparison *comparison, struct judge *judge)
{
	struct runs base = total_runs(comparison, BASE), new = total_runs(comparison, NEW);
	const struct gate *gate = comparison->gate;
	struct pair *total = &comparison->total;
	double weighted = 0;

	total->us[BASE] = runs_mean(base) > 0 ? runs_mean(base) : NAN;
	total->us[NEW] = runs_mean(new) > 0 ? runs_mean(new) : NAN;
	foreach(pair, &comparison->pairs)
		if (!isnan(pair->us[BASE]) && counts_in_total(comparison, pair))
			weighted += pair->threshold.percent * pair->launches[BASE] * pair->us[BASE];
	total->threshold = gate->thresholds.usual;
	total->threshold.percent =
		isnan(gate->total_percent) ? weighted / total->us[BASE] : gate->total_percent;
	total->change = (struct change){ .verdict = VERDICT_UNSURE, .us = NAN, .margin_us = NAN };
	if (is_timed(total))
		total->change = judge_change(judge, base, new, limit_of(total));
}

static bool is_missing(const struct pair *pair)
{
	return !pair->threshold.ignored && !isnan(pair->us[BASE]) && isnan(pair->us[NEW]);
}

/* However short it was before, nothing says how long it takes now. */
static bool lost_its_samples(const struct pair *pair)
{
	return !pair->threshold.ignored && pair->untimed.gap == GAP_LOST &&
	       (pair->rows[BASE] || !pair->case_is_one_sided);
}

static bool is_large_doubt(const struct pair *pair)
{
	return !pair->threshold.ignored && pair->change.verdict == VERDICT_UNSURE &&
	       pair->change.us > LARGE_SLOWDOWN * limit_of(pair);
}

static double missing_share(const struct comparison *comparison)
{
	double missing = 0, all = 0;

	foreach(pair, &comparison->pairs) {
		if (pair->threshold.ignored || isnan(pair->us[BASE]))
			continue;
		all += pair->launches[BASE] * pair->us[BASE];
		missing += is_missing(pair) ? pair->launches[BASE] * pair->us[BASE] : 0;
	}
	return missing / all;
}

static void settle_pair(struct comparison *comparison, struct pair *pair, bool much_is_missing)
{
	const struct gate *gate = comparison->gate;
	unsigned doubts = is_large_doubt(pair) ? DOUBT_UNSURE : 0;

	if (lost_its_samples(pair) ||
	    (is_missing(pair) && (much_is_missing || pair->case_is_one_sided)))
		doubts |= DOUBT_MISSING;
	if (!pair->threshold.ignored && gate->fail_on >> pair->change.verdict & 1)
		pair->result = RESULT_REGRESSION;
	else if (doubts & ~gate->allowed)
		pair->result = RESULT_INCONCLUSIVE;
	explain_pair(comparison, pair);
}

static void give_failures(struct comparison *comparison)
{
	size_t failures[VERDICT_KINDS] = { 0 };

	foreach(pair, &comparison->pairs)
		failures[pair->change.verdict] += pair->result == RESULT_REGRESSION;
	for (enum verdict verdict = 0; verdict < VERDICT_KINDS; verdict++)
		if (failures[verdict])
			add_text(comparison, &comparison->reasons, "%zu kernel%s %s.",
				 failures[verdict], failures[verdict] == 1 ? " is" : "s are",
				 verdict_names[verdict]);
	if (comparison->total.result == RESULT_REGRESSION)
		add_text(comparison, &comparison->reasons, "The total device time is %s.",
			 verdict_names[comparison->total.change.verdict]);
}

static void give_gaps(struct comparison *comparison, struct texts *missing)
{
	size_t lost[OUTCOME_KINDS] = { 0 };

	foreach(pair, &comparison->pairs)
		lost[pair->untimed.outcome] += lost_its_samples(pair);
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++) {
		size_t count = lost[outcome] + comparison->untimable[outcome];

		if (count)
			add_text(comparison, lost[outcome] ? missing : &comparison->warnings,
				 "%zu kernel%s not timed, and so not judged: %s%s.", count,
				 count == 1 ? " was" : "s were", untimed_advice(outcome),
				 lost[outcome] ? " (see --allow missing)" : "");
	}
}

static void give_doubts(struct comparison *comparison, double share, bool saw_nothing)
{
	struct texts *missing = comparison->gate->allowed & DOUBT_MISSING ? &comparison->warnings
									  : &comparison->reasons;
	struct texts *unsure = comparison->gate->allowed & DOUBT_UNSURE ? &comparison->warnings
									: &comparison->reasons;
	const char *last_case = NULL;
	size_t large = is_large_doubt(&comparison->total);

	if (saw_nothing)
		add_text(comparison, missing, "No kernel was judged (see --allow missing).");
	if (share > LARGE_SHARE)
		add_text(comparison, missing,
			 "The new run lacks %.0f%% of the baseline's time (see --allow missing).",
			 100 * share);
	foreach(pair, &comparison->pairs) {
		const char *name = pair_row(pair)->kernel->case_name;

		large += is_large_doubt(pair);
		if (is_missing(pair) && pair->case_is_one_sided && compare_across(last_case, name))
			add_text(comparison, missing,
				 "The new run lacks the case %s (see --allow missing).",
				 last_case = name);
	}
	give_gaps(comparison, missing);
	if (large)
		add_text(comparison, unsure,
			 "%zu large slowdown%s may be noise; add runs (or see --allow unsure).",
			 large, large == 1 ? "" : "s");
	foreach(rule, &comparison->gate->thresholds.rules)
		if (!rule->used)
			add_text(comparison, &comparison->warnings,
				 "%s: line %zu matches nothing: %s",
				 comparison->gate->thresholds.path, rule->line, rule->pattern);
}

static void note_candidates(struct comparison *comparison)
{
	for (enum side side = BASE; side < SIDES; side++)
		foreach(row, &comparison->sides[side]->rows)
			if (row->row->choice != CHOICE_NO_RIVAL)
				map_put(&comparison->candidates, 1 + side, row->kernel->binary,
					true);
}

static void judge_all(struct comparison *comparison)
{
	struct judge *judge = make_judge(comparison);
	double share = missing_share(comparison);

	mark_one_sided_cases(comparison);
	note_candidates(comparison);
	foreach(pair, &comparison->pairs) {
		if (is_timed(pair))
			pair->change = judge_change(judge, runs_of(pair->rows[BASE]),
						    runs_of(pair->rows[NEW]), limit_of(pair));
		settle_pair(comparison, pair, share > LARGE_SHARE);
		comparison->counts[pair->change.verdict]++;
	}
	judge_total(comparison, judge);
	settle_pair(comparison, &comparison->total, false);

	give_failures(comparison);
	if (comparison->reasons.list.count)
		comparison->result = RESULT_REGRESSION;
	give_doubts(comparison, share, judge->tests == 1);
	if (comparison->reasons.list.count && comparison->result == RESULT_PASS)
		comparison->result = RESULT_INCONCLUSIVE;
}

static bool has_kernel_in_common(const struct comparison *comparison)
{
	foreach(pair, &comparison->pairs)
		if (is_timed(pair))
			return true;
	return false;
}

void comparison_make(struct comparison *comparison, const struct summary *base,
		     const struct summary *new, const struct gate *gate)
{
	struct texts *reasons = &comparison->reasons;

	*comparison = (struct comparison){ .sides = { base, new }, .gate = gate };
	pool_open(&comparison->pool);
	check_comparable(comparison);
	pair_rows(&comparison->pool, base, new, take_pair, comparison);
	VECTOR_SORT(&comparison->pairs, compare_pairs);
	if (!reasons->list.count && !has_kernel_in_common(comparison))
		add_text(comparison, reasons, "The two sides have no timed kernel in common.");

	if (reasons->list.count && !gate->force) {
		add_text(comparison, reasons,
			 "Nothing was compared; --force compares all the same.");
		comparison->pairs.count = 0;
		comparison->refused = true;
		comparison->result = RESULT_INCONCLUSIVE;
		return;
	}
	foreach(reason, &reasons->list)
		add_text(comparison, &comparison->warnings, "Forced: %s", *reason);
	reasons->list.count = 0;
	judge_all(comparison);
}

void comparison_release(struct comparison *comparison)
{
	free(comparison->pairs.items);
	free(comparison->reasons.list.items);
	free(comparison->warnings.list.items);
	map_release(&comparison->candidates);
	pool_close(&comparison->pool);
}
