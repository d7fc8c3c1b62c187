/* What a launch's sample can be trusted to mean. */
#ifndef NPUINJECT_IMPORT_SAMPLE_H
#define NPUINJECT_IMPORT_SAMPLE_H

#include "import/spans.h"
#include "trace/reader.h"

enum {
	OUTCOME_OTHER = OUTCOME_COUNT, /* from a later version, or damaged */
	OUTCOME_KINDS,
};

enum {
	STOP_OTHER = STOP_COUNT,
	STOP_KINDS,
};

extern const char *const stop_keys[STOP_KINDS];
extern const char *const stop_meanings[STOP_KINDS];
extern const char *const outcome_keys[OUTCOME_KINDS];
extern const char *const outcome_meanings[OUTCOME_KINDS];

/* The launch only made or edited a task of a graph, which runs later, or never. */
static inline bool outcome_is_deferred(unsigned outcome)
{
	return outcome == OUTCOME_CAPTURE || outcome == OUTCOME_TASK_UPDATE ||
	       outcome == OUTCOME_MODEL_STREAM;
}

/* All but the outcome is zero unless it was measured. */
struct sample {
	unsigned outcome;
	float device_us;
	bool clear_wanted;
	bool cleared;
	bool overlapped;
	bool cold;
	bool unheld;
	bool cooperating;
};

/* And has a time that makes sense. */
bool sample_is_measured(const struct trace_sample *sample);

/* When two streams of a device were both at work. */
struct overlaps {
	VECTOR(struct span) spans;
	uint64_t *seen_until; /* by stream */
	uint32_t largest_stream;
};

/* Reads the calls if it must, and rewinds. */
void overlaps_find(struct overlaps *overlaps, struct trace_reader *reader);
void overlaps_release(struct overlaps *overlaps);

struct sample sample_judge(const struct overlaps *overlaps, struct trace_reader *reader,
			   const struct trace_timed_launch *launch);

#endif
