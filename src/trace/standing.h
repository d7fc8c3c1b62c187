/*
 * Where a process stands, read from its trace: what each stream was given last, how much of that is
 * known to have finished, and which calls have not returned. The library asks this of its own file
 * when something goes wrong, which is why a launch need keep nothing for it. The command asks it
 * of a process that was killed.
 */
#ifndef NPUINJECT_TRACE_STANDING_H
#define NPUINJECT_TRACE_STANDING_H

#include "trace/reader.h"

/* A call that queued something, or that has not returned. Ids are the trace's; 0 is none. */
struct act {
	uint64_t start;
	uint64_t end;
	uint32_t api;
	uint32_t tid;
	uint32_t stream;
	uint32_t stack;
	enum {
		ACT_OTHER,
		ACT_LAUNCH,
		ACT_GRAPH,
		ACT_HCCL,
	} kind;
	bool inner;   /* HCCL made it */
	bool sampled; /* so it would be known if it had finished */
	bool has_task;
	uint32_t task;	  /* the runtime's id */
	uint32_t subject; /* the kernel or the graph */
	uint64_t number;  /* which launch of the kernel, or replay of the graph */
	struct trace_link link;
	struct trace_membership in;
	const struct act *awaited; /* the record of the event that it waits for */
};

struct acts {
	struct act *items; /* in order of time */
	size_t count;
	size_t capacity;
};

struct lane {
	struct acts tasks; /* the newest, more than a queue holds */
	uint64_t finished_before;
};

struct standing {
	struct trace_reader reader;
	struct lane *lanes; /* by stream. Lane 0 has what the host learnt of events and devices */
	size_t lane_count;
	struct acts blocked;
	struct attendance {
		bool seen;
		uint64_t last; /* collective that it entered */
	} * attendance;	       /* by communicator */
	size_t communicator_count;
	bool windowed; /* there may be gaps between its calls, and after them */
	bool partial;  /* older calls were overwritten, or were too many to read */
};

/* Any of these may be left out. */
struct standing_query {
	void (*visit)(const struct trace_event *event, void *context); /* each call on the way */
	void *context;
	uint64_t as_of;	     /* in ticks: where it stood then, and not at the end */
	bool doubts_samples; /* a task that has a time may still be the one that failed */
};

/* Release it only after success. */
bool standing_read(struct standing *standing, const char *path, struct standing_query query);
void standing_release(struct standing *standing);

bool act_is_finished(const struct standing *standing, const struct act *act);

/* Steps through the program's tasks that are not known to have finished. Begin with NULL. */
const struct act *standing_next_unfinished(const struct standing *standing, uint32_t stream,
					   const struct act *after);

/* Whether the blocked call cannot return before this stream has moved. */
bool standing_call_awaits(struct standing *standing, const struct act *call, uint32_t stream);

/* The first unfinished task of the stream, or of the one that holds it back. May be NULL. */
const struct act *standing_obstacle(const struct standing *standing, uint32_t stream);

#endif
