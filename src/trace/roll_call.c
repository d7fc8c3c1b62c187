#include "trace/roll_call.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "trace/standing_words.h"

enum {
	MOST_DESCRIBED = 4,
	MOST_RUNS = 16,
	/* A damaged size must not keep us counting. */
	MOST_RANKS = 1 << 20,
};

/* How far a member has come: joining is step 1, and collective n is step n + 1. */
#define NO_RECORD 0
#define JOINING 1

struct member {
	uint64_t key;
	uint32_t repetition;
	uint32_t rank;
	uint64_t step;
	int32_t process_rank;
	uint32_t pid;
	bool exited;
	char host[sizeof(((struct trace_header *)0)->host)];
	char blocked_in[64];
};

static int by_place(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	if (a->repetition != b->repetition)
		return a->repetition < b->repetition ? -1 : 1;
	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

bool roll_add(struct roll *roll, struct standing *standing)
{
	const struct trace_header *header = &standing->reader.file.header;
	const char *blocked_in =
		standing->blocked.count
			? trace_api_name(&standing->reader, standing->blocked.items->api)
			: NULL;
	struct member *members = realloc(
		roll->members, (roll->count + standing->communicator_count) * sizeof(*members));

	if (!members)
		return false;
	roll->members = members;
	roll->sorted = false;
	for (uint32_t id = 1; id < standing->communicator_count; id++) {
		const struct trace_communicator *on = trace_communicator(&standing->reader, id);
		struct member *member = &members[roll->count];

		/* A forked child has its parent's definitions, and none of its calls. */
		if (!on || !standing->attendance[id].seen || header->lost || standing->windowed)
			continue;
		*member = (struct member){
			.key = on->key,
			.repetition = header->repetition,
			.rank = on->rank,
			.step = JOINING + standing->attendance[id].last,
			.process_rank = header->rank,
			.pid = header->pid,
			.exited = header->ending != TRACE_RUNNING,
		};
		memcpy(member->host, header->host, sizeof(member->host));
		snprintf(member->blocked_in, sizeof(member->blocked_in), "%s", blocked_in ?: "");
		roll->count++;
	}
	return true;
}

struct question {
	struct roll *roll;
	struct member sought;
	uint32_t size;
};

static const struct member *member_of(struct question *question, uint32_t rank)
{
	question->sought.rank = rank;
	return bsearch(&question->sought, question->roll->members, question->roll->count,
		       sizeof(struct member), by_place);
}

static uint64_t step_of(struct question *question, uint32_t rank)
{
	const struct member *member = member_of(question, rank);

	return member ? member->step : NO_RECORD;
}

/* Users know a process by its rank in the job, which a small communicator numbers anew. */
static uint32_t name_of(struct question *question, uint32_t rank)
{
	const struct member *member = member_of(question, rank);

	return member && member->process_rank >= 0 ? (uint32_t)member->process_rank : rank;
}

static uint32_t count_at(struct question *question, uint64_t step)
{
	uint32_t count = 0;

	for (uint32_t rank = 0; rank < question->size; rank++)
		count += step_of(question, rank) == step;
	return count;
}

/* "rank 5", or "ranks 1, 4-7". */
static void write_ranks(FILE *out, struct question *question, uint64_t step)
{
	uint32_t runs = 0;

	fputs(count_at(question, step) == 1 ? "rank " : "ranks ", out);
	for (uint32_t rank = 0; rank < question->size; rank++) {
		uint32_t first = name_of(question, rank), last = first;

		if (step_of(question, rank) != step)
			continue;
		if (runs++ == MOST_RUNS) {
			fputs(" and more", out);
			return;
		}
		for (; step_of(question, rank + 1) == step && rank + 1 < question->size &&
		       name_of(question, rank + 1) == last + 1;
		     rank++)
			last++;
		fprintf(out, "%s%" PRIu32, runs > 1 ? ", " : "", first);
		if (last > first)
			fprintf(out, "-%" PRIu32, last);
	}
}

static void describe_absent(FILE *out, struct question *question, uint64_t step)
{
	for (uint32_t rank = 0, described = 0; rank < question->size; rank++) {
		const struct member *member = member_of(question, rank);

		if (!member || member->step != step || described++ >= MOST_DESCRIBED)
			continue;
		fprintf(out,
			"Rank %" PRIu32 " is process %" PRIu32 " on %s, number %" PRIu32
			" in this communicator of %" PRIu32 ". ",
			name_of(question, rank), member->pid, member->host, rank, question->size);
		if (member->exited)
			fputs("It has exited.\n", out);
		else if (*member->blocked_in)
			fprintf(out, "It was last in %s.\n", member->blocked_in);
		else
			fputs("It was last in no call that waits.\n", out);
	}
}

static bool is_step(const struct act *act, uint32_t communicator, uint64_t step)
{
	return act->kind == ACT_HCCL && act->in.communicator == communicator &&
	       (act->in.action == TRACE_JOIN || act->in.action == TRACE_COLLECT) &&
	       (step == NO_RECORD || JOINING + act->in.sequence == step);
}

/* The call or task in which the process waits at that step, or at any. */
static const struct act *find_wait(const struct standing *standing, uint32_t communicator,
				   uint64_t step)
{
	for (uint32_t id = 1; id < standing->lane_count; id++)
		for (const struct act *task = NULL;
		     (task = standing_next_unfinished(standing, id, task));)
			if (is_step(task, communicator, step))
				return task;
	for (size_t at = 0; at < standing->blocked.count; at++)
		if (is_step(&standing->blocked.items[at], communicator, step))
			return &standing->blocked.items[at];
	return NULL;
}

static uint64_t least_step(struct question *question)
{
	uint64_t least = UINT64_MAX;

	for (uint32_t rank = 0; rank < question->size; rank++)
		if (step_of(question, rank) != NO_RECORD)
			least = MIN_OF(least, step_of(question, rank));
	return least;
}

static void write_absence(FILE *out, struct question *question, struct standing *waiting,
			  uint32_t communicator)
{
	uint64_t least = least_step(question);
	const struct act *wait = find_wait(waiting, communicator, least + 1);

	if (wait) {
		write_ranks(out, question, least);
		fputs(" never entered ", out);
		write_act(out, waiting, wait);
		fputc('\n', out);
		describe_absent(out, question, least);
	}
	if (!count_at(question, NO_RECORD) ||
	    (!wait && !(wait = find_wait(waiting, communicator, JOINING))))
		return;
	write_ranks(out, question, NO_RECORD);
	if (wait->in.sequence) {
		fputs(" of this communicator left no recent record in this folder\n", out);
		return;
	}
	fputs(" never entered ", out);
	write_act(out, waiting, wait);
	fprintf(out,
		"\nOr it is recorded in another folder. It is numbered as in this communicator of "
		"%" PRIu32 ".\n",
		question->size);
}

char *roll_find_absent(struct roll *roll, struct standing *waiting, uint32_t communicator)
{
	const struct trace_communicator *on = trace_communicator(&waiting->reader, communicator);
	struct question question = { .roll = roll };
	char *text = NULL;
	size_t size = 0;
	FILE *out;

	if (!on || on->size > MOST_RANKS || !roll->count || waiting->windowed ||
	    !find_wait(waiting, communicator, NO_RECORD) || !(out = open_memstream(&text, &size)))
		return NULL;
	if (!roll->sorted)
		qsort(roll->members, roll->count, sizeof(*roll->members), by_place);
	roll->sorted = true;
	question.sought.key = on->key;
	question.sought.repetition = waiting->reader.file.header.repetition;
	question.size = on->size;
	write_absence(out, &question, waiting, communicator);
	if (!fclose(out) && size)
		return text;
	free(text);
	return NULL;
}
