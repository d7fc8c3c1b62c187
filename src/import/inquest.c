#include "import/inquest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "trace/roll_call.h"
#include "trace/standing_words.h"

enum {
	PATIENCE_SECONDS = 10
};

struct inquest {
	struct findings *findings;
	struct run *run;
	struct roll roll;
	bool went_wrong; /* by a process's own account */
};

struct last_hang {
	struct trace_reader *reader;
	uint64_t ticks;
};

static void note_hang(const struct trace_occurrence *occurrence, void *context)
{
	struct last_hang *last = context;
	const struct trace_finding *finding =
		trace_definition(last->reader, TRACE_FINDING, occurrence->finding);

	if (finding && finding->kind == FINDING_HANG)
		last->ticks = MAX_OF(last->ticks, occurrence->ticks);
}

static bool said_so_itself(struct standing *standing)
{
	struct last_hang last = { &standing->reader, 0 };

	trace_each_occurrence(&standing->reader, note_hang, &last);
	return last.ticks > standing->blocked.items->start;
}

/* Its id may have been given to another process since, and a zombie maps nothing. */
static bool is_running_here(const struct process *process)
{
	char *path = format_text("/proc/%" PRIu32 "/maps", process->header.pid), *line = NULL;
	FILE *maps = fopen(path, "re");
	bool found = false;
	size_t size;

	while (maps && !found && getline(&line, &size, maps) > 0)
		found = strstr(line, basename(process->path));
	if (maps)
		fclose(maps);
	free(line);
	free(path);
	return found;
}

/* A job in good health is in some wait, and some rank is ahead, whenever one looks. */
static bool is_merely_busy(const struct process *process, const struct standing *standing)
{
	if (process->header.ending != TRACE_RUNNING || !is_running_here(process))
		return false;
	return !standing->blocked.count ||
	       clock_ns(CLOCK_MONOTONIC) <
		       trace_file_ns(&standing->reader.file, standing->blocked.items->start) +
			       PATIENCE_SECONDS * NS_PER_SECOND;
}

static void conclude(struct inquest *inquest, const struct process *process,
		     struct standing *standing, const struct trace_finding *fixed, const char *text)
{
	struct trace_finding *record = allocate(1, sizeof(*record) + strlen(text) + 1);

	*record = *fixed;
	memcpy(record->text, text, strlen(text) + 1);
	findings_conclude(inquest->findings, inquest->run, process, &standing->reader, record);
	free(record);
}

/* Nothing says when it ended, so the wait may have been a short one: this is only a warning. */
static void examine_blocked(struct inquest *inquest, const struct process *process,
			    struct standing *standing)
{
	struct trace_finding record = { .kind = FINDING_HANG, .severity = SEVERITY_WARNING };
	bool *stuck = allocate(standing->lane_count, sizeof(*stuck));
	char *text;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	fputs("the record ends inside ", out);
	write_act(out, standing, standing->blocked.items);
	fputc('\n', out);
	write_standstill(out, standing, stuck, &record);
	fclose(out);
	conclude(inquest, process, standing, &record, allocated(text));
	free(text);
	free(stuck);
}

static void examine_absences(struct inquest *inquest, const struct process *process,
			     struct standing *standing)
{
	struct trace_finding record = {
		.kind = FINDING_HANG,
		.severity = inquest->went_wrong ? SEVERITY_ERROR : SEVERITY_WARNING,
	};

	if (!inquest->went_wrong && is_merely_busy(process, standing))
		return;
	for (uint32_t id = 1; id < standing->communicator_count; id++) {
		char *text = roll_find_absent(&inquest->roll, standing, id);

		if (text)
			conclude(inquest, process, standing, &record, text);
		free(text);
	}
}

static void enrol(struct inquest *inquest, const struct process *process, struct standing *standing)
{
	(void)process;
	allocated(roll_add(&inquest->roll, standing) ? inquest : NULL);
}

static void examine_ending(struct inquest *inquest, const struct process *process,
			   struct standing *standing)
{
	if (standing->blocked.count && !said_so_itself(standing) &&
	    !is_merely_busy(process, standing))
		examine_blocked(inquest, process, standing);
}

static bool has_communicators(const struct process *process)
{
	struct trace_reader reader;
	bool has = !trace_reader_open(&reader, process->path);

	if (has) {
		has = trace_largest_id(&reader, TRACE_COMMUNICATOR) > 0;
		trace_reader_close(&reader);
	}
	return has;
}

static bool is_unfinished(const struct process *process)
{
	return process->header.ending == TRACE_RUNNING;
}

/* One at a time, since a run may have thousands. */
static void hear(struct inquest *inquest, bool (*is_called)(const struct process *process),
		 __typeof__(enrol) *examine)
{
	struct standing standing;

	foreach(process, &inquest->run->processes)
		if (is_called(process) &&
		    standing_read(&standing, process->path, (struct standing_query){ 0 })) {
			examine(inquest, process, &standing);
			standing_release(&standing);
		}
}

void inquest_hold(struct findings *findings, struct run *run)
{
	struct inquest inquest = { .findings = findings, .run = run };
	size_t own = findings->shown.count;
	bool unfinished = false;

	foreach(finding, &findings->shown)
		inquest.went_wrong |= (*finding)->record->kind == FINDING_HANG ||
				      (*finding)->record->kind == FINDING_DEVICE_ERROR;
	foreach(process, &run->processes)
		unfinished |= is_unfinished(process);
	if (!inquest.went_wrong && !unfinished)
		return;
	hear(&inquest, has_communicators, enrol);
	hear(&inquest, has_communicators, examine_absences);
	/* A rank that is missing explains the hangs of all the others, so it comes first. */
	for (size_t at = own; at < findings->shown.count; at++) {
		struct finding **items = findings->shown.items, *absence = items[at];

		memmove(items + at - own + 1, items + at - own, own * sizeof(struct finding *));
		items[at - own] = absence;
	}
	hear(&inquest, is_unfinished, examine_ending);
	free(inquest.roll.members);
}
