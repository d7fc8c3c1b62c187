/* A comparison as a page. */
#include <stdlib.h>
#include <string.h>

#include "output/compare.h"
#include "output/html.h"

enum {
	MOST_SENTENCES = 100
};

static const char *const verdict_tones[VERDICT_KINDS] = {
	[VERDICT_SLOWER] = "bad", [VERDICT_UNSURE] = "unsure", [VERDICT_ADDED] = "",
	[VERDICT_REMOVED] = "",	  [VERDICT_FASTER] = "good",   [VERDICT_SAME] = "",
};

static struct value value_in(const struct row *row, const char *key)
{
	for (size_t at = 0; at < row->count; at++)
		if (row->cells[at].key && !strcmp(row->cells[at].key, key))
			return row->cells[at].value;
	return NO_VALUE;
}

static void write_pair(FILE *out, const void *item, const struct row *row)
{
	static const char *const keys[] = { "change_percent", "low_percent", "high_percent",
					    "threshold_percent" };
	const struct pair *pair = item;

	fprintf(out, " class=\"%s\"", verdict_tones[pair->change.verdict]);
	html_write_plot(out, pair->rows, SIDES);
	if (!value_in(row, *keys).type)
		return;
	for (size_t at = 0; at < ARRAY_SIZE(keys); at++) {
		struct value percent = value_in(row, keys[at]);

		fprintf(out, "%s%.6g", at ? "," : " data-change=\"[",
			percent.type ? percent.real : 0);
	}
	fputs("]\"", out);
}

static void write_tiles(const struct comparison *comparison, FILE *out)
{
	static const char *const tones[] = { [RESULT_PASS] = "good",
					     [RESULT_REGRESSION] = "bad",
					     [RESULT_INCONCLUSIVE] = "unsure" };

	html_tile(out, "Verdict", TEXT_VALUE(result_names[comparison->result]),
		  tones[comparison->result]);
	if (comparison->refused)
		return;
	html_tile(out, "Base total", TIME_VALUE(comparison->total.us[BASE]), "");
	html_tile(out, "New total", TIME_VALUE(comparison->total.us[NEW]),
		  verdict_tones[comparison->total.change.verdict]);
	for (enum verdict verdict = 0; verdict < VERDICT_KINDS; verdict++)
		if (comparison->counts[verdict])
			html_tile(out, verdict_names[verdict],
				  COUNT_VALUE(comparison->counts[verdict]), verdict_tones[verdict]);
}

static void write_texts(const struct texts *texts, const char *id, const char *title, FILE *out)
{
	if (texts->list.count)
		html_section(out, id, title);
	for (size_t at = 0; at < MIN_OF(texts->list.count, (size_t)MOST_SENTENCES); at++)
		html_write_paragraph(out, texts->list.items[at]);
	if (texts->list.count > MOST_SENTENCES)
		html_write_paragraph(out, "--format json has the rest.");
}

static void write_pairs(const struct comparison *comparison, struct obstack *pool, FILE *out)
{
	size_t count = comparison->pairs.count;
	struct pair *pairs = pool_copy(pool, comparison->pairs.items, count * sizeof(*pairs));

	sort_items(pairs, count, sizeof(*pairs), compare_interest);
	html_section(out, "kernels", "Kernels");
	html_write_rows(&TABLE_OF(pairs, count, describe_pair, NULL), out, write_pair,
			HTML_MAIN_TABLE_BYTES);
	html_write_paragraph(out, pool_format(pool, "Total device time, %s.",
					      spell_pair(pool, &comparison->total)));
}

void compare_write_html(const struct comparison *comparison, FILE *out)
{
	struct obstack pool;

	pool_open(&pool);
	html_begin(out,
		   &(struct html_heading){ "npuinject compare",
					   pool_format(&pool, "%s → %s",
						       comparison->sides[BASE]->profile->run.path,
						       comparison->sides[NEW]->profile->run.path),
					   comparison->simulated });
	write_tiles(comparison, out);
	write_texts(&comparison->reasons, "reasons", "Why", out);
	if (comparison->pairs.count)
		write_pairs(comparison, &pool, out);
	write_texts(&comparison->warnings, "notes", "Notes", out);
	html_write_conditions(out, comparison->sides, SIDES, (const char *[]){ "Base", "New" });
	html_end(out);
	pool_close(&pool);
}
