/* Was the device busy, or what was it waiting for? */
#ifndef NPUINJECT_IMPORT_ACTIVITY_H
#define NPUINJECT_IMPORT_ACTIVITY_H

#include "import/index.h"
#include "import/waits.h"

/* What a stream's time went to. Of the kinds of gap, a later one takes precedence. */
enum use {
	USE_BUSY,
	USE_DISPATCH, /* the next task was queued in time */
	USE_HOST,     /* it was not */
	USE_EVENT,    /* the stream was told to wait for another */
	USE_UNTIMED,  /* copies, collectives and launches without a sample may have run */
	USES,
};

enum {
	LONGEST_GAPS = 10
};

extern const char *const use_keys[USES];
extern const char *const use_time_keys[USES];

struct stream_name {
	const char *host;
	int32_t rank;
	uint32_t pid;
	int32_t device;
	int32_t stream;
};

/*
 * From the start of its first timed task to the end of its last, less our own kernels. Repetitions
 * are summed, under the name that the first has.
 */
struct stream_use {
	struct stream_name name;
	double span_us;
	double us[USES];
};

struct idle_gap {
	struct stream_name name;
	enum use cause;
	double us;
	double at_us; /* since the run began */
	const char *after;
	const char *before;
};

/* A zeroed one is empty. */
struct activity {
	VECTOR(struct stream_use) streams;
	struct index places;		    /* of streams in that list, until it is sorted */
	struct idle_gap gaps[LONGEST_GAPS]; /* known to be idle; the longest first */
	size_t gap_count;
	struct waiting waits[WAIT_KINDS];
	double lifetime_us; /* of the processes together, from their first calls; or NAN */
};

void activity_add_stream(struct activity *activity, struct obstack *pool,
			 const struct stream_use *use, uint32_t repetition);

/* Keeps it if it is among the longest, with copies of its kernels' names. */
void activity_add_gap(struct activity *activity, struct obstack *pool, struct idle_gap gap);

void activity_release(struct activity *activity);

#endif
