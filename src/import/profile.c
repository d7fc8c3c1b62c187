/* Fills a profile from a run's trace files. */
#include "import/profile.h"

#include <math.h>
#include <stdlib.h>

#include "base/map.h"
#include "import/choice.h"
#include "import/conditions.h"
#include "import/group.h"
#include "import/inquest.h"

const char *const grouping_names[] = { "kernel", "op",	 "case", "api", "stream",
				       "range",	 "site", "rank", NULL };

/*
 * What a file's kernel id stands for. Launches that repeat the one before are only summed here, and
 * reach their row later: with many kernels that saves two cache misses of three.
 */
struct known_kernel {
	struct kernel *kernel; /* NULL when it is ours, or the globs leave it out */
	uint64_t last_key;
	uint64_t last_start;
	double repeats_us;
	uint32_t repeats;
	uint32_t case_name; /* in which the id stands for that kernel */
	uint32_t earlier;   /* what it stood for in other cases: an index, plus 1 */
	uint8_t role;
	bool resolved;
	bool launched;
};

struct earlier_kernel {
	struct kernel *kernel;
	uint32_t next;
};

struct loader {
	struct profile *profile;
	struct grouper grouper;
	uint32_t disagreed;

	/* For the file being read. */
	struct process *process;
	struct trace_reader reader;
	struct overlaps overlaps;
	struct graph_reader graphs;
	VECTOR(struct known_kernel) kernels;
	VECTOR(struct earlier_kernel) earlier;
	struct map is_earlier; /* by kernel and id */
	int64_t ns_per_2_32_ticks;
	bool all_want_clear;
	bool has_halves;
};

/* On a clock that all processes share. */
static inline uint64_t unix_ns(const struct loader *loader, uint64_t ticks)
{
	const struct trace_header *header = &loader->reader.file.header;
	__int128 elapsed = (int64_t)(ticks - header->started.ticks);

	return header->started_unix_ns + (uint64_t)(elapsed * loader->ns_per_2_32_ticks >> 32);
}

static inline void settle_repeats(struct loader *loader, struct known_kernel *known)
{
	struct kernel_row *row;

	if (!known->repeats)
		return;
	row = kernel_row(&loader->profile->kernels, known->kernel, known->last_key);
	row->launches += known->repeats;
	row->host_us += known->repeats_us;
	row->last_ns = MAX_OF(row->last_ns, unix_ns(loader, known->last_start));
	known->repeats = 0;
	known->repeats_us = 0;
	known->last_start = 0;
}

static void leave_case(struct loader *loader, struct known_kernel *known, uint32_t id)
{
	settle_repeats(loader, known);
	known->launched = false;
	if (!known->kernel || map_get(&loader->is_earlier, (uintptr_t)known->kernel, id))
		return;
	map_put(&loader->is_earlier, (uintptr_t)known->kernel, id, true);
	*VECTOR_ADD(&loader->earlier) = (struct earlier_kernel){ known->kernel, known->earlier };
	known->earlier = (uint32_t)loader->earlier.count;
}

static struct known_kernel *resolve_kernel(struct loader *loader, uint32_t id)
{
	struct trace_reader *reader = &loader->reader;
	const struct trace_kernel *definition = trace_kernel(reader, id);
	struct profile *profile = loader->profile;
	struct known_kernel *known;

	if (!definition)
		id = 0;
	while (loader->kernels.count <= id)
		*VECTOR_ADD(&loader->kernels) = (struct known_kernel){ 0 };
	known = &loader->kernels.items[id];
	if (known->resolved && known->case_name == reader->case_name)
		return known;
	leave_case(loader, known, id);
	known->resolved = true;
	known->case_name = reader->case_name;
	known->role = definition ? definition->role : TRACE_ROLE_PROGRAM;
	if (known->role == TRACE_ROLE_PROGRAM) {
		known->kernel =
			kernel_find(&profile->kernels, &profile->run.pool, definition,
				    trace_binary(reader, definition ? definition->binary : 0),
				    trace_label(reader, reader->case_name));
		if (!kernel_matches(profile->globs, known->kernel))
			known->kernel = NULL;
	}
	return known;
}

static inline struct known_kernel *known_kernel(struct loader *loader, uint32_t id)
{
	if (likely(id < loader->kernels.count && loader->kernels.items[id].resolved &&
		   loader->kernels.items[id].case_name == loader->reader.case_name))
		return &loader->kernels.items[id];
	return resolve_kernel(loader, id);
}

/* What it takes to tell an autotuner's choice. */
static inline void note_turn(struct loader *loader, struct kernel *kernel, struct kernel_row *row,
			     uint64_t start)
{
	uint64_t ns = unix_ns(loader, start);

	row->last_ns = MAX_OF(row->last_ns, ns);
	if (unlikely(row->last_process != loader->process)) {
		row->last_process = loader->process;
		row->first_ns = MIN_OF(row->first_ns, ns);
		row->returns = 0;
		kernel->first_uses++;
	} else if (loader->profile->kernels.has_rivals && kernel->namesakes->latest) {
		row->returns += kernel->namesakes->latest != kernel && row->returns < UINT32_MAX;
	}
	if (loader->profile->kernels.has_rivals)
		kernel->namesakes->latest = kernel;
}

/* Returns the row, or NULL for an untimed repeat. Among rivals, every launch's turn counts. */
static inline struct kernel_row *add_to_row(struct loader *loader, struct known_kernel *known,
					    const struct trace_event *event, double host_us)
{
	uint64_t key = ROW_KEY(event->launch->signature, event->launch->blocks);
	struct kernel_set *kernels = &loader->profile->kernels;
	struct kernel_row *row;

	if (likely(key == known->last_key && known->launched && event->type == TRACE_LAUNCH &&
		   !event->result && known->repeats < UINT32_MAX) &&
	    (likely(!kernels->has_rivals) || known->kernel->namesakes->latest == known->kernel)) {
		known->repeats++;
		known->repeats_us += host_us;
		known->last_start = MAX_OF(known->last_start, event->call->start);
		return NULL;
	}
	settle_repeats(loader, known);
	known->last_key = key;
	known->launched = true;
	row = kernel_row(kernels, known->kernel, key);
	row->launches++;
	row->failed += event->result != 0;
	row->host_us += host_us;
	note_turn(loader, known->kernel, row, event->call->start);
	return row;
}

static struct timing *timing_of(struct kernel_row *row, bool warm_half)
{
	struct timing **timing = warm_half ? &row->warm : &row->timing;

	if (!*timing)
		*timing = allocate(1, sizeof(**timing));
	return *timing;
}

/* `row` is NULL for a kernel that has none. */
static struct sample add_sample(struct loader *loader, enum trace_kernel_role role,
				struct kernel_row *row, const struct trace_event *event)
{
	struct sample sample =
		sample_judge(&loader->overlaps, &loader->reader, event->timed_launch);
	uint32_t repetition = loader->process->header.repetition;
	bool replay = event->type == TRACE_REPLAY;

	if (sample.outcome == OUTCOME_MEASURED)
		sample.clear_wanted |= loader->all_want_clear && !sample.cooperating;
	else if (replay)
		return sample; /* the other outcomes count launches */
	if (role == TRACE_ROLE_PROGRAM)
		sample_counts_add(&loader->profile->counts, &sample);
	else if (role == TRACE_ROLE_FLOOR)
		timing_add(&loader->profile->floor, &sample, repetition);
	if (row)
		timing_add(timing_of(row, replay && loader->has_halves && !sample.clear_wanted),
			   &sample, repetition);
	return sample;
}

static struct kernel_row *row_of(struct loader *loader, const struct known_kernel *known,
				 uint64_t key)
{
	return known->kernel ? kernel_row(&loader->profile->kernels, known->kernel, key) : NULL;
}

__attribute__((noinline)) static void add_replay(struct loader *loader,
						 const struct trace_event *event)
{
	const struct trace_launch *launch = event->launch;
	const struct known_kernel *known = known_kernel(loader, launch->kernel);

	add_sample(loader, known->role,
		   row_of(loader, known, ROW_KEY(launch->signature, launch->blocks)), event);
}

__attribute__((noinline)) static void add_bench(struct loader *loader,
						const struct trace_bench *record)
{
	struct kernel_row *row = row_of(loader, known_kernel(loader, record->kernel),
					ROW_KEY(record->signature, record->blocks));
	struct bench bench = bench_of(record);
	/* What could not be replayed has no warm half. */
	bool warm_half = loader->has_halves && !record->clear_wanted && bench.stop < STOP_FAILED;

	if (row)
		bench_merge(&timing_of(row, warm_half)->bench, &bench);
}

__attribute__((noinline)) static void add_to_graphs(struct loader *loader,
						    const struct trace_event *event)
{
	struct sample sample = { 0 };

	if (event->type == TRACE_TIMED_GRAPH_REPLAY)
		sample = sample_judge(&loader->overlaps, &loader->reader, event->timed_launch);
	if (sample.outcome == OUTCOME_MEASURED)
		sample_counts_add(&loader->profile->counts, &sample);
	graph_reader_add(&loader->graphs, event, &sample);
}

static struct kernel *kernel_in_case(void *context, uint32_t id, uint32_t case_name)
{
	struct loader *loader = context;
	uint32_t current = loader->reader.case_name;
	struct kernel *kernel;

	loader->reader.case_name = case_name;
	kernel = known_kernel(loader, id)->kernel;
	loader->reader.case_name = current;
	return kernel;
}

static void read_calls(struct loader *loader)
{
	struct profile *profile = loader->profile;
	double us_per_tick = loader->reader.file.ns_per_tick / 1000;
	bool grouping = !is_sum_of_rows(profile->grouping) && profile->grouping != BY_RANK;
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
		else if (event.type == TRACE_REPLAY)
			add_replay(loader, &event);
		else if (event.type == TRACE_BENCH)
			add_bench(loader, event.bench);
		else if (trace_is_graph_replay(&event) || trace_is_detail(&event))
			add_to_graphs(loader, &event);
		else
			waits_add(loader->process->waits, &event, host_us);
		if (known->kernel)
			row = add_to_row(loader, known, &event, host_us);
		if (event.type == TRACE_TIMED_LAUNCH)
			sample = add_sample(loader, known->role, row, &event);
		if (sample.cooperating && known->kernel)
			graph_reader_add_group_sample(&loader->graphs, known->kernel, &sample);
		if (known->role != TRACE_ROLE_PROGRAM || !trace_is_call(&event))
			continue;
		calls++;
		launches += trace_is_launch(&event);
		if (grouping)
			grouper_add(&loader->grouper, &event, known->kernel, host_us, &sample);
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
	return loader->earlier.count;
}

/* These two go through the kernels that an id has stood for, until one is NULL. */
static struct earlier_kernel latest_with_id(const struct loader *loader, uint32_t id)
{
	if (id >= loader->kernels.count)
		return (struct earlier_kernel){ 0 };
	return (struct earlier_kernel){ loader->kernels.items[id].kernel,
					loader->kernels.items[id].earlier };
}

static struct earlier_kernel the_one_before(const struct loader *loader, struct earlier_kernel at)
{
	return at.next ? loader->earlier.items[at.next - 1] : (struct earlier_kernel){ 0 };
}

static void keep_arguments(const struct trace_signature *signature, void *context)
{
	struct loader *loader = context;
	struct profile *profile = loader->profile;

	for (struct earlier_kernel at = latest_with_id(loader, signature->kernel); at.kernel;
	     at = the_one_before(loader, at))
		kernel_keep_arguments(&profile->kernels, &profile->run.pool, at.kernel, signature);
}

static void keep_tensors(const struct trace_shapes *shapes, void *context)
{
	struct loader *loader = context;
	struct profile *profile = loader->profile;

	for (struct earlier_kernel at = latest_with_id(loader, shapes->kernel); at.kernel;
	     at = the_one_before(loader, at))
		kernel_keep_tensors(&profile->kernels, &profile->run.pool, at.kernel, shapes);
}

static void load_process(struct loader *loader, struct process *process)
{
	struct profile *profile = loader->profile;

	if (!process_open(&profile->run, process, &loader->reader))
		return;
	loader->process = process;
	loader->ns_per_2_32_ticks = (int64_t)fmax(loader->reader.file.ns_per_tick * 0x1p32, 0);
	loader->kernels.count = loader->earlier.count = 0;
	loader->all_want_clear =
		condition_is(trace_fact(&loader->reader, TRACE_FACT_CACHE), "clear");
	loader->has_halves = condition_is(trace_fact(&loader->reader, TRACE_FACT_CACHE), "both");
	grouper_begin_file(&loader->grouper, process, &loader->reader);
	overlaps_find(&loader->overlaps, &loader->reader);
	loader->graphs = (struct graph_reader){ .profile = profile,
						.process = process,
						.reader = &loader->reader,
						.resolve = kernel_in_case,
						.loader = loader };
	graph_reader_open(&loader->graphs);
	read_calls(loader);
	graph_reader_close(&loader->graphs);
	if (wants_arguments(loader)) {
		trace_each_signature(&loader->reader, keep_arguments, loader);
		trace_each_shapes(&loader->reader, keep_tensors, loader);
	}
	coverage_add(&profile->coverage, &loader->reader.file);
	findings_read(&profile->findings, &profile->run, process, &loader->reader);
	messages_read(&profile->messages, &profile->run.pool, &loader->reader);
	merge_conditions(profile, &loader->reader, &loader->disagreed);
	profile->has_stacks |= trace_largest_id(&loader->reader, TRACE_STACK) > 0;
	profile->overwritten_launches += loader->reader.overwritten.launches;
	profile->lost += process->header.lost;
	profile->lost_launches += process->header.lost_launches;
	map_release(&loader->is_earlier);
	overlaps_release(&loader->overlaps);
	process_close(&profile->run, process, &loader->reader);
}

bool profile_load(struct profile *profile, const char *path, enum grouping grouping,
		  const char *globs)
{
	struct loader loader = { .profile = profile };

	*profile = (struct profile){ .grouping = grouping, .globs = globs };
	if (!run_open(&profile->run, path))
		return false;
	grouper_open(&loader.grouper, profile);
	foreach(process, &profile->run.processes) {
		if (process != profile->run.processes.items &&
		    process->header.repetition != process[-1].header.repetition)
			kernel_set_end_repetition(&profile->kernels);
		load_process(&loader, process);
	}
	inquest_hold(&profile->findings, &profile->run);
	kernel_set_finish(&profile->kernels);
	graphs_finish(&profile->graphs);
	mark_choices(&profile->kernels);
	if (profile->kernels.thinned)
		run_warn(&profile->run,
			 "There were over %d rows, so the kernels with the most are marked as "
			 "varied.",
			 MOST_FURTHER_ROWS);
	free(loader.kernels.items);
	free(loader.earlier.items);
	grouper_close(&loader.grouper);
	return true;
}

void profile_release(struct profile *profile)
{
	kernel_set_release(&profile->kernels);
	timing_release(&profile->floor);
	graphs_release(&profile->graphs);
	findings_release(&profile->findings);
	messages_release(&profile->messages);
	activity_release(&profile->stored_activity);
	free(profile->groups.items);
	free(profile->portions.items);
	free(profile->cards.items);
	run_close(&profile->run);
}
