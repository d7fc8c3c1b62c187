/* Fills a profile from a run's trace files. */
#include "import/profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/pattern.h"

const char *const grouping_names[] = { "kernel", "api", "stream", "site", NULL };

#define CONDITION(fact, field, must_agree)                           \
	{                                                            \
		fact, offsetof(struct conditions, field), must_agree \
	}

static const struct {
	const char *fact;
	size_t offset;
	bool must_agree;
} condition_facts[] = {
	CONDITION(TRACE_FACT_MODE, mode, true),
	CONDITION(TRACE_FACT_SOC, soc, true),
	CONDITION(TRACE_FACT_CANN_VERSION, cann_version, true),
	CONDITION(TRACE_FACT_SIMULATED, simulated, true),
	CONDITION(TRACE_FACT_CACHE, cache, true),
	CONDITION(TRACE_FACT_CLEAR_METHOD, clear_method, true),
	CONDITION(TRACE_FACT_CLEAR_BYTES, clear_bytes, false),
	CONDITION(TRACE_FACT_CLEAR_OBJECT, clear_object, false),
	CONDITION(TRACE_FACT_FLOOR_METHOD, floor_method, false),
	CONDITION(TRACE_FACT_FLOOR_OBJECT, floor_object, false),
};

/*
 * What a file's kernel id stands for. Launches that repeat the one before are only summed here, and
 * reach their row later: with many kernels that saves two cache misses of three.
 */
struct known_kernel {
	struct kernel *kernel; /* NULL when it is ours, or the globs leave it out */
	uint64_t last_key;
	double repeats_us;
	uint32_t repeats;
	uint8_t role;
	bool resolved;
	bool launched;
};

struct loader {
	struct profile *profile;
	struct symbols symbols;
	struct index texts;
	struct index groups;
	bool disagreed[ARRAY_SIZE(condition_facts)];

	/* For the file being read. */
	struct process *process;
	struct trace_reader reader;
	struct overlaps overlaps;
	VECTOR(struct known_kernel) kernels;
	struct map groups_by_id;
};

bool condition_is(const char *condition, const char *value)
{
	return condition && !strcmp(condition, value);
}

static void merge_conditions(struct loader *loader)
{
	struct profile *profile = loader->profile;

	for (size_t at = 0; at < ARRAY_SIZE(condition_facts); at++) {
		const char *fact = condition_facts[at].fact;
		const char *value = trace_fact(&loader->reader, fact);
		const char **known =
			(const char **)((char *)&profile->conditions + condition_facts[at].offset);

		if (!*known) {
			*known = pool_text(&profile->run.pool, value);
		} else if (value && strcmp(*known, value) != 0 && condition_facts[at].must_agree &&
			   !loader->disagreed[at]) {
			run_warn(&profile->run, "The processes differ in %s: %s and %s.", fact,
				 *known, value);
			loader->disagreed[at] = true;
		}
	}
	/* One simulated process is enough for the run not to pass as hardware. */
	if (condition_is(trace_fact(&loader->reader, TRACE_FACT_SIMULATED), "1"))
		profile->conditions.simulated = "1";
}

static bool is_wanted(const char *globs, const struct kernel *kernel)
{
	return !globs || pattern_matches(globs, kernel->symbol ?: kernel->name) ||
	       pattern_matches(globs, kernel->name) || pattern_matches(globs, kernel->short_name);
}

static struct known_kernel *resolve_kernel(struct loader *loader, uint32_t id)
{
	const struct trace_kernel *definition = trace_kernel(&loader->reader, id);
	struct profile *profile = loader->profile;
	struct known_kernel *known;

	if (!definition)
		id = 0;
	while (loader->kernels.count <= id)
		*VECTOR_ADD(&loader->kernels) = (struct known_kernel){ 0 };
	known = &loader->kernels.items[id];
	if (known->resolved)
		return known;
	known->resolved = true;
	known->role = definition ? definition->role : TRACE_ROLE_PROGRAM;
	if (known->role == TRACE_ROLE_PROGRAM) {
		known->kernel = kernel_find(
			&profile->kernels, &profile->run.pool, definition,
			trace_binary(&loader->reader, definition ? definition->binary : 0), NULL);
		if (!is_wanted(profile->globs, known->kernel))
			known->kernel = NULL;
	}
	return known;
}

static inline struct known_kernel *known_kernel(struct loader *loader, uint32_t id)
{
	if (likely(id < loader->kernels.count && loader->kernels.items[id].resolved))
		return &loader->kernels.items[id];
	return resolve_kernel(loader, id);
}

static const char *unique_text(struct loader *loader, const char *text)
{
	return index_text(&loader->texts, &loader->profile->run.pool, text);
}

/* Fills in what the call has in common with its group. False when it belongs to none. */
static bool describe_group(struct loader *loader, const struct trace_event *event,
			   const struct kernel *kernel, struct group *group)
{
	const struct profile *profile = loader->profile;
	const char *api = unique_text(loader, trace_api_name(&loader->reader, event->api));
	const struct trace_stream *stream;

	if (profile->globs && !kernel &&
	    !(profile->grouping == BY_API && api && pattern_matches(profile->globs, api)))
		return false;
	if (profile->grouping == BY_STREAM) {
		stream = trace_stream(&loader->reader, trace_event_stream(event));
		group->key.process = loader->process;
		group->key.device = stream ? stream->device : -1;
		group->key.stream = stream ? stream->runtime_id : -1;
		return stream || kernel;
	}
	group->key.api = api;
	if (profile->grouping == BY_SITE) {
		group->frame = symbols_site(&loader->symbols, &loader->reader, event->stack);
		group->key.site = unique_text(loader, group->frame ? group->frame->label : NULL);
		group->key.file = unique_text(loader, group->frame ? group->frame->file : NULL);
		group->key.kernel = unique_text(loader, kernel ? kernel->short_name : NULL);
		return group->frame || kernel;
	}
	return true;
}

static struct group *resolve_group(struct loader *loader, const struct trace_event *event,
				   const struct kernel *kernel)
{
	struct obstack *pool = &loader->profile->run.pool;
	struct group group = { 0 };
	struct index_entry *entry;

	if (!describe_group(loader, event, kernel, &group))
		return NULL;
	entry = index_find(&loader->groups, pool, &group.key, sizeof(group.key));
	if (!entry->value)
		entry->value = *VECTOR_ADD(&loader->profile->groups) =
			pool_copy(pool, &group, sizeof(group));
	return entry->value;
}

/* Calls with the same ids in one file are in the same group, so names are looked at only once. */
static struct group *find_group(struct loader *loader, const struct trace_event *event,
				const struct kernel *kernel)
{
	static struct group nowhere;
	enum grouping grouping = loader->profile->grouping;
	uint64_t place = grouping == BY_SITE	 ? event->stack
			 : grouping == BY_STREAM ? trace_event_stream(event)
						 : 0;
	uint64_t key = place << 32 | (event->api + 1);
	uint64_t subkey = grouping == BY_SITE ? (uintptr_t)kernel : !!kernel;
	struct group *group = (struct group *)map_get(&loader->groups_by_id, key, subkey);

	if (!group) {
		group = resolve_group(loader, event, kernel) ?: &nowhere;
		map_put(&loader->groups_by_id, key, subkey, (uintptr_t)group);
	}
	return group;
}

static void add_to_group(struct group *group, const struct trace_event *event, double host_us,
			 const struct sample *sample)
{
	group->calls++;
	group->launches += trace_is_launch(event);
	group->failed += event->result != 0;
	group->host_us += host_us;
	group->longest_us = MAX_OF(group->longest_us, host_us);
	group->samples += sample->outcome == OUTCOME_MEASURED;
	group->device_us += sample->device_us;
	if (event->type == TRACE_MEMORY_CALL && !event->result)
		group->bytes += event->memory_call->bytes;
}

static void settle_repeats(struct loader *loader, struct known_kernel *known)
{
	struct kernel_row *row;

	if (!known->repeats)
		return;
	row = kernel_row(&loader->profile->kernels, known->kernel, known->last_key);
	row->launches += known->repeats;
	row->host_us += known->repeats_us;
	known->repeats = 0;
	known->repeats_us = 0;
}

/* Returns the row, or NULL for an untimed repeat. */
static inline struct kernel_row *add_to_row(struct loader *loader, struct known_kernel *known,
					    const struct trace_event *event, double host_us)
{
	uint64_t key = ROW_KEY(event->launch->signature, event->launch->blocks);
	struct kernel_row *row;

	if (key == known->last_key && known->launched && event->type == TRACE_LAUNCH &&
	    !event->result && known->repeats < UINT32_MAX) {
		known->repeats++;
		known->repeats_us += host_us;
		return NULL;
	}
	settle_repeats(loader, known);
	known->last_key = key;
	known->launched = true;
	row = kernel_row(&loader->profile->kernels, known->kernel, key);
	row->launches++;
	row->failed += event->result != 0;
	row->host_us += host_us;
	if (unlikely(row->last_process != loader->process)) {
		row->last_process = loader->process;
		known->kernel->first_uses++;
	}
	return row;
}

/* `row` is NULL for a kernel that has none. */
static struct sample add_sample(struct loader *loader, enum trace_kernel_role role,
				struct kernel_row *row, const struct trace_timed_launch *launch)
{
	struct sample sample = sample_judge(&loader->overlaps, &loader->reader, launch);
	uint32_t repetition = loader->process->header.repetition;

	if (role == TRACE_ROLE_PROGRAM)
		sample_counts_add(&loader->profile->counts, &sample);
	else if (role == TRACE_ROLE_FLOOR)
		timing_add(&loader->profile->floor, &sample, repetition);
	if (row && !row->timing)
		row->timing = allocate(1, sizeof(*row->timing));
	if (row)
		timing_add(row->timing, &sample, repetition);
	return sample;
}

static void read_calls(struct loader *loader)
{
	struct profile *profile = loader->profile;
	double us_per_tick = loader->reader.file.ns_per_tick / 1000;
	uint64_t calls = 0, launches = 0;
	struct known_kernel no_kernel = { 0 };
	struct trace_event event;

	while (trace_next_call(&loader->reader, &event)) {
		double host_us = (double)event.ticks * us_per_tick;
		struct known_kernel *known = &no_kernel;
		struct kernel_row *row = NULL;
		struct sample sample = { 0 };

		if (trace_is_launch(&event))
			known = known_kernel(loader, event.launch->kernel);
		if (known->kernel)
			row = add_to_row(loader, known, &event, host_us);
		if (event.type == TRACE_TIMED_LAUNCH)
			sample = add_sample(loader, known->role, row, event.timed_launch);
		if (known->role != TRACE_ROLE_PROGRAM)
			continue;
		calls++;
		launches += trace_is_launch(&event);
		if (profile->grouping != BY_KERNEL)
			add_to_group(find_group(loader, &event, known->kernel), &event, host_us,
				     &sample);
	}
	foreach(known, &loader->kernels)
		settle_repeats(loader, known);
	loader->process->launches = launches;
	profile->calls += calls;
	profile->launches += launches;
}

static bool wants_arguments(const struct loader *loader)
{
	foreach(known, &loader->kernels)
		if (known->kernel && !known->kernel->varied)
			return true;
	return false;
}

static void keep_arguments(const struct trace_signature *signature, void *context)
{
	struct loader *loader = context;
	struct kernel *kernel = signature->kernel < loader->kernels.count
					? loader->kernels.items[signature->kernel].kernel
					: NULL;

	if (kernel)
		kernel_keep_arguments(&loader->profile->kernels, &loader->profile->run.pool, kernel,
				      signature);
}

static void load_process(struct loader *loader, struct process *process)
{
	struct profile *profile = loader->profile;

	if (!process_open(&profile->run, process, &loader->reader))
		return;
	loader->process = process;
	loader->kernels.count = 0;
	overlaps_find(&loader->overlaps, &loader->reader);
	read_calls(loader);
	if (wants_arguments(loader))
		trace_each_signature(&loader->reader, keep_arguments, loader);
	merge_conditions(loader);
	profile->has_stacks |= trace_largest_id(&loader->reader, TRACE_STACK) > 0;
	profile->lost += process->header.lost;
	profile->lost_launches += process->header.lost_launches;
	map_release(&loader->groups_by_id);
	overlaps_release(&loader->overlaps);
	process_close(&profile->run, process, &loader->reader);
}

bool profile_load(struct profile *profile, const char *path, enum grouping grouping,
		  const char *globs)
{
	struct loader loader = { .profile = profile, .symbols.run = &profile->run };

	*profile = (struct profile){ .grouping = grouping, .globs = globs };
	if (!run_open(&profile->run, path))
		return false;
	foreach(process, &profile->run.processes)
		load_process(&loader, process);
	kernel_set_finish(&profile->kernels);
	if (profile->kernels.thinned)
		run_warn(&profile->run,
			 "There were over %d rows, so the kernels with the most are marked as "
			 "varied.",
			 MOST_FURTHER_ROWS);
	free(loader.kernels.items);
	index_release(&loader.groups);
	index_release(&loader.texts);
	symbols_release(&loader.symbols);
	return true;
}

void profile_release(struct profile *profile)
{
	kernel_set_release(&profile->kernels);
	timing_release(&profile->floor);
	free(profile->groups.items);
	free(profile->cards.items);
	run_close(&profile->run);
}
