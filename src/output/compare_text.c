/* A comparison for people, on a terminal or in a pull request. */
#include <stdlib.h>

#include "output/compare.h"
#include "output/report.h"

enum {
	FEW_ROWS = 20, /* with more, those that are just the same are only counted */
	MOST_SENTENCES = 20,
	MOST_MARKDOWN_ROWS = 100, /* a comment on GitHub holds 65,536 characters */
};

struct style {
	void (*write_sentence)(FILE *out, const char *text);
	void (*write_table)(const struct table *table, FILE *out);
	size_t most_rows;
};

int compare_interest(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF(a->result == RESULT_PASS, b->result == RESULT_PASS),
			   ORDER_OF(a->change.verdict, b->change.verdict),
			   ORDER_OF(fmax(0, fabs(b->change.us) / b->us[BASE]),
				    fmax(0, fabs(a->change.us) / a->us[BASE])),
			   ORDER_OF(pair_row(a)->place, pair_row(b)->place));
}

static void write_pairs(const struct comparison *comparison, const struct style *style,
			struct obstack *pool, FILE *out)
{
	VECTOR(struct pair) shown = { 0 };
	const char *separator = "Kernels: ";
	struct table table;

	foreach(pair, &comparison->pairs)
		if (comparison->pairs.count <= FEW_ROWS || pair->differs ||
		    pair->change.verdict != VERDICT_SAME)
			*VECTOR_ADD(&shown) = *pair;
	VECTOR_SORT(&shown, compare_interest);
	table = TABLE_OF(shown.items, MIN_OF(shown.count, style->most_rows), describe_pair, NULL);
	style->write_table(&table, out);
	if (table.count)
		fputc('\n', out);
	free(shown.items);

	for (enum verdict verdict = 0; verdict < VERDICT_KINDS; verdict++) {
		if (!comparison->counts[verdict])
			continue;
		obstack_printf(pool, "%s%zu %s", separator, comparison->counts[verdict],
			       verdict_names[verdict]);
		separator = ", ";
	}
	if (table.count < comparison->pairs.count)
		obstack_printf(pool, "; --format json has the %zu not shown",
			       comparison->pairs.count - table.count);
	obstack_printf(pool, comparison->pairs.count ? "." : "There is no kernel.");
	style->write_sentence(out, pool_finish_text(pool));
	style->write_sentence(out, pool_format(pool, "Total device time, %s.",
					       spell_pair(pool, &comparison->total)));
}

static void write_texts(const struct texts *texts, const struct style *style, struct obstack *pool,
			FILE *out)
{
	size_t count = MIN_OF(texts->list.count, (size_t)MOST_SENTENCES);

	for (size_t at = 0; at < count; at++)
		style->write_sentence(out, texts->list.items[at]);
	if (count < texts->list.count)
		style->write_sentence(out, pool_format(pool, "--format json has %zu more of these.",
						       texts->list.count - count));
}

static void write_comparison(const struct comparison *comparison, const struct style *style,
			     FILE *out)
{
	const struct summary *base = comparison->sides[BASE], *new = comparison->sides[NEW];
	struct obstack pool;

	pool_open(&pool);
	style->write_sentence(out, pool_format(&pool, "%s (%u run%s) -> %s (%u run%s)",
					       base->profile->run.path, base->runs,
					       base->runs == 1 ? "" : "s", new->profile->run.path,
					       new->runs, new->runs == 1 ? "" : "s"));
	if (comparison->simulated)
		style->write_sentence(out, SIMULATED_NOTE);
	fputc('\n', out);
	if (!comparison->refused)
		write_pairs(comparison, style, &pool, out);
	write_texts(&comparison->warnings, style, &pool, out);
	write_texts(&comparison->reasons, style, &pool, out);
	pool_close(&pool);
}

static void write_verdict(const struct comparison *comparison, FILE *out)
{
	size_t unsure = 0;

	foreach(pair, &comparison->pairs)
		unsure += pair->change.verdict == VERDICT_UNSURE && !pair->threshold.ignored;
	fputs(result_names[comparison->result], out);
	if (comparison->result == RESULT_PASS && unsure)
		fprintf(out, ", but %zu kernel%s unsure", unsure, unsure == 1 ? " is" : "s are");
	else if (comparison->result == RESULT_PASS &&
		 comparison->total.change.verdict == VERDICT_UNSURE)
		fputs(", but the total is unsure", out);
	fputc('\n', out);
}

void compare_write_text(const struct comparison *comparison, FILE *out)
{
	write_comparison(comparison,
			 &(struct style){ write_folded_line, table_write_text, SIZE_MAX }, out);
	fputs("Verdict: ", out);
	write_verdict(comparison, out);
}

void compare_write_markdown(const struct comparison *comparison, FILE *out)
{
	fputs("### Kernel times: ", out);
	write_verdict(comparison, out);
	fputc('\n', out);
	write_comparison(
		comparison,
		&(struct style){ write_list_item, table_write_markdown, MOST_MARKDOWN_ROWS }, out);
}
