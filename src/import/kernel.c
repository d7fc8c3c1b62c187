#include "import/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "import/symbols.h"

void sample_counts_add(struct sample_counts *counts, const struct sample *sample)
{
	counts->outcomes[sample->outcome]++;
	counts->cleared += sample->cleared;
	counts->cold += sample->cold;
	counts->overlapped += sample->overlapped;
	counts->unheld += sample->unheld;
}

static struct series *find_series(struct timing *timing, uint32_t repetition)
{
	size_t at = timing->series.count;
	struct series *series;

	while (at && timing->series.items[at - 1].repetition > repetition)
		at--;
	if (at && timing->series.items[at - 1].repetition == repetition)
		return &timing->series.items[at - 1];
	series = VECTOR_INSERT(&timing->series, at);
	series->repetition = repetition;
	return series;
}

void timing_add(struct timing *timing, const struct sample *sample, uint32_t repetition)
{
	sample_counts_add(&timing->counts, sample);
	if (sample->outcome == OUTCOME_MEASURED) {
		struct series *series = find_series(timing, repetition);

		*VECTOR_ADD(&series->us) = sample->device_us;
	}
}

void timing_release(struct timing *timing)
{
	foreach(series, &timing->series)
		free(series->us.items);
	free(timing->series.items);
}

static void merge_timing(struct timing *into, const struct timing *from)
{
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++)
		into->counts.outcomes[outcome] += from->counts.outcomes[outcome];
	into->counts.cleared += from->counts.cleared;
	into->counts.cold += from->counts.cold;
	into->counts.overlapped += from->counts.overlapped;
	into->counts.unheld += from->counts.unheld;
	foreach(series, &from->series) {
		struct series *merged = find_series(into, series->repetition);

		foreach(us, &series->us)
			*VECTOR_ADD(&merged->us) = *us;
	}
}

static void release_row(struct kernel_row *row)
{
	if (row->timing)
		timing_release(row->timing);
	free(row->timing);
}

static void mark_varied(struct kernel_set *set, struct kernel *kernel)
{
	struct kernel_row *merged = allocate(1, sizeof(*merged));

	merged->key = ROW_KEY(0, ROW_BLOCKS(kernel->rows.items->key));
	foreach(row, &kernel->rows) {
		kernel->blocks_varied |= ROW_BLOCKS(row->key) != ROW_BLOCKS(merged->key);
		merged->launches += row->launches;
		merged->failed += row->failed;
		merged->host_us += row->host_us;
		if (row->timing && !merged->timing)
			merged->timing = allocate(1, sizeof(*merged->timing));
		if (row->timing)
			merge_timing(merged->timing, row->timing);
		release_row(row);
	}
	set->further_rows -= kernel->rows.count - 1;
	free(kernel->rows.items);
	kernel->rows.items = merged;
	kernel->rows.count = kernel->rows.capacity = 1;
	kernel->varied = true;
}

/* Frees half of the rows, so that this is seldom needed. */
static void thin_out(struct kernel_set *set)
{
	set->thinned = true;
	for (size_t most = MOST_ROWS_PER_KERNEL / 2; set->further_rows > MOST_FURTHER_ROWS / 2;
	     most /= 2)
		foreach(kernel, &set->list)
			if ((*kernel)->rows.count > most)
				mark_varied(set, *kernel);
}

static bool has_signature(const struct kernel *kernel, size_t at, uint64_t key)
{
	return at < kernel->rows.count &&
	       ROW_SIGNATURE(kernel->rows.items[at].key) == ROW_SIGNATURE(key);
}

struct kernel_row *kernel_add_row(struct kernel_set *set, struct kernel *kernel, uint64_t key)
{
	struct kernel_row *row = kernel->rows.count ? kernel_row_near(kernel, key) : NULL;
	size_t at = row ? (size_t)(row - kernel->rows.items) + (row->key < key) : 0;

	kernel->signatures +=
		!has_signature(kernel, at, key) && !has_signature(kernel, at - 1, key);
	set->further_rows += kernel->rows.count > 0;
	row = VECTOR_INSERT(&kernel->rows, at);
	row->key = key;
	if (kernel->signatures > TRACE_SIGNATURES_PER_KERNEL ||
	    kernel->rows.count > MOST_ROWS_PER_KERNEL)
		mark_varied(set, kernel);
	else if (set->further_rows > MOST_FURTHER_ROWS)
		thin_out(set);
	return &kernel->rows.items[kernel->varied ? 0 : at];
}

struct identity {
	uint64_t binary;
	uint64_t tiling_key;
	bool has_binary;
	bool has_tiling_key;
	char symbol[TRACE_LONGEST_NAME];
};

struct kernel *kernel_find(struct kernel_set *set, struct obstack *pool,
			   const struct trace_kernel *definition, const struct trace_binary *binary)
{
	const char *symbol = definition ? definition->name : "";
	struct index_entry *entry;
	struct kernel *kernel;
	struct identity key;

	key.has_binary = binary;
	key.binary = binary ? binary->hash : 0;
	key.has_tiling_key = definition && definition->has_tiling_key;
	key.tiling_key = key.has_tiling_key ? definition->tiling_key : 0;
	entry = index_find(&set->index, pool, &key,
			   (size_t)(stpcpy(key.symbol, symbol) + 1 - (char *)&key));
	if (entry->value)
		return entry->value;

	kernel = entry->value = *VECTOR_ADD(&set->list) = pool_allocate(pool, sizeof(*kernel));
	kernel->has_binary = key.has_binary;
	kernel->binary = key.binary;
	kernel->has_tiling_key = key.has_tiling_key;
	kernel->tiling_key = key.tiling_key;
	kernel->name = kernel->short_name = "(unknown)";
	if (*symbol) {
		kernel->symbol = entry->key + offsetof(struct identity, symbol);
		kernel->name = demangle(pool, kernel->symbol, true);
		kernel->short_name = demangle(pool, kernel->symbol, false);
	}
	return kernel;
}

void kernel_keep_arguments(struct kernel_set *set, struct obstack *pool, struct kernel *kernel,
			   const struct trace_signature *arguments)
{
	uint64_t key = ROW_KEY(arguments->signature, 0);
	uint32_t words = MIN_OF(arguments->word_count, (uint32_t)TRACE_SHOWN_ARGUMENT_WORDS);
	size_t bytes = sizeof(*arguments) + words * sizeof(arguments->words[0]), at;
	struct trace_signature *copy = NULL;

	if (!kernel->rows.count || kernel->varied || set->argument_bytes > MOST_ARGUMENT_BYTES)
		return;
	at = (size_t)(kernel_row_near(kernel, key) - kernel->rows.items);
	for (; has_signature(kernel, at, key); at++) {
		if (kernel->rows.items[at].arguments)
			continue;
		if (!copy) {
			copy = pool_copy(pool, arguments, bytes);
			copy->word_count = words;
			set->argument_bytes += bytes;
		}
		kernel->rows.items[at].arguments = copy;
	}
}

/* Repeats count within a process only: a step counter takes the same values in every run. */
static bool hardly_repeats(const struct kernel *kernel)
{
	uint64_t launches = 0;

	foreach(row, &kernel->rows)
		launches += row->launches;
	return launches - kernel->first_uses < launches / 10;
}

void kernel_set_finish(struct kernel_set *set)
{
	foreach(kernel, &set->list)
		if (!(*kernel)->varied && (*kernel)->signatures > FEW_SIGNATURES &&
		    hardly_repeats(*kernel))
			mark_varied(set, *kernel);
	index_release(&set->index);
}

void kernel_set_release(struct kernel_set *set)
{
	foreach(kernel, &set->list) {
		foreach(row, &(*kernel)->rows)
			release_row(row);
		free((*kernel)->rows.items);
	}
	free(set->list.items);
	index_release(&set->index);
}
