/* Streams, the tasks on them, and the virtual clock. */
#ifndef NPUINJECT_SIM_RT_STREAM_H
#define NPUINJECT_SIM_RT_STREAM_H

#include <stdio.h>

#include "sim/rt/runtime.h"

#define TASK_NS 200

/* The host does not follow these: it answers at once that they are idle. */
#define UNTRACKED_STREAMS (RT_STREAM_PERSISTENT | RT_STREAM_AICPU | RT_STREAM_CP_PROCESS_USE)

#define REQUIRE_NOT_CAPTURING(stream) REQUIRE_OR(!(stream)->capture, ACL_ERROR_RT_STREAM_CAPTURED)

struct task;

/* A kind of task embeds struct task as its first member. Every function may be null. */
struct task_type {
	const char *name; /* in the log */
	/* Asked, as often as the engine likes, while the task is first on its stream. */
	bool (*ready)(struct task *task);
	/* Does the work and returns its result. end_ns starts at start_ns, and is moved on here. */
	int (*run)(struct task *task);
	/* Adds `,"key":value` pairs to the task's line in the log. */
	void (*describe)(const struct task *task, FILE *line);
	/* Called once at the very end, whether the task ran, was dropped or was never queued. */
	void (*release)(struct task *task);
	/* Adds what it knows to the report of its failure. */
	void (*explain)(struct task *task, rtExceptionInfo_t *info);
};

struct attachment {
	uint8_t *bytes;
	size_t size;
};

struct task {
	const struct task_type *type;
	STAILQ_ENTRY(task) link;
	struct stream *stream;
	uint64_t sequence; /* of submission, in the whole process */
	uint32_t id;
	int tid;

	uint64_t submitted_ns, start_ns, end_ns;
	uint64_t timeout_ns; /* on the wall clock, for becoming ready; 0 for none */
	uint64_t deadline;
	bool awaited; /* a call sleeps until this task ends */
	bool ran;
	int result;

	bool is_held;
	bool replaceable; /* in a task group */
	struct attachment op_info, extend_info;
};

enum capture_role {
	CAPTURE_NONE,
	CAPTURE_ORIGIN,
	CAPTURE_SIDE, /* it joined by waiting for an event */
	CAPTURE_ADDED,
};

/* The tasks that a stream keeps for its model. */
struct held {
	struct task **tasks;
	uint32_t count, next;
	bool starts_model; /* or else a task on another stream activates it */
	bool active;
	/* For a stream that a capture made: of the program's stream that it stands for. */
	enum capture_role role;
	int32_t captured_from;
};

struct stream {
	struct context *context;
	TAILQ_ENTRY(stream) link;
	int32_t id;
	uint32_t flags;
	uint32_t priority;
	uint64_t failure_mode;
	uint32_t overflow_switch, tag, caches_op_info;
	struct quota quota;
	struct model *model;
	struct stream *capture; /* takes its tasks while it is capturing */
	bool in_group;		/* for good, if its capture ends first */
	struct task_group *updated_group;
	uint64_t subscriber; /* the thread that runs its callbacks */
	bool has_host_functions;

	STAILQ_HEAD(, task) queue;
	struct task *newest;
	struct held held;
	uint64_t submitted, finished;
	bool running, aborting, closing;
	bool stopped; /* it keeps its tasks, and runs none, until it is aborted */
	unsigned sleepers;
	int error;		/* until a synchronize takes it */
	struct task *halted_at; /* see failure.c */
	const struct thread *reclaimer;

	/* Events that the device has passed, and that the host has yet to notice. */
	SLIST_HEAD(, mark) passed;
	unsigned passed_count;
	unsigned timeline_slots;

	uint64_t now_ns;
	uint64_t end_ns[]; /* of the latest tasks, one for each slot of the queue */
};

struct virtual_clock {
	uint64_t host_ns;   /* moved only by launch costs and by waits */
	uint64_t seen_ns;   /* the latest moment that the host has learnt of without waiting */
	uint64_t copied_ns; /* when the host last wrote to device memory */
};

extern struct virtual_clock virtual_clock;

static inline void advance(uint64_t *clock, uint64_t ns)
{
	*clock = MAX_OF(*clock, ns);
}

/* stream.c */
int stream_create(struct context *context, uint32_t flags, struct stream **stream);
void stream_destroy(struct stream *stream, bool force);
void stream_free(struct stream *stream);
void await_stream_list(const struct context *context);

/* Null stands for the default stream. The second takes only a stream of the current context. */
int any_stream(rtStream_t handle, struct stream **stream);
int own_stream(rtStream_t handle, struct stream **stream);

/* Of any context too, but the thread must have one. */
int visible_stream(rtStream_t handle, struct stream **stream);

/* attribute.c: lets go of the lock. */
enum stream_state {
	STREAM_CREATED = 1,
	STREAM_GOING,
};

void tell_watchers(struct stream *stream, enum stream_state state);

/* queue.c */
void *task_new(const struct task_type *type, size_t size);
void task_free(struct task *task);

/*
 * Takes the task, which may be null for want of memory, and frees it on failure. It cannot start
 * before the caller lets go of the lock.
 */
int stream_submit(struct stream *stream, struct task *task);
int submit_bare(struct stream *stream, const struct task_type *type);

/* The empty tasks that keep the hardware from fetching the next one early. */
int submit_prefetch_padding(struct stream *stream);

/* The host's side of any launch: its cost on the virtual clock. */
void charge_launch(void);

/* Waits until that many tasks have finished, on the wall clock and on the virtual one. */
bool await_count(struct stream *stream, uint64_t count, uint64_t deadline);

/* Waits for the tasks submitted so far. False at the deadline. */
bool stream_drain(struct stream *stream, uint64_t deadline);
int stream_synchronize(struct stream *stream, uint64_t deadline);
void stream_abort(struct stream *stream);
void stream_drop_held(struct stream *stream);
void stream_finish(struct task *task);

static inline bool stream_is_doomed(const struct stream *stream)
{
	return stream->aborting || stream->stopped || stream->context->failure;
}

static inline bool stream_holds_tasks(const struct stream *stream)
{
	return stream->model || (stream->flags & RT_STREAM_PERSISTENT);
}

/* For a held task that is running: the one at this index comes next. */
static inline void stream_go_to(struct stream *stream, uint32_t at)
{
	stream->held.next = at - 1;
}

static inline uint32_t queue_slots(void)
{
	return settings.chip.series->queue_depth - 1;
}

/* engine.c */
/* After anything that may have made a task ready. */
void engine_kick(void);

/* For a task that takes long: lets the device's other streams go on meanwhile. */
void engine_step_aside(struct task *task);

/* For a task that goes back in its model: such a loop may be waiting for the host. */
void let_host_in(void);

/* failure.c: true when there was a failed task to reclaim. Both then let go of the lock. */
bool stream_reclaim(struct stream *stream);
bool reclaim_device(struct device *device);

/* Fills in which task it was, and what its type knows. */
void identify_failure(struct task *task, rtExceptionInfo_t *info);

/* notify.c: it may be null. */
void notify_destroy(rtNotify_t notify);

/* event.c */
void notice_events(struct stream *stream);

/* When a context goes: its events can then only be destroyed. */
void orphan_events(const struct context *context);

/* log.c */
int log_open(void);
void log_task(const struct task *task);
void log_text(FILE *line, const char *key, const char *text);
void log_bytes(FILE *line, const char *key, const uint8_t *bytes, size_t size);

#endif
