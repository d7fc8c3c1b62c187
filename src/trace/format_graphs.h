/* The records of graphs, FFTS+ tasks and cooperating launches. */
#ifndef NPUINJECT_TRACE_FORMAT_GRAPHS_H
#define NPUINJECT_TRACE_FORMAT_GRAPHS_H

#include <stddef.h>

#include "trace/format.h"

enum trace_graph_origin {
	GRAPH_CAPTURED,
	GRAPH_BRANCH, /* captured into a conditional task of another graph, which runs it */
	GRAPH_BUILT,  /* from streams that were bound to a model */
	GRAPH_UNSEEN, /* first met when it was replayed */
};

struct trace_graph {
	uint32_t head;
	uint32_t id;
	int32_t device;
	uint32_t origin;
	uint32_t pid; /* older files of forked children have their parents' graphs too */
	uint32_t reserved;
};

enum trace_part_kind {
	PART_STREAM, /* a stream enters the graph */
	PART_KERNEL,
	PART_DOORBELL,
	PART_ADVANCE,	/* the runtime's task that advances the doorbells before it */
	PART_FLOOR,	/* ours: stamps around a kernel that does nothing */
	PART_ABANDONED, /* the capture failed */
	PART_JUMP,	/* a task that chooses which others run */
};

/* An RDMA write context. The producer index is bits 32-47 of the value. */
struct trace_doorbell {
	uint64_t address;
	uint64_t value;
	uint16_t step;
	uint16_t context; /* its place in the task */
	uint32_t reserved;
};

#define TRACE_DOORBELL_INDEX(doorbell) ((uint16_t)((doorbell)->value >> 32))

/* What a graph holds, in the order of capture. */
struct trace_part {
	uint32_t head;
	uint32_t id;
	uint32_t graph;
	uint32_t stream;
	uint8_t kind;
	uint8_t stamping; /* an outcome: measured, or why not; 0 without --graph-kernels */
	uint16_t reserved;
	uint32_t task_group; /* from 1 within the graph */
	union {
		struct trace_part_kernel {
			uint32_t id;
			uint32_t blocks;
			uint32_t signature;
			uint32_t case_name;
			/* Of a task that an update gave another kernel or other blocks. */
			uint32_t replaces; /* the part that was captured */
			uint32_t reserved;
			uint64_t after_replays;
		} kernel;
		struct trace_doorbell doorbell;
	};
};

struct trace_graph_replay {
	struct trace_call call;
	uint32_t graph;
	uint32_t stream;
	uint64_t number; /* from 1; 0 when it was refused */
};

/* Its stream and its sample lie where a timed launch has them, so it can be judged as one. */
struct trace_timed_graph_replay {
	struct trace_graph_replay replay;
	struct trace_sample sample;
};

_Static_assert(offsetof(struct trace_graph_replay, stream) ==
			       offsetof(struct trace_launch, stream) &&
		       sizeof(struct trace_graph_replay) == sizeof(struct trace_launch),
	       "a timed replay is read as a timed launch");

/* The rest are no calls. Each but the stamps follows the launch that it says more about. */

struct trace_task_update {
	struct trace_call call;
	uint32_t graph;
	uint32_t part; /* as it was captured */
};

struct trace_stamped {
	uint32_t part;
	float start_us; /* after `opened_ns` */
	float device_us;
};

/* The times of some kernels of one stream in one replay, or the news that they are lost. */
struct trace_stamps {
	struct trace_call call;
	uint32_t graph;
	uint32_t count;
	uint64_t replay;
	uint64_t overruns;  /* if not 0: so many replays from that one on were not read in time */
	uint64_t opened_ns; /* on the device's counter */
	struct trace_stamped kernels[];
};

/* X(the hardware's number, key in reports). Only ever append. */
#define TRACE_CONTEXT_TYPES(X)       \
	X(0x000, "ai_core")          \
	X(0x001, "vector")           \
	X(0x003, "notify_wait")      \
	X(0x004, "notify_record")    \
	X(0x005, "write_value")      \
	X(0x006, "mix_cube")         \
	X(0x007, "mix_vector")       \
	X(0x008, "sdma")             \
	X(0x009, "flush")            \
	X(0x00a, "invalidate")       \
	X(0x00b, "write_back")       \
	X(0x00c, "ai_cpu")           \
	X(0x10d, "condition")        \
	X(0x20d, "case")             \
	X(0x300, "start")            \
	X(0x400, "end")              \
	X(0x500, "label")            \
	X(0x600, "persistent_cache") \
	X(0x700, "dsa")              \
	X(0x805, "rdma_write")

enum {
	TRACE_CONTEXT_KINDS = 32, /* the last counts the types that the list lacks */
	TRACE_MOST_DOORBELLS = 1024,
	TRACE_MOST_MEMBERS = 3,
	TRACE_MOST_PARTS = 1 << 24,
};

struct trace_ffts {
	struct trace_call call;
	uint32_t stream;
	uint32_t graph; /* that it was captured in */
	uint16_t contexts;
	uint16_t count;	   /* of doorbells */
	uint8_t on_device; /* the contexts were not read */
	uint8_t reserved[3];
	uint16_t by_kind[TRACE_CONTEXT_KINDS];
	struct trace_doorbell doorbells[];
};

/* Launches that only run together. The last one's sample is the time of them all. */
struct trace_cooperation {
	struct trace_call call; /* from the first member's start to the last one's end */
	uint32_t count;
	uint32_t reserved;
	struct trace_member {
		uint32_t kernel;
		uint32_t stream;
		uint32_t blocks;
		uint32_t reserved;
	} members[TRACE_MOST_MEMBERS];
};

#endif
