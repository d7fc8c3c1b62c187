/* What `time` and `bench` add to a trace: samples, and how the benching of a row went. */
#ifndef NPUINJECT_TRACE_FORMAT_SAMPLES_H
#define NPUINJECT_TRACE_FORMAT_SAMPLES_H

#include <stdint.h>

/*
 * What became of a launch in `time` or `bench`: X(constant, key in reports, meaning). Only ever
 * append.
 */
#define TRACE_OUTCOMES(X)                                                                       \
	X(UNFINISHED, "unfinished", "the device had not finished it when the record ends")      \
	X(MEASURED, "measured", "timed")                                                        \
	X(NOT_SELECTED, "not_selected",                                                         \
	  "left out by --kernel, --exclude, --range, --skip or --count")                        \
	X(BACKLOG, "backlog", "the host was too far ahead of the device; --wait waits instead") \
	X(CAPTURE, "capture", "a graph capture was open")                                       \
	X(TASK_UPDATE, "task_update", "it only edited a task of a graph")                       \
	X(MODEL_STREAM, "model_stream", "its stream is model-bound or persistent")              \
	X(RAW_TASK, "raw_task", "a raw or fused task, which may be part of a collective")       \
	X(UNTRACKED, "untracked", "its kernel, stream or context was not known beforehand")     \
	X(LAUNCH_FAILED, "launch_failed", "the runtime refused the launch")                     \
	X(INTERLEAVED, "interleaved", "another thread put work on the stream meanwhile")        \
	X(NO_RESOURCES, "no_resources", "no event could be had")                                \
	X(RUNTIME_ERROR, "runtime_error", "a runtime call of ours failed")                      \
	X(CLOSING, "closing", "its context or the process was shutting down")                   \
	X(REPLAYED, "replayed", "its samples come from replays")                                \
	X(ALREADY_BENCHED, "already_benched", "an earlier launch like it was benched")          \
	X(TOO_MANY_ROWS, "too_many_rows",                                                       \
	  "its kernel was already benched with 64 other arguments")                             \
	X(DEVICE_SYNC, "device_sync",                                                           \
	  "another thread's device synchronize kept us from setting up")                        \
	X(COLLECTIVE, "collective", "HCCL launched it, as a part of a collective")              \
	X(COOPERATING, "cooperating",                                                           \
	  "it runs with other launches, whose last has the time of all")                        \
	X(BLOCKING, "blocking",                                                                 \
	  "the call itself waits for the graph, on a stream of the runtime's")                  \
	X(TASK_GROUP, "task_group", "it shares a task group, where no stamp may go")            \
	X(AI_CPU, "ai_cpu", "a stamp needs a core, which an AI CPU kernel's partners may hold") \
	X(NO_COUNTER, "no_counter", "this chip's cores have no counter for a stamp to read")    \
	X(NO_STAMP, "no_stamp", "there was no stamp kernel, or no room for its slots")          \
	X(OVERRUN, "overrun", "later replays took its slot first; --graph-slots gives more")    \
	X(FAULTED, "faulted", "it failed on the device, or a graph queued near it did")

enum trace_outcome {
#define X(constant, key, meaning) OUTCOME_##constant,
	TRACE_OUTCOMES(X)
#undef X
	OUTCOME_COUNT
};

enum trace_sample_flags {
	SAMPLE_CLEARED = 1,	   /* the clear ran before it */
	SAMPLE_UNHELD = 2,	   /* so it may include the host's launch cost */
	SAMPLE_BESIDE_UNTIMED = 4, /* another stream may have been running work that has no times */
	SAMPLE_CLEAR_WANTED = 8,   /* tells the two halves of --cache both apart */
	SAMPLE_COOPERATING = 16,   /* of a whole group, which is neither held nor cleared */
};

/* Written with the launch as unfinished, and completed in place. */
struct trace_sample {
	uint8_t outcome; /* written last */
	uint8_t flags;
	uint16_t reserved;
	float device_us;
	/*
	 * From before the clear to after the kernel, in whole microseconds of the device's clock.
	 */
	uint64_t opened_us;
	uint64_t closed_us;
};

/* Why `bench` stopped sampling a row: X(constant, key in reports, meaning). Only ever append. */
#define TRACE_STOPS(X)                                                                        \
	X(PRECISE, "precise", "the median is known to 0.5%")                                  \
	X(SAMPLE_BUDGET, "sample_budget", "--max-samples was reached first")                  \
	X(TIME_BUDGET, "time_budget", "--max-time was reached first")                         \
	X(FAILED, "failed", "the kernel or a replay failed, or did not finish in time")       \
	X(NOT_DRAINED, "not_drained",                                                         \
	  "timed once in place: the program's other work did not drain")                      \
	X(SHARED_MEMORY, "shared_memory",                                                     \
	  "timed once in place: the process uses IPC, peer access or collectives")            \
	X(HOST_MEMORY, "host_memory", "timed once in place: its arguments reach host memory") \
	X(NO_ROOM, "no_room", "timed once in place: there is no room for a snapshot")         \
	X(AI_CPU, "ai_cpu",                                                                   \
	  "timed once in place: an AI CPU kernel has state that we cannot restore")           \
	X(CALLS_HOST, "calls_host", "timed once in place: it can call the host, as npu_printf does")

enum trace_stop {
#define X(constant, key, meaning) STOP_##constant,
	TRACE_STOPS(X)
#undef X
	STOP_COUNT
};

enum trace_snapshot {
	SNAPSHOT_NONE,
	SNAPSHOT_ALL,	    /* all of the device's live memory */
	SNAPSHOT_ARGUMENTS, /* only the allocations that the arguments point into */
};

/*
 * How the benching of a row went. With --cache both there is one for each half. It is not a call.
 */
struct trace_bench {
	uint32_t head;
	uint32_t kernel;
	uint32_t blocks;
	uint32_t signature;
	uint8_t stop;
	uint8_t snapshot;
	uint8_t clear_wanted;
	uint8_t reserved;
	uint32_t warm_ups; /* taken, and dropped */
	uint64_t snapshot_bytes;
	uint64_t restored_bytes; /* before each sample */
};

#endif
