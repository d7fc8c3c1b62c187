#include "import/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "import/symbols.h"

void sample_counts_add(struct sample_counts *counts, const struct sample *sample)
{
	counts->outcomes[sample->outcome]++;
	counts->clear_wanted += sample->clear_wanted;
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
	if (timing->stored)
		free(timing->stored->runs.items);
	free(timing->stored);
}

struct bench bench_of(const struct trace_bench *record)
{
	return (struct bench){
		.happened = true,
		.stop = MIN_OF(record->stop, STOP_OTHER),
		.snapshot = record->snapshot,
		.warm_ups = record->warm_ups,
		.snapshot_bytes = record->snapshot_bytes,
		.restored_bytes = record->restored_bytes,
	};
}

void bench_merge(struct bench *into, const struct bench *from)
{
	into->happened |= from->happened;
	into->stop = MAX_OF(into->stop, from->stop);
	into->snapshot = MAX_OF(into->snapshot, from->snapshot);
	into->warm_ups += from->warm_ups;
	into->snapshot_bytes = MAX_OF(into->snapshot_bytes, from->snapshot_bytes);
	into->restored_bytes = MAX_OF(into->restored_bytes, from->restored_bytes);
}

void timing_merge(struct timing *into, const struct timing *from)
{
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++)
		into->counts.outcomes[outcome] += from->counts.outcomes[outcome];
	into->counts.clear_wanted += from->counts.clear_wanted;
	into->counts.cleared += from->counts.cleared;
	into->counts.cold += from->counts.cold;
	into->counts.overlapped += from->counts.overlapped;
	into->counts.unheld += from->counts.unheld;
	bench_merge(&into->bench, &from->bench);
	foreach(series, &from->series) {
		struct series *merged = find_series(into, series->repetition);

		foreach(us, &series->us)
			*VECTOR_ADD(&merged->us) = *us;
	}
}

static void merge_timing(struct timing **slot, const struct timing *from)
{
	if (from)
		timing_merge(*slot = *slot ?: allocate(1, sizeof(**slot)), from);
}

static void add_standing(struct kernel_row *row, size_t repetition, struct standing added)
{
	struct standing *standing;

	while (row->standings.count <= repetition)
		*VECTOR_ADD(&row->standings) = (struct standing){ 0 };
	standing = &row->standings.items[repetition];
	standing->launches += added.launches;
	standing->last_ns = MAX_OF(standing->last_ns, added.last_ns);
}

void kernel_set_end_repetition(struct kernel_set *set)
{
	foreach(kernel, &set->list)
		foreach(row, &(*kernel)->rows)
			add_standing(
				row, set->ended_repetitions,
				(struct standing){ row->launches - row->failed, row->last_ns });
	set->ended_repetitions++;
}

static void release_row(struct kernel_row *row)
{
	if (row->timing)
		timing_release(row->timing);
	if (row->warm)
		timing_release(row->warm);
	free(row->timing);
	free(row->warm);
	free(row->standings.items);
}

/* The row has no tensors: launches that are still to come may have any. */
static void mark_varied(struct kernel_set *set, struct kernel *kernel)
{
	struct kernel_row *merged = allocate(1, sizeof(*merged));

	merged->key = ROW_KEY(0, ROW_BLOCKS(kernel->rows.items->key));
	merged->first_ns = UINT64_MAX;
	foreach(row, &kernel->rows) {
		kernel->blocks_varied |= ROW_BLOCKS(row->key) != ROW_BLOCKS(merged->key);
		merged->launches += row->launches;
		merged->executions += row->executions;
		merged->failed += row->failed;
		merged->host_us += row->host_us;
		merged->first_ns = MIN_OF(merged->first_ns, row->first_ns);
		merged->last_ns = MAX_OF(merged->last_ns, row->last_ns);
		merged->returns = MAX_OF(merged->returns, row->returns);
		for (size_t at = 0; at < row->standings.count; at++)
			add_standing(merged, at, row->standings.items[at]);
		merge_timing(&merged->timing, row->timing);
		merge_timing(&merged->warm, row->warm);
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
	row->first_ns = UINT64_MAX;
	if (kernel->signatures > TRACE_SIGNATURES_PER_KERNEL ||
	    kernel->rows.count > MOST_ROWS_PER_KERNEL)
		mark_varied(set, kernel);
	else if (set->further_rows > MOST_FURTHER_ROWS)
		thin_out(set);
	return &kernel->rows.items[kernel->varied ? 0 : at];
}

/* The index holds three kinds of key, which the first byte tells apart. */
struct identity {
	enum __attribute__((packed)) {
		OF_KERNEL,
		OF_NAMESAKES,
		OF_CASE,
	} kind;
	bool has_binary;
	bool has_tiling_key;
	uint8_t zeros[5];
	const char *case_name;
	uint64_t binary;
	uint64_t tiling_key;
	char text[TRACE_LONGEST_NAME];
};

static struct index_entry *find_identity(struct kernel_set *set, struct obstack *pool,
					 struct identity *key, const char *text)
{
	size_t length = strnlen(text, sizeof(key->text) - 1);

	*(char *)mempcpy(key->text, text, length) = '\0';
	return index_find(&set->index, pool, key, offsetof(struct identity, text) + length + 1);
}

static const char *identity_text(const struct index_entry *entry)
{
	return entry->key + offsetof(struct identity, text);
}

static void name_kernel(struct obstack *pool, struct kernel *kernel, const char *symbol)
{
	struct operator_name name = operator_name_parse(pool, symbol);

	kernel->name = kernel->short_name = "(unknown)";
	if (*symbol) {
		kernel->symbol = symbol;
		kernel->name = demangle(pool, symbol, true);
		kernel->short_name = demangle(pool, symbol, false);
	}
	kernel->op = name.op ?: kernel->short_name;
	if (name.op)
		kernel->prebuilt = pool_copy(pool, &name, sizeof(name));
}

static bool is_identified_by(const struct kernel *kernel, const struct identity *key)
{
	return kernel->has_binary == key->has_binary && kernel->binary == key->binary &&
	       kernel->has_tiling_key == key->has_tiling_key &&
	       kernel->tiling_key == key->tiling_key;
}

static void join_namesakes(struct kernel_set *set, struct kernel *kernel,
			   struct namesakes *namesakes)
{
	kernel->namesakes = namesakes;
	if (!namesakes->first)
		namesakes->first = kernel;
	else if (kernel->symbol && namesakes->first->binary != kernel->binary)
		namesakes->rivals = set->has_rivals = true;
}

/* Most names have one kernel, which is found through them and needs no entry of its own. */
struct kernel *kernel_find(struct kernel_set *set, struct obstack *pool,
			   const struct trace_kernel *definition, const struct trace_binary *binary,
			   const char *case_name)
{
	const char *symbol = definition ? definition->name : "";
	struct namesakes *namesakes;
	struct index_entry *entry;
	struct kernel *kernel;
	struct identity key;

	memset(&key, 0, offsetof(struct identity, text));
	key.kind = OF_CASE;
	if (case_name)
		key.case_name = identity_text(find_identity(set, pool, &key, case_name));
	key.kind = OF_NAMESAKES;
	entry = find_identity(set, pool, &key, symbol);
	namesakes = entry->value = entry->value ?: pool_allocate(pool, sizeof(*namesakes));
	key.kind = OF_KERNEL;
	key.has_binary = binary;
	key.binary = binary ? binary->hash : 0;
	key.has_tiling_key = definition && definition->has_tiling_key;
	key.tiling_key = key.has_tiling_key ? definition->tiling_key : 0;
	if (namesakes->first && is_identified_by(namesakes->first, &key))
		return namesakes->first;
	if (namesakes->first && (entry = find_identity(set, pool, &key, symbol))->value)
		return entry->value;

	kernel = *VECTOR_ADD(&set->list) = pool_allocate(pool, sizeof(*kernel));
	if (namesakes->first)
		entry->value = kernel;
	kernel->has_binary = key.has_binary;
	kernel->binary = key.binary;
	kernel->has_tiling_key = key.has_tiling_key;
	kernel->tiling_key = key.tiling_key;
	kernel->case_name = key.case_name;
	name_kernel(pool, kernel, identity_text(entry));
	join_namesakes(set, kernel, namesakes);
	return kernel;
}

bool kernel_matches(const char *globs, const struct kernel *kernel)
{
	return !globs || pattern_matches(globs, kernel->symbol ?: kernel->name) ||
	       pattern_matches(globs, kernel->name) || pattern_matches(globs, kernel->short_name) ||
	       pattern_matches(globs, kernel->op);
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

void kernel_keep_tensors(struct kernel_set *set, struct obstack *pool, struct kernel *kernel,
			 const struct trace_shapes *shapes)
{
	uint64_t key = ROW_KEY(shapes->signature, 0);

	if (!kernel->rows.count || kernel->varied || !shapes->signature)
		return;
	for (size_t at = (size_t)(kernel_row_near(kernel, key) - kernel->rows.items);
	     has_signature(kernel, at, key); at++)
		if (!kernel->rows.items[at].tensors.shapes)
			kernel->rows.items[at].tensors =
				tensors_spell(&set->tensor_texts, pool, shapes);
}

/* Repeats count within a process only: a step counter takes the same values in every run. */
static bool hardly_repeats(const struct kernel *kernel)
{
	uint64_t launches = 0;

	foreach(row, &kernel->rows)
		launches += row->launches;
	return launches - kernel->first_uses < launches / 10;
}

/* Not knowing them counts as one more. */
static uint32_t count_different_tensors(const struct kernel *kernel)
{
	uint32_t count = 0;

	foreach(row, &kernel->rows) {
		const struct kernel_row *first = kernel->rows.items;

		while (memcmp(&first->tensors, &row->tensors, sizeof(row->tensors)) != 0)
			first++;
		count += first == row;
	}
	return count;
}

/* A signature that has shapes of its own is no seed and no step, however seldom it comes. */
static void merge_if_varied(struct kernel_set *set, struct kernel *kernel)
{
	struct tensors tensors;
	uint32_t different;

	if (kernel->varied || kernel->signatures <= FEW_SIGNATURES || !hardly_repeats(kernel))
		return;
	different = count_different_tensors(kernel);
	if (kernel->signatures < FEW_SIGNATURES + different)
		return;
	tensors = kernel->rows.items->tensors;
	mark_varied(set, kernel);
	if (different == 1)
		kernel->rows.items->tensors = tensors;
}

void kernel_set_finish(struct kernel_set *set)
{
	foreach(kernel, &set->list)
		merge_if_varied(set, *kernel);
	index_release(&set->index);
	index_release(&set->tensor_texts);
}

void kernel_set_release(struct kernel_set *set)
{
	foreach(kernel, &set->list) {
		foreach(row, &(*kernel)->rows)
			release_row(row);
		free((*kernel)->rows.items);
	}
	free(set->list.items);
	index_release(&set->tensor_texts);
	index_release(&set->index);
}
