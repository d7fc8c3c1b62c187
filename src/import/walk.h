/*
 * One process's records in order of time, with their names, and the device's on the host's clock.
 */
#ifndef NPUINJECT_IMPORT_WALK_H
#define NPUINJECT_IMPORT_WALK_H

#include "import/kernel.h"
#include "import/merge.h"
#include "import/range.h"

/* In nanoseconds since 1970. */
struct interval {
	uint64_t start;
	uint64_t end;
};

struct moment {
	struct trace_event event;
	struct interval host; /* of a record that is no call: the end of the call before it */
	const struct trace_stream *stream; /* NULL: none, or not known */

	/* The rest is zero unless the record has a measured sample on a known stream. */
	const struct trace_sample *sample;
	struct interval device;
	uint64_t opened;	 /* before the clear, if there was one; else device.start */
	struct interval counted; /* `device` by the device's own clock, in nanoseconds */
};

struct walk {
	struct trace_reader *reader;
	struct merge merge;
	uint64_t now;
	VECTOR(struct device_clock) clocks;
	struct map stream_ends;
	struct placed *recent; /* a ring of the latest samples */
	size_t placed;

	struct obstack pool;
	struct kernel_set kernels;
	struct ranges ranges;
	struct map kernels_by_id;
	struct map tensors; /* by kernel id and signature */
	struct index texts;
	bool has_tensors;
};

void walk_open(struct walk *walk, struct trace_reader *reader);
bool walk_next(struct walk *walk, struct moment *moment);
void walk_close(struct walk *walk);

/* These last until the walk is closed. The kernel has its names, and no rows. */
const struct kernel *walk_kernel(struct walk *walk, uint32_t id);
const struct tensors *walk_tensors(struct walk *walk, const struct trace_launch *launch);
const char *walk_range(struct walk *walk); /* the path; NULL outside any */

/* Whether the record is of work that npuinject added: a clear, a floor sample or a replay. */
bool walk_is_ours(struct walk *walk, const struct trace_event *event);

/* Of a launch or a graph's replay, as in "Add" or "graph 2". */
const char *walk_work_name(struct walk *walk, const struct trace_event *event);

/* Whether the call tells its stream to wait: for an event, a notify or a value. */
bool walk_is_stream_wait(struct walk *walk, const struct trace_event *event);

/* NULL for a record that has no room for one. */
const struct trace_sample *walk_sample_of(const struct trace_event *event);

/* What a kernel itself read from the device's counter. */
struct reading {
	int32_t device;
	uint32_t graph; /* that it ran in; or else */
	uint32_t kernel;
	struct interval counted;
	uint64_t arrived; /* on the host, which is about where the walk must be */
};

struct interval walk_place(struct walk *walk, struct reading reading);

/* A kernel inside a replayed graph. False for one of ours, or one with no time. */
struct graph_task {
	struct trace_launch launch; /* without the call */
	const struct trace_stream *stream;
	struct interval time;
};

bool walk_graph_task(struct walk *walk, const struct trace_stamps *stamps, size_t index,
		     struct graph_task *task);

uint64_t walk_unix_ns(const struct walk *walk, uint64_t ticks);

static inline double interval_us(struct interval interval)
{
	return (double)(int64_t)(interval.end - interval.start) / 1000;
}

#endif
