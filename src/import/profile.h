/* The model that every report is made from: what ran, how often, and the times that were taken. */
#ifndef NPUINJECT_IMPORT_PROFILE_H
#define NPUINJECT_IMPORT_PROFILE_H

#include "import/activity.h"
#include "import/coverage.h"
#include "import/finding.h"
#include "import/graph.h"
#include "import/kernel.h"
#include "import/message.h"
#include "import/range.h"
#include "import/symbols.h"

enum grouping {
	BY_KERNEL,
	BY_OP,
	BY_CASE,
	BY_API,
	BY_STREAM,
	BY_RANGE,
	BY_SITE,
	BY_RANK, /* has no groups: see analysis/ranks.h */
};

extern const char *const grouping_names[]; /* ends with NULL */

static inline bool is_sum_of_rows(enum grouping grouping)
{
	return grouping == BY_KERNEL || grouping == BY_OP || grouping == BY_CASE;
}

/* The calls that have in common what the grouping asks for. The other members of `key` are zero. */
struct group {
	struct group_key {
		const char *api;
		const char *kernel;
		const char *site; /* its label */
		const char *file;
		const char *op;
		const char *case_name;
		const struct range *range;
		const struct process *process;
		int32_t device;
		int32_t stream;
	} key;
	const struct frame *frame; /* the first seen at the site */
	struct group *outer;	   /* of the range that this one lies in */
	size_t place;		   /* among the profile's */
	bool timed;		   /* device_us means something */
	uint64_t calls;
	uint64_t launches;
	uint64_t failed;
	uint64_t samples;
	uint64_t bytes;
	double host_us;
	double longest_us;
	double device_us;
};

/* A group's launches of one row that ran without a time of their own, as all do in `bench`. */
struct portion {
	const struct group *group;
	const struct kernel *kernel;
	uint64_t row_key;
	uint64_t launches;
};

/* How the run was made. NULL: no process said. */
struct conditions {
	const char *mode;
	const char *soc;
	const char *cann_version;
	const char *simulated;
	const char *cache;
	const char *clear_method;
	const char *clear_bytes;
	const char *clear_object;
	const char *floor_method;
	const char *floor_object;
};

struct profile {
	struct run run;
	enum grouping grouping;
	const char *globs; /* which kernels are in the rows and groups; NULL for all */
	struct conditions conditions;
	VECTOR(const char *) cards; /* the physical cards that were sampled, sorted */
	struct kernel_set kernels;
	VECTOR(struct group *) groups; /* not by op or case, which are sums of rows */
	VECTOR(struct portion *) portions;
	struct timing floor;
	struct graphs graphs;

	/* Of the whole run, whatever the globs. */
	uint64_t calls;
	uint64_t launches;
	uint64_t lost;
	uint64_t lost_launches;
	uint64_t overwritten_launches;
	struct sample_counts counts;
	struct findings findings;
	struct trace_tallies coverage;
	struct messages messages;
	struct activity stored_activity; /* of JSON reports; see activity_find() */
	bool has_stacks;
	bool mixed;	      /* its parts were made under different conditions */
	bool partial;	      /* it is from a report that left rows out */
	uint32_t stored_runs; /* 0 when it was read from traces */
};

/* Takes what run_open() takes. On failure, see run.refusal. Release the profile either way. */
bool profile_load(struct profile *profile, const char *path, enum grouping grouping,
		  const char *globs);
void profile_release(struct profile *profile);

/* Whether a condition has this value. */
bool condition_is(const char *condition, const char *value);

#endif
