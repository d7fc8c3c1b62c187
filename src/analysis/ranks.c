#include "analysis/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/meetings.h"
#include "analysis/statistics.h"

/* What it takes for a rank to stand out, and for a kernel to be blamed. */
#define TIMES_LATER 2.0
#define SHARE_OF_TIME 0.01
#define TIMES_BUSIER 1.05
#define SHARE_OF_DELAY 0.25

struct finder {
	struct ranks *ranks;
	const struct run *run;
	struct obstack *pool;
	struct meetings meetings;
	struct index names;
	struct index places; /* of ranks in the list */
	struct map work;     /* by name and rank: an index, plus 1 */
};

/*
 * Workers that each see only their own card all have device 0, and go by their order of starting.
 */
static size_t rank_index(struct finder *finder, const struct process *process, int32_t device)
{
	const struct trace_header *header = &process->header;
	struct obstack *pool = finder->pool;
	uint64_t *index =
		header->rank >= 0
			? index_count(&finder->places, pool, pool_format(pool, "%d", header->rank))
			: index_nth(&finder->places, pool,
				    pool_format(pool, "%s/%d", header->host, device),
				    header->repetition);

	if (!*index) {
		*VECTOR_ADD(&finder->ranks->list) =
			(struct rank){ MAX_OF(header->rank, -1), device, .host = header->host };
		*index = finder->ranks->list.count;
	}
	return *index - 1;
}

static struct rank_work *work_of(struct finder *finder, size_t index, const char *name)
{
	struct rank *rank = &finder->ranks->list.items[index];
	size_t place;

	name = index_text(&finder->names, finder->pool, name);
	place = map_get(&finder->work, (uintptr_t)name, index);
	if (!place) {
		*VECTOR_ADD(&rank->work) = (struct rank_work){ .name = name };
		map_put(&finder->work, (uintptr_t)name, index, place = rank->work.count);
	}
	return &rank->work.items[place - 1];
}

static bool is_work(struct walk *walk, const struct trace_event *event)
{
	const struct trace_sample *sample = walk_sample_of(event);

	return (trace_is_launch(event) || trace_is_graph_replay(event)) && !event->result &&
	       !(sample && outcome_is_deferred(sample->outcome)) && !walk_is_ours(walk, event);
}

/* A process joins a rank with its first work: helpers that queue nothing are no ranks. */
static size_t read_moments(struct finder *finder, const struct process *process, struct walk *walk)
{
	size_t index = SIZE_MAX;
	struct moment moment;

	while (walk_next(walk, &moment)) {
		bool works = is_work(walk, &moment.event);
		struct rank_work *work;

		if (index == SIZE_MAX && moment.stream &&
		    (works || moment.event.type == TRACE_COLLECTIVE))
			index = rank_index(finder, process, moment.stream->device);
		meetings_add(&finder->meetings, walk, &moment);
		if (!works || index == SIZE_MAX)
			continue;
		work = work_of(finder, index, walk_work_name(walk, &moment.event));
		work->count++;
		work->samples += moment.sample != NULL;
		work->us += interval_us(moment.counted);
	}
	return index == SIZE_MAX && process->header.rank >= 0 ? rank_index(finder, process, -1)
							      : index;
}

static void read_process(struct finder *finder, const struct process *process)
{
	struct trace_reader reader;
	struct walk walk;
	size_t index;

	if (!process_reopen(finder->run, process, &reader))
		return;
	walk_open(&walk, &reader);
	meetings_begin_process(&finder->meetings, process);
	index = read_moments(finder, process, &walk);
	meetings_end_process(&finder->meetings, index);
	walk_close(&walk);
	trace_reader_close(&reader);
	if (index != SIZE_MAX) {
		struct rank *rank = &finder->ranks->list.items[index];

		rank->processes++;
		rank->launches += process->launches;
		rank->synchronize_us += process->waits[WAIT_SYNCHRONIZE].total_us;
	}
}

static double total_us(const struct rank_work *work)
{
	return work->samples ? work->us * (double)work->count / (double)work->samples : NAN;
}

static void add_up(struct rank *rank)
{
	rank->device_us = NAN;
	foreach(work, &rank->work)
		if (work->samples)
			rank->device_us = fmax(rank->device_us, 0) + total_us(work);
}

static double delay_us(const struct ranks *ranks, const struct rank *rank)
{
	return ranks->has_collectives ? rank->late_us : fmax(rank->device_us, 0);
}

/* Returns by how much it delays the others. */
static double find_straggler(struct ranks *ranks, double span_us)
{
	const struct rank *worst = ranks->list.items;
	float *others = allocate(ranks->list.count, sizeof(*others));
	size_t count = 0;
	double usual_us, worst_us;

	foreach(rank, &ranks->list)
		worst = delay_us(ranks, rank) > delay_us(ranks, worst) ? rank : worst;
	foreach(rank, &ranks->list)
		if (rank != worst && (ranks->has_collectives ? rank->shared : rank->device_us > 0))
			others[count++] = (float)delay_us(ranks, rank);
	usual_us = count ? quantile(others, count, 0.5) : INFINITY;
	worst_us = delay_us(ranks, worst);
	if (ranks->has_collectives
		    ? worst_us > TIMES_LATER * usual_us && worst_us > SHARE_OF_TIME * span_us
		    : worst_us > TIMES_BUSIER * usual_us)
		ranks->straggler = worst;
	free(others);
	return worst_us - usual_us;
}

/* Leaves out the ranks that ran it, but have no time for it. */
static double usual_total_us(const struct finder *finder, const char *name, float *totals)
{
	const struct ranks *ranks = finder->ranks;
	size_t count = 0;

	foreach(rank, &ranks->list) {
		size_t place =
			map_get(&finder->work, (uintptr_t)name, (size_t)(rank - ranks->list.items));
		double us = place ? total_us(&rank->work.items[place - 1]) : 0;

		if (rank != ranks->straggler && rank->device_us > 0 && !isnan(us))
			totals[count++] = (float)us;
	}
	return count ? quantile(totals, count, 0.5) : NAN;
}

static void find_culprit(struct finder *finder, double delay)
{
	struct ranks *ranks = finder->ranks;
	float *totals = allocate(ranks->list.count, sizeof(*totals));
	double most_us = 0, all_us = 0;

	foreach(work, &ranks->straggler->work) {
		double usual_us = usual_total_us(finder, work->name, totals);
		double excess_us = total_us(work) - usual_us;

		all_us += isnan(excess_us) ? 0 : excess_us;
		if (excess_us > most_us) {
			most_us = excess_us;
			ranks->culprit = work->name;
			ranks->culprit_us = total_us(work);
			ranks->usual_us = usual_us;
		}
	}
	if (all_us < SHARE_OF_DELAY * delay)
		ranks->culprit = NULL;
	free(totals);
}

static int compare_ranks(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF((uint32_t)a->number, (uint32_t)b->number),
			   strverscmp(a->host, b->host), ORDER_OF(a->device, b->device),
			   ORDER_OF(a->host, b->host)); /* which lie in the order of starting */
}

static void put_in_order(struct ranks *ranks)
{
	const char *stragglers_host = ranks->straggler ? ranks->straggler->host : NULL;

	VECTOR_SORT(&ranks->list, compare_ranks);
	ranks->by_place = ranks->list.items->number < 0;
	foreach(rank, &ranks->list) {
		if (ranks->by_place)
			rank->number = (int32_t)(rank - ranks->list.items);
		if (rank->host == stragglers_host)
			ranks->straggler = rank;
	}
}

void ranks_find(struct ranks *ranks, const struct profile *profile, struct obstack *pool)
{
	struct finder finder = { .ranks = ranks, .run = &profile->run, .pool = pool };
	double span_us;

	for (size_t at = 0; !profile->stored_runs && at < profile->run.processes.count; at++)
		read_process(&finder, &profile->run.processes.items[at]);
	span_us = meetings_settle(&finder.meetings, ranks);
	foreach(rank, &ranks->list)
		add_up(rank);
	if (ranks->list.count) {
		double delay = find_straggler(ranks, span_us);

		if (ranks->straggler)
			find_culprit(&finder, delay);
		put_in_order(ranks);
	}
	index_release(&finder.names);
	index_release(&finder.places);
	map_release(&finder.work);
}

void ranks_release(struct ranks *ranks)
{
	foreach(rank, &ranks->list)
		free(rank->work.items);
	free(ranks->list.items);
}
