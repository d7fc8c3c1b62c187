/* A comparison's columns, and its JSON. docs/compare.md lists the keys, which must stay. */
#include "output/compare.h"
#include "output/json.h"
#include "output/report.h"

enum {
	SCHEMA = 1
};

enum {
	SPARE_INTERVAL = 1, /* a narrow terminal loses it */
	FACTOR_FROM_PERCENT = 900,
};

/* The change in percent, moved by so many of its margins. No time falls below zero. */
static double change_percent(const struct pair *pair, int margins)
{
	double percent =
		100 * (pair->change.us + margins * pair->change.margin_us) / pair->us[BASE];

	return percent < -100 ? -100 : percent;
}

static const char *spell_moved(const struct pair *pair, int margins, char text[static NUMBER_SIZE])
{
	double percent = change_percent(pair, margins), factor = 1 + percent / 100;

	if (change_percent(pair, 0) < FACTOR_FROM_PERCENT)
		snprintf(text, NUMBER_SIZE, "%+.1f%%", percent);
	else
		snprintf(text, NUMBER_SIZE, "%.*fx", factor < 100, factor);
	return isfinite(percent) ? text : NULL;
}

/* Both last until the next call. */
static const char *spell_change(const struct pair *pair)
{
	static char text[NUMBER_SIZE];

	return spell_moved(pair, 0, text);
}

static const char *spell_interval(const struct pair *pair)
{
	static char text[3 * NUMBER_SIZE];
	char low[NUMBER_SIZE], high[NUMBER_SIZE];

	if (!spell_moved(pair, -1, low) || !spell_moved(pair, 1, high))
		return NULL;
	snprintf(text, sizeof(text), "%s to %s", low, high);
	return text;
}

const char *spell_pair(struct obstack *pool, const struct pair *pair)
{
	char times[SIDES][NUMBER_SIZE];

	for (enum side side = BASE; side < SIDES; side++)
		value_for_people((struct value[]){ TIME_VALUE(pair->us[side]) }, times[side]);
	obstack_printf(pool, "%s: %s -> %s", verdict_names[pair->change.verdict], times[BASE],
		       times[NEW]);
	if (spell_change(pair))
		obstack_printf(pool, ", %s (%s)", spell_change(pair), spell_interval(pair));
	obstack_printf(pool, "; %s", pair->reason);
	return pool_finish_text(pool);
}

static void describe_identity(struct row *row, const struct summary_row *item)
{
	const struct tensors *tensors = item ? &item->row->tensors : &(const struct tensors){ 0 };

	row_add(row, NULL, "Case", VALUE_IF(item, TEXT_VALUE(item->kernel->case_name)));
	row_add(row, NULL, "Kernel", VALUE_IF(item, TEXT_VALUE(item->label)));
	row_add(row, "name", NULL, VALUE_IF(item, TEXT_VALUE(item->kernel->name)));
	row_add(row, "case", NULL, VALUE_IF(item, TEXT_VALUE(item->kernel->case_name)));
	row_add(row, "op", NULL, VALUE_IF(item, TEXT_VALUE(item->kernel->op)));
	row_add(row, "shapes", "Shapes", TEXT_VALUE(tensors->shapes));
	row_add(row, "types", NULL, TEXT_VALUE(tensors->types));
	row_add(row, NULL, "Types",
		VALUE_IF(item && item->types_differ, TEXT_VALUE(tensors->types)));
	row_add(row, NULL, "Blocks",
		VALUE_IF(item && item->blocks_differ, COUNT_VALUE(row_blocks(item))));
	row_add(row, "variant", "Variant", VALUE_IF(item, TEXT_VALUE(item->variant)));
	row_add(row, "cache", NULL, VALUE_IF(item, TEXT_VALUE(item->cache)));
	row_add(row, NULL, "Cache", VALUE_IF(item && item->row->warm, PROSE_VALUE(item->cache)));
}

static void describe_change(struct row *row, const struct pair *pair)
{
	row_add(row, "base_us", "Base", TIME_VALUE(pair->us[BASE]));
	row_add(row, "new_us", "New", TIME_VALUE(pair->us[NEW]));
	row_add(row, "change_percent", NULL, SHARE_VALUE(change_percent(pair, 0)));
	row_add(row, "low_percent", NULL, SHARE_VALUE(change_percent(pair, -1)));
	row_add(row, "high_percent", NULL, SHARE_VALUE(change_percent(pair, 1)));
	row_add(row, NULL, "Change", PROSE_VALUE(spell_change(pair)));
	row_add_spare(row, NULL, "95% interval", SPARE_INTERVAL, PROSE_VALUE(spell_interval(pair)));
	row_add(row, "verdict", "Verdict", PROSE_VALUE(verdict_names[pair->change.verdict]));
	row_add_spare(row, "reason", "Reason", SPARE_BELOW, PROSE_VALUE(pair->reason));
	row_add(row, "more_runs", NULL,
		VALUE_IF(pair->change.more_runs, COUNT_VALUE(pair->change.more_runs)));
	row_add(row, "threshold_percent", NULL, SHARE_VALUE(pair->threshold.percent));
	row_add(row, "threshold_us", NULL, TIME_VALUE(pair->threshold.us));
	row_add(row, "result", NULL, TEXT_VALUE(result_names[pair->result]));
	row_add(row, "base_launches", NULL, TIME_VALUE(pair->launches[BASE]));
	row_add(row, "new_launches", NULL, TIME_VALUE(pair->launches[NEW]));
}

void describe_pair(struct row *row, const void *item, const void *context)
{
	static const char *const keys[SIDES][2] = { { "base_tiling_key", "base_blocks" },
						    { "new_tiling_key", "new_blocks" } };
	const struct pair *pair = item;

	(void)context;
	describe_identity(row, pair_row(pair));
	describe_change(row, pair);
	row_add(row, "ignored", NULL, FLAG_VALUE(pair->threshold.ignored));
	for (enum side side = BASE; side < SIDES; side++) {
		const struct summary_row *own = pair->rows[side];

		row_add(row, keys[side][0], NULL,
			VALUE_IF(own && own->kernel->has_tiling_key,
				 DIGITS_VALUE(own->kernel->tiling_key)));
		row_add(row, keys[side][1], NULL,
			VALUE_IF(own && row_blocks(own), COUNT_VALUE(row_blocks(own))));
	}
}

static void put_side(struct json *json, const char *key, const struct summary *summary)
{
	const struct conditions *conditions = &summary->profile->conditions;
	struct row row = { 0 };

	row_add(&row, "mode", NULL, TEXT_VALUE(conditions->mode));
	row_add(&row, "soc", NULL, TEXT_VALUE(conditions->soc));
	row_add(&row, "cann_version", NULL, TEXT_VALUE(conditions->cann_version));
	row_add(&row, "simulated", NULL, fact_flag(conditions->simulated));
	row_add(&row, "cache", NULL, TEXT_VALUE(conditions->cache));
	row_add(&row, "clear_method", NULL, TEXT_VALUE(conditions->clear_method));
	row_add(&row, "runs", NULL, COUNT_VALUE(summary->runs));
	json_put_row(json, key, &row);
}

void compare_write_json(const struct comparison *comparison, FILE *out)
{
	struct table pairs =
		TABLE_OF(comparison->pairs.items, comparison->pairs.count, describe_pair, NULL);
	struct row total = { 0 };
	struct json json;

	json_open(&json, out);
	json_put(&json, "schema", COUNT_VALUE(SCHEMA));
	json_put(&json, "verdict", TEXT_VALUE(result_names[comparison->result]));
	json_put(&json, "refused", FLAG_VALUE(comparison->refused));
	json_put(&json, "simulated", FLAG_VALUE(comparison->simulated));
	json_put_texts(&json, "reasons", comparison->reasons.list.items,
		       comparison->reasons.list.count);
	json_put_texts(&json, "warnings", comparison->warnings.list.items,
		       comparison->warnings.list.count);
	put_side(&json, "base", comparison->sides[BASE]);
	put_side(&json, "new", comparison->sides[NEW]);
	describe_change(&total, &comparison->total);
	if (comparison->refused)
		json_put(&json, "total", NO_VALUE);
	else
		json_put_row(&json, "total", &total);
	json_put_table(&json, "kernels", &pairs);
	json_close(&json);
}
