/*
 * A collective is queued like a kernel, and nothing of ours may be put around it. So a rank enters
 * it when the call has been made and the device has finished the timed work from before the call.
 */
#include "analysis/meetings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/statistics.h"

struct arrival {
	size_t meeting;
	uint64_t entered;
	uint64_t done_by; /* when it was first seen to be over; 0 for never */
};

struct attendee {
	const struct process *process;
	size_t rank;
	size_t first; /* of its arrivals */
	size_t end;
};

struct meeting {
	uint64_t first_done;
	uint64_t last_entry;
	double before_last_us; /* the sum over its ranks */
	uint32_t ranks;
};

#define foreach_arrival(arrival, meetings, attendee)                                   \
	for (struct arrival *arrival = (meetings)->arrivals.items + (attendee)->first; \
	     arrival && arrival < (meetings)->arrivals.items + (attendee)->end; arrival++)

static double us_between(uint64_t from, uint64_t to)
{
	return interval_us((struct interval){ from, to });
}

void meetings_begin_process(struct meetings *meetings, const struct process *process)
{
	meetings->known_done = meetings->arrivals.count;
	*VECTOR_ADD(&meetings->processes) =
		(struct attendee){ process, .first = meetings->arrivals.count };
}

static void add_arrival(struct meetings *meetings, struct walk *walk, const struct moment *moment)
{
	const struct trace_membership *in = &moment->event.collective->in;
	const struct trace_communicator *communicator =
		trace_communicator(walk->reader, in->communicator);
	const struct process *process =
		meetings->processes.items[meetings->processes.count - 1].process;
	uint64_t key, work_end;
	size_t number;

	if (!communicator || in->action != TRACE_COLLECT || !in->sequence || !moment->stream)
		return;
	key = hash_term(communicator->key, process->header.repetition) | 1;
	number = map_get(&meetings->numbers, key, in->sequence) ?: ++meetings->count;
	map_put(&meetings->numbers, key, in->sequence, number);
	work_end = map_get(&meetings->work_ends, 1, (uint32_t)moment->stream->device);
	*VECTOR_ADD(&meetings->arrivals) =
		(struct arrival){ number - 1, .entered = MAX_OF(moment->host.start, work_end) };
}

static void note_done(struct meetings *meetings, const struct trace_stream *stream, uint64_t time)
{
	size_t done = map_get(&meetings->follows, stream->id, 0);

	while (meetings->known_done < done)
		meetings->arrivals.items[meetings->known_done++].done_by = time;
}

void meetings_add(struct meetings *meetings, struct walk *walk, const struct moment *moment)
{
	const struct trace_event *event = &moment->event;
	const struct trace_stream *stream = moment->stream;
	uint64_t work_end;

	if (!stream || event->result)
		return;
	if (event->type == TRACE_COLLECTIVE)
		add_arrival(meetings, walk, moment);
	if (event->type == TRACE_COLLECTIVE || walk_is_stream_wait(walk, event))
		map_put(&meetings->follows, stream->id, 0, meetings->arrivals.count);
	if (is_synchronize(event))
		note_done(meetings, stream, moment->host.end);
	if (!moment->sample)
		return;
	note_done(meetings, stream, moment->opened);
	work_end = map_get(&meetings->work_ends, 1, (uint32_t)stream->device);
	map_put(&meetings->work_ends, 1, (uint32_t)stream->device,
		MAX_OF(work_end, moment->device.end));
}

void meetings_end_process(struct meetings *meetings, size_t rank_index)
{
	struct attendee *attendee = &meetings->processes.items[meetings->processes.count - 1];

	attendee->rank = rank_index;
	attendee->end = meetings->arrivals.count;
	map_release(&meetings->work_ends);
	map_release(&meetings->follows);
}

static struct meeting *gather(const struct meetings *meetings)
{
	struct meeting *all = allocate(meetings->count, sizeof(*all));

	foreach(arrival, &meetings->arrivals) {
		struct meeting *meeting = &all[arrival->meeting];

		meeting->ranks++;
		meeting->last_entry = MAX_OF(meeting->last_entry, arrival->entered);
		if (arrival->done_by)
			meeting->first_done =
				MIN_OF(meeting->first_done ?: UINT64_MAX, arrival->done_by);
	}
	foreach(arrival, &meetings->arrivals)
		all[arrival->meeting].before_last_us +=
			us_between(arrival->entered, all[arrival->meeting].last_entry);
	return all;
}

/* No rank can be done before another has entered. */
static bool clocks_disagree(const struct meetings *meetings, const struct meeting *all)
{
	size_t impossible = 0, tested = 0;

	for (size_t at = 0; at < meetings->count; at++) {
		tested += all[at].first_done != 0;
		impossible += all[at].first_done && all[at].first_done < all[at].last_entry;
	}
	return 2 * impossible > tested;
}

static int compare_hosts(const void *left, const void *right)
{
	const struct attendee *a = left, *b = right;

	return strcmp(a->process->header.host, b->process->header.host);
}

/* All ranks leave a collective together, so a host's usual lag behind the first is its clock's. */
static double correct_host(struct meetings *meetings, const struct meeting *all,
			   const struct attendee *first, const struct attendee *end)
{
	VECTOR(float) lags = { 0 };
	double skew_us = 0;

	for (const struct attendee *attendee = first; attendee < end; attendee++)
		foreach_arrival(arrival, meetings, attendee)
			if (arrival->done_by)
				*VECTOR_ADD(&lags) = (float)us_between(
					all[arrival->meeting].first_done, arrival->done_by);
	if (lags.count)
		skew_us = quantile(lags.items, lags.count, 0.5);
	for (const struct attendee *attendee = first; attendee < end; attendee++)
		foreach_arrival(arrival, meetings, attendee)
			arrival->entered -= (uint64_t)llround(skew_us * 1000);
	free(lags.items);
	return skew_us;
}

static double correct_clocks(struct meetings *meetings, const struct meeting *all)
{
	const struct attendee *first = meetings->processes.items, *end = first;
	double most_us = 0;

	VECTOR_SORT(&meetings->processes, compare_hosts);
	if (!compare_hosts(first, first + meetings->processes.count - 1))
		return 0;
	for (; end < meetings->processes.items + meetings->processes.count; first = end) {
		while (end < meetings->processes.items + meetings->processes.count &&
		       !compare_hosts(first, end))
			end++;
		most_us = fmax(most_us, correct_host(meetings, all, first, end));
	}
	return most_us;
}

static void add_to_rank(struct rank *rank, const struct arrival *arrival,
			const struct meeting *meeting)
{
	double wait_us = us_between(arrival->entered, meeting->last_entry);

	rank->collectives++;
	if (meeting->ranks < 2)
		return;
	rank->shared++;
	rank->last += arrival->entered == meeting->last_entry;
	rank->wait_us += wait_us;
	rank->late_us +=
		fmax((meeting->before_last_us - wait_us) / (meeting->ranks - 1) - wait_us, 0);
}

double meetings_settle(struct meetings *meetings, struct ranks *ranks)
{
	struct meeting *all = gather(meetings);
	double longest_us = 0;

	if (clocks_disagree(meetings, all)) {
		ranks->skew_us = correct_clocks(meetings, all);
		free(all);
		all = gather(meetings);
	}
	foreach(attendee, &meetings->processes) {
		foreach_arrival(arrival, meetings, attendee) {
			struct rank *rank = &ranks->list.items[attendee->rank];

			add_to_rank(rank, arrival, &all[arrival->meeting]);
			ranks->has_collectives |= rank->shared != 0;
			longest_us =
				fmax(longest_us,
				     us_between(meetings->arrivals.items[attendee->first].entered,
						arrival->entered));
		}
	}
	free(all);
	free(meetings->arrivals.items);
	free(meetings->processes.items);
	map_release(&meetings->numbers);
	return longest_us;
}
