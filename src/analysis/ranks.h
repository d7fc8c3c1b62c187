/* A job's ranks side by side: which one keeps the others waiting, and why. */
#ifndef NPUINJECT_ANALYSIS_RANKS_H
#define NPUINJECT_ANALYSIS_RANKS_H

#include "import/profile.h"

/* The tasks of one operator or graph on one rank. */
struct rank_work {
	const char *name; /* equal names have equal addresses */
	uint64_t count;
	uint64_t samples;
	double us; /* of the samples */
};

/* All processes with that rank, in all repetitions. */
struct rank {
	int32_t number; /* -1: it has none, though others have */
	int32_t device; /* the first that it used; -1 for none */
	const char *host;
	uint32_t processes;
	uint64_t launches;
	uint64_t collectives;
	uint64_t shared; /* of those, the ones that the run has another rank's part of */
	uint64_t last;	 /* how often it was the last to enter */
	double wait_us;	 /* from its entries to the last rank's */
	double late_us;	 /* from the others' mean entry to its own, when that is later */
	double synchronize_us;
	double device_us; /* a task without a sample counts as the mean. NAN: none has one */
	VECTOR(struct rank_work) work;
};

/* A zeroed one is empty. */
struct ranks {
	VECTOR(struct rank) list; /* by number */
	bool by_place;		  /* no process had a rank, so hosts and devices were numbered */
	bool has_collectives;
	double skew_us; /* the most by which a host's clock had to be corrected */

	/* NULL when none stands out. Without collectives, the one with the most device time. */
	const struct rank *straggler;
	const char *culprit; /* what takes longer there; NULL when no kernel does */
	double culprit_us;
	double usual_us; /* of the same on the other ranks: their median */
};

/* Reads the traces again, one at a time. The texts go in the pool. */
void ranks_find(struct ranks *ranks, const struct profile *profile, struct obstack *pool);
void ranks_release(struct ranks *ranks);

#endif
