#include "import/finding.h"

#include <stdlib.h>
#include <string.h>

#include "trace/finding.h"
#include "trace/suppressions.h"

enum {
	MOST_FRAMES = 4 * TRACE_DEEPEST_STACK /* inlined ones included */
};

/* For the file being read. */
struct source {
	struct findings *findings;
	const struct process *process;
	struct trace_reader *reader;
	struct obstack *pool;
	uint64_t *counts; /* by id */
	uint32_t largest_id;
};

const char *const stack_keys[STACK_ROLES] = {
	[STACK_CULPRIT] = "stack",
	[STACK_EARLIER] = "earlier_stack",
	[STACK_MADE] = "allocation_stack",
	[STACK_FREED] = "free_stack",
};

const char *finding_kind(const struct trace_finding *record)
{
	return record->kind < FINDING_KINDS ? finding_keys[record->kind] : "other";
}

static void count_occurrence(const struct trace_occurrence *occurrence, void *context)
{
	struct source *source = context;

	if (occurrence->finding <= source->largest_id)
		source->counts[occurrence->finding] += occurrence->times;
}

static void split_text(struct finding *finding, struct obstack *pool, const char *whole)
{
	char *text = pool_text(pool, whole);

	finding->message = strsep(&text, "\n");
	for (; text && *text; finding->details.count++)
		obstack_ptr_grow(pool, strsep(&text, "\n"));
	finding->details.items = obstack_finish(pool);
}

static const char *file_name(const char *path)
{
	return path ? basename(path) : NULL;
}

static void try_rules(struct source *source, struct finding *finding, const char *name)
{
	uint32_t rules = trace_largest_id(source->reader, TRACE_SUPPRESSION);

	for (uint32_t id = 1; name && !finding->suppressed_by && id <= rules; id++) {
		const struct trace_suppression *rule =
			trace_definition(source->reader, TRACE_SUPPRESSION, id);

		if (rule && suppression_covers(rule->text, finding->kind, name))
			finding->suppressed_by = pool_text(source->pool, rule->text);
	}
}

/* What lies beyond main is the same for every program. */
static struct lines name_stack(struct source *source, struct finding *finding, uint32_t id)
{
	const struct trace_stack *stack = trace_stack(source->reader, id);
	size_t depth = stack ? trace_stack_depth(stack) : 0;
	const char *labels[MOST_FRAMES];
	unsigned count = 0;
	bool ended = false;

	for (size_t at = 0; at < depth && !ended; at++)
		for (const struct frame *frame = symbols_frame(&source->findings->symbols,
							       source->reader, stack->frames[at]);
		     frame && !ended; frame = frame->inlined_in) {
			labels[count++] = frame->label;
			try_rules(source, finding, frame->function);
			try_rules(source, finding, file_name(frame->file));
			try_rules(source, finding, file_name(frame->module));
			ended = count == MOST_FRAMES ||
				(frame->function && !strcmp(frame->function, "main"));
		}
	return (struct lines){ pool_copy(source->pool, labels, count * sizeof(labels[0])), count };
}

static const char *find_site(struct source *source, const struct trace_finding *record)
{
	for (size_t role = 0; role < STACK_ROLES; role++) {
		const struct frame *site = symbols_site(&source->findings->symbols, source->reader,
							record->stacks[role]);

		if (site)
			return site->label;
	}
	return NULL;
}

static struct finding *describe(struct source *source, const struct trace_finding *record)
{
	const struct trace_kernel *kernel = trace_kernel(source->reader, record->kernel);
	const struct trace_stream *stream = trace_stream(source->reader, record->stream);
	const char *symbol = kernel ? pool_text(source->pool, kernel->name) : NULL;
	struct finding *finding = pool_allocate(source->pool, sizeof(*finding));

	*finding = (struct finding){
		.record = pool_copy(source->pool, record, sizeof(*record)),
		.kind = finding_kind(record),
		.kernel = symbol ? demangle(source->pool, symbol, true) : NULL,
		.site = find_site(source, record),
		.pid = source->process->header.pid,
		.rank = source->process->header.rank,
		.device = stream ? stream->device : -1,
		.stream = stream ? stream->runtime_id : -1,
		.processes = 1,
		.latest_process = source->process,
	};
	split_text(finding, source->pool, record->text);
	try_rules(source, finding, symbol ?: "");
	for (size_t role = 0; role < STACK_ROLES; role++)
		finding->stacks[role] = name_stack(source, finding, record->stacks[role]);
	return finding;
}

static struct suppression *rule_named(struct findings *findings, struct obstack *pool,
				      const char *text)
{
	struct index_entry *entry =
		index_find(&findings->rules_by_text, pool, text, strlen(text) + 1);

	if (!entry->value) {
		entry->value = pool_copy(pool, &(struct suppression){ .rule = entry->key },
					 sizeof(struct suppression));
		*VECTOR_ADD(&findings->rules) = entry->value;
	}
	return entry->value;
}

/* Ranks and repetitions tend to find the same things. Details tell one case from another. */
static struct index_entry *find_alike(struct source *source, const struct finding *finding,
				      const struct trace_finding *record)
{
	struct index_entry *entry;
	char *key;
	size_t size;
	FILE *out = allocated(open_memstream(&key, &size));

	fprintf(out, "%u %u %u %s\n%s", record->kind, record->severity, record->argument,
		finding->kernel ?: "", record->text);
	for (size_t role = 0; role < STACK_ROLES; role++)
		for (unsigned at = 0; at < finding->stacks[role].count; at++)
			fprintf(out, "\n%zu %s", role, finding->stacks[role].items[at]);
	fclose(out);
	entry = index_find(&source->findings->alike, source->pool, allocated(key), size);
	free(key);
	return entry;
}

void findings_add(struct findings *findings, struct finding *finding)
{
	if (finding->suppressed_by) {
		*VECTOR_ADD(&findings->suppressed) = finding;
		return;
	}
	*VECTOR_ADD(&findings->shown) = finding;
	findings->errors += finding_is_error(finding);
}

static void take(struct source *source, const struct trace_finding *record)
{
	struct finding *finding = describe(source, record);
	struct index_entry *entry = find_alike(source, finding, record);
	struct finding *first = entry->value;

	finding->count = source->counts[record->id];
	if (finding->suppressed_by)
		rule_named(source->findings, source->pool, finding->suppressed_by)->findings++;
	if (!first) {
		findings_add(source->findings, entry->value = finding);
		return;
	}
	first->count += finding->count;
	first->processes += first->latest_process != source->process;
	first->latest_process = source->process;
}

const struct finding *finding_by_id(struct findings *findings, struct run *run,
				    const struct process *process, struct trace_reader *reader,
				    uint32_t id)
{
	const struct trace_finding *record = trace_definition(reader, TRACE_FINDING, id);

	findings->symbols.run = run;
	return record ? describe(&(struct source){ findings, process, reader, .pool = &run->pool },
				 record)
		      : NULL;
}

void findings_conclude(struct findings *findings, struct run *run, const struct process *process,
		       struct trace_reader *reader, const struct trace_finding *record)
{
	findings->symbols.run = run;
	take(&(struct source){ findings, process, reader, &run->pool, &(uint64_t){ 1 }, 0 },
	     record);
}

void findings_read(struct findings *findings, struct run *run, const struct process *process,
		   struct trace_reader *reader)
{
	struct source source = { findings,   process, reader,
				 &run->pool, NULL,    trace_largest_id(reader, TRACE_FINDING) };

	for (uint32_t id = 1; id <= trace_largest_id(reader, TRACE_SUPPRESSION); id++) {
		const struct trace_suppression *rule =
			trace_definition(reader, TRACE_SUPPRESSION, id);

		if (rule)
			rule_named(findings, &run->pool, rule->text);
	}
	if (!source.largest_id)
		return;
	findings->symbols.run = run;
	source.counts = allocate(source.largest_id + 1, sizeof(*source.counts));
	trace_each_occurrence(reader, count_occurrence, &source);
	for (uint32_t id = 1; id <= source.largest_id; id++) {
		const struct trace_finding *record =
			source.counts[id] ? trace_definition(reader, TRACE_FINDING, id) : NULL;

		if (record)
			take(&source, record);
	}
	free(source.counts);
}

void findings_release(struct findings *findings)
{
	free(findings->shown.items);
	free(findings->suppressed.items);
	free(findings->rules.items);
	index_release(&findings->alike);
	index_release(&findings->rules_by_text);
	symbols_release(&findings->symbols);
}
