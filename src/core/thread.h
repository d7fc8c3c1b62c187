#ifndef NPUINJECT_CORE_THREAD_H
#define NPUINJECT_CORE_THREAD_H

#include <stdatomic.h>

#include "cann/abi.h"
#include "trace/writer.h"

/* Never freed: when a thread ends, the next new one takes its place and the rest of its chunk. */
struct thread {
	struct trace_cursor cursor;
	/*
	 * The guard: calls made while it is set are the runtime's or ours, and pass straight
	 * through.
	 */
	atomic_bool inside;
	bool running_callbacks;
	bool in_use;
	uint8_t collective_depth; /* how many HCCL calls it is in */
	int *errno_at;
	_Atomic uint64_t launches;

	struct context *context;
	uint32_t context_generation;
	struct stream *last_stream; /* that it launched on; only a guess at the next */

	_Atomic uint32_t window_generation; /* that its cursor was set for */
	uint32_t scope_changes_seen;
	const struct range *range;

	/* What rtConfigureCall left for rtLaunch. The arguments' builder has this as its handle. */
	struct configured_launch {
		aclrtStream stream;
		uint32_t blocks;
	} configured;

	struct thread *next;
} __attribute__((aligned(64)));

/* Stands for a thread until its first call. Its guard is set, so one test turns both away. */
extern struct thread stranger __attribute__((visibility("hidden")));

/* A preloaded library may use the fastest TLS model. */
extern __thread struct thread *this_thread
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* No other thread writes the guard, so its own can read it as a plain byte, which is quicker. */
static inline bool thread_is_inside(const struct thread *own)
{
	return *(const bool *)&own->inside;
}

/* Makes every call of this thread pass straight through. */
void thread_silence(void);

/* Starts recording this thread. Returns NULL, and changes nothing, when memory runs out. */
struct thread *thread_attach(void);

/* Only this thread writes the count, so it needs no locked instruction. */
static inline void thread_count_launch(struct thread *thread)
{
	atomic_store_explicit(&thread->launches,
			      atomic_load_explicit(&thread->launches, memory_order_relaxed) + 1,
			      memory_order_relaxed);
}

uint64_t threads_count_launches(void);

/* Whether another thread that has launched kernels is in the runtime right now. */
bool threads_are_launching(void);

/* Whether a call that began in that generation of windows is under way. */
bool threads_are_in_window(uint32_t generation);

void threads_after_fork_in_child(void);

#endif
