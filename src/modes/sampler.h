/* What one context needs for taking samples. Made on first use, dropped before the context ends. */
#ifndef NPUINJECT_MODES_SAMPLER_H
#define NPUINJECT_MODES_SAMPLER_H

#include "core/binaries.h"
#include "core/streams.h"
#include "inject/clear.h"
#include "inject/hold.h"

struct sampler {
	struct context *context;
	atomic_uint users;
	atomic_uint closers;
	atomic_uint synchronizers;
	atomic_bool ready;

	struct holder holder;
	struct clearer clearer;
	const struct device_kernel *empty; /* NULL: there is no floor */
	struct kernel *sweep_in_trace;
	struct kernel *empty_in_trace;

	/* The pool of samples, each with its events and gate. */
	atomic_uint made;
	atomic_uint taken;
	atomic_bool can_grow;
};

/* On the context's own thread. Returns NULL with the reason, or a sampler to leave later. */
struct sampler *sampler_enter(struct context *context, enum trace_outcome *refusal);
void sampler_leave(struct sampler *sampler);

/* A sample from the pool, when `tasks` more of ours fit in the stream's queue; else NULL. */
struct sample *sampler_take(struct sampler *sampler, const struct stream *stream, unsigned tasks);

/* Set-up makes calls that a capture refuses, so a capture begins only between these two. */
void samplers_pause_setup(void);
void samplers_resume_setup(void);

/* A device synchronize blocks the making of streams, and may itself be waiting for our thread. */
void sampler_note_synchronize(struct context *context, bool begins);

/* Waits for the stream's samples while they make progress. False if some had to be given up. */
enum drain {
	DRAIN_ALL,
	DRAIN_FINISHED /* gives up at once on those not known to be */
};
bool samples_drain(struct stream *stream, enum drain which);

/* New samples are refused in between. */
void sampler_close(struct context *context);
void sampler_reopen(struct context *context);

/* Of a closed one: drains, and lets go of everything, which it frees if `thread` is given. */
void sampler_empty(struct context *context, struct thread *thread);

/* The chip and the place of our kernels. The context must be the current one. */
struct target describe_target(const struct context *context);

uint64_t wait_deadline(void);

#endif
