/* Samples that the device has yet to finish. A mode queues them, and the monitor collects them. */
#ifndef NPUINJECT_CORE_SAMPLES_H
#define NPUINJECT_CORE_SAMPLES_H

#include <pthread.h>
#include <stdatomic.h>

#include "cann/abi.h"
#include "core/duty.h"
#include "trace/writer.h"

struct context;
struct stream;

struct sample {
	aclrtEvent opened; /* before the clear; NULL when there is none */
	aclrtEvent start;
	aclrtEvent stop;
	aclrtNotify gate; /* NULL: the stream is not held */
	struct trace_slot slot;
	struct trace_sample result; /* has an outcome beforehand when the time is no good */
	float *time_out;	    /* also gets a good time, if it is not NULL */
	const char *kernel_name;
	uint64_t position;
	uint64_t task; /* the runtime's id for what it times, plus 1; 0 if unknown */
	bool of_graph;
	unsigned tasks; /* ours, in the stream's queue */
	struct sample *next;
};

/* Positions number everything that the process queues, on any stream, in order. */
struct stream_samples {
	struct sample *_Atomic oldest;
	struct sample *newest;
	atomic_uint tasks;
	uint64_t finished_through; /* the stream has run its work up to this position */
	uint64_t last_untimed;
	uint64_t last_sampled;
	uint64_t failed_task; /* as in a sample; its own may not have been queued yet */

	/* Held by a launch from its hold to its release. What follows is not under samples_lock. */
	pthread_mutex_t sequence_lock;
	bool stalled;
	/* For a replay's drain. */
	atomic_bool has_work;
	atomic_bool will_not_drain;
	atomic_int owed_error;
	atomic_uint drainers, destroyers;
	/* The program's other submissions, which take no lock as some of them block. */
	atomic_uint submissions_begun;
	atomic_uint submissions_ended;
};

struct context_samples {
	struct sample *spare;
	atomic_uint lost; /* from the pool: the device may still reach their events and gates */
	struct sampler *_Atomic sampler; /* the mode's */
	atomic_int taken_error;		 /* the latest that a wait of ours took */
	atomic_int told_error;		 /* the program's latest, until it next queues something */
};

/* Guards the structures above. Never held across a runtime call. */
void samples_lock(void);
void samples_unlock(void);

/* With the lock held. */
uint64_t samples_next_position(void);
void samples_queue(struct stream *stream, struct sample *sample);

struct sample *samples_take_spare(struct context *context);
void samples_give_spare(struct context *context, struct sample *sample);

/* Whether either has a sample that is known to be finished, and only awaits the collector. */
bool samples_are_ripe(const struct context *context, const struct stream *only);

/* Counts collected samples. The wait for it to pass `seen` is false at the monotonic deadline. */
uint64_t samples_progress(void);
bool samples_await_progress(uint64_t seen, uint64_t deadline_ns);

/* So that its time does not count. A graph's task is on no stream that we know, or a bound one. */
void samples_note_failure(int32_t device, struct stream *stream, uint32_t task);

/* Gives up on the stream's samples. Their events are never touched again. */
void samples_abandon(struct stream *stream);

/* The collector is started when the first sample is about to be taken. */
void samples_set_collector(struct duty *duty);
bool samples_have_collector(void);

/* The collector's side. It is woken when the demand rises. */
enum sample_demand {
	SAMPLES_NONE,
	SAMPLES_PENDING,
	SAMPLES_AWAITED,
};
enum sample_demand samples_demand(void);
struct sample *samples_borrow_oldest(struct stream *stream);
void samples_return(struct stream *stream, const struct trace_sample *result_if_finished);

#endif
