/* One sample: hold, clear, start event, a kernel, stop event, release. */
#ifndef NPUINJECT_MODES_SEQUENCE_H
#define NPUINJECT_MODES_SEQUENCE_H

#include "modes/sampler.h"

struct sequence {
	struct thread *thread;
	struct sampler *sampler;
	struct stream *stream;
	struct sample *sample;
	const char *kernel_name; /* the program's, also for the floor samples that come before it */
	float *time_out;
	bool of_graph;
	bool cold;
	bool unholdable;
	bool held;
	unsigned submissions;
};

/* How many tasks of ours a sample puts in the stream's queue. */
unsigned sequence_tasks(const struct sampler *sampler);

/* Queue the kernel between these two, with the stream's sequence lock held throughout. */
void sequence_open(struct sequence *sequence);
void sequence_close(struct sequence *sequence, const struct call *launch);

/* The same sequence around the empty kernel: before the first sample, and now and then later. */
void sequence_measure_floor_if_due(const struct sequence *next);

#endif
