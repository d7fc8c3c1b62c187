/*
 * The registry of graphs: which streams are making one, what it holds, and how often it has run.
 * Entries are never freed, and serve again when the runtime reuses a handle or they have rested.
 */
#ifndef NPUINJECT_CORE_GRAPHS_H
#define NPUINJECT_CORE_GRAPHS_H

#include "core/call.h"
#include "core/retired.h"
#include "trace/format_graphs.h"

struct graph {
	_Atomic uint32_t id; /* in the trace */
	enum trace_graph_origin origin;
	atomic_bool alive;
	atomic_bool has_step_kernel;
	const void *handle;
	struct context *_Atomic context;
	struct kernel *whole;	  /* stands for it in selection and in messages */
	uint64_t made_at;	  /* under the registries' lock */
	_Atomic uint64_t replays; /* that the runtime accepted */
	/* The latest unbroken run of those that were recorded, which a paused process does not. */
	_Atomic uint64_t unrecorded;
	_Atomic uint64_t recorded_through;
	atomic_uint streams;	   /* that are still putting tasks in it */
	struct task_group *groups; /* the newest first */
	struct retiree retiree;
	struct graph *next;
};

/* A stream's share in a graph. */
struct stream_graph {
	struct graph *_Atomic graph; /* which takes its tasks, by capture or by binding */
	struct task_group *group;    /* that it is making or updating */
	uint32_t updated;	     /* how many of the group's tasks */
	enum trace_outcome stamping; /* of its next kernel; from whoever stamps it */
	uint32_t last_kernel;	     /* the part that its last launch became */
};

/* NULL when the handle is unknown. It makes no runtime call. */
struct graph *graph_find(const void *handle);

bool any_capture_is_open(void);

/* Returns the part's id; 0 when there is no room. */
uint32_t graph_add_part(const struct graph *graph, const struct stream *stream,
			struct trace_part *part);

/* For the operations that concern graphs, and for waits, by which a stream can join a capture. */
void graphs_observe(struct call *call, const struct operation *operation);

/* Counts and records an OP_RUN_GRAPH. Fills in call->slot when `timed`. */
void graph_replayed(struct call *call, const struct operation *operation, bool timed);

/* The stream is gone, or its handle now means another. The registries may be locked. */
void graphs_forget_stream(struct stream *stream);
void graphs_forget_context(const struct context *context);

/* The child's file will not have its parent's graphs. */
void graphs_after_fork_in_child(void);

#endif
