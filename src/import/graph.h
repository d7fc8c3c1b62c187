/* Graphs and what ran inside them; FFTS+ tasks; and cooperating launches. */
#ifndef NPUINJECT_IMPORT_GRAPH_H
#define NPUINJECT_IMPORT_GRAPH_H

#include "import/kernel.h"
#include "import/run.h"
#include "trace/reader_graphs.h"

extern const char *const graph_origins[GRAPH_UNSEEN + 1];
extern const char *const context_keys[TRACE_CONTEXT_KINDS];

/* A graph's tasks that belong to one row of the report. */
struct graph_kernel {
	struct kernel *kernel;
	uint64_t key;
	uint64_t tasks; /* as captured: one that only an update brought has none */
	uint64_t executions;
	struct timing timing;
};

struct replay_range {
	uint64_t first; /* 0: none */
	uint64_t last;
};

struct graph {
	uint32_t id;
	uint32_t pid;
	int32_t rank;
	int32_t device;
	enum trace_graph_origin origin;
	bool abandoned;
	bool jumps; /* so a replay may run each task any number of times */
	uint32_t kernels;
	uint32_t streams;
	uint32_t task_groups;
	uint32_t advancing_tasks;
	uint64_t updates; /* launches that replaced a task */
	uint64_t replays; /* of those that were recorded */
	uint64_t refused;
	uint64_t last_replay;
	struct replay_range in_flight; /* when the process failed, as far as the host knew */
	struct timing timing;
	struct timing floor; /* of its stamps */
	VECTOR(struct graph_kernel *) rows;
	VECTOR(struct trace_doorbell) doorbells;
};

/* The groups that end in one kernel. */
struct cooperation {
	const struct kernel *kernel;
	const char *members[TRACE_MOST_MEMBERS];
	unsigned count;
	uint64_t launches;
	struct timing timing;
};

/* A zeroed one is empty. */
struct graphs {
	VECTOR(struct graph *) list;
	VECTOR(struct cooperation *) cooperations;
	uint64_t abandoned;
	uint64_t replays;
	struct ffts_totals {
		uint64_t tasks;
		uint64_t unread;
		uint64_t contexts[TRACE_CONTEXT_KINDS];
	} ffts;
};

/* The index with which a replay rings it. The graph's own task then adds the step for the next. */
static inline uint16_t doorbell_index_at(const struct trace_doorbell *doorbell, uint64_t replay)
{
	return (uint16_t)(TRACE_DOORBELL_INDEX(doorbell) + (replay - 1) * doorbell->step);
}

void count_contexts(uint64_t counts[static TRACE_CONTEXT_KINDS], const struct trace_ffts *task);
const char *member_title(struct obstack *pool, struct trace_reader *reader,
			 const struct trace_member *member);

/* Reads one file. The caller fills in the members up to `loader`. */
struct graph_reader {
	struct profile *profile;
	const struct process *process;
	struct trace_reader *reader;
	/* NULL when the globs leave it out. */
	struct kernel *(*resolve)(void *loader, uint32_t kernel, uint32_t case_name);
	void *loader;

	VECTOR(struct file_graph) graphs; /* by id, as are the tasks */
	VECTOR(struct file_task) tasks;
	struct index rows;
	bool stamps_join_rows;
};

void graph_reader_open(struct graph_reader *reading);

/* For a graph's replay or a detail. `sample` is the judgement of a timed replay. */
void graph_reader_add(struct graph_reader *reading, const struct trace_event *event,
		      const struct sample *sample);

void graph_reader_add_group_sample(struct graph_reader *reading, const struct kernel *kernel,
				   const struct sample *sample);

/* After the last call. It may read the calls again. */
void graph_reader_close(struct graph_reader *reading);

/* Once the kernels' rows are final. */
void graphs_finish(struct graphs *graphs);
void graphs_release(struct graphs *graphs);

#endif
