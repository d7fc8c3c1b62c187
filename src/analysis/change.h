/* Whether a time changed between two sets of runs. docs/compare.md has the reasoning. */
#ifndef NPUINJECT_ANALYSIS_CHANGE_H
#define NPUINJECT_ANALYSIS_CHANGE_H

#include <stddef.h>

enum {
	MOST_FREEDOM = 200, /* more degrees count as this many */
	MOST_MORE_RUNS = 50,
};

/* What one run says of a time. Whole nanoseconds, so that a report holds it exactly. */
struct estimate {
	double us;
	double error_us;
};

/* Takes one or more samples in the order in which they were measured, and reorders them. */
struct estimate estimate_run(float *samples, size_t count);

/* When all that is known of a run is its mean, which the first launch can pull far off. */
struct estimate estimate_mean(double mean_us, double max_us, size_t count);

/* One time over the repeated runs of one side. */
struct runs {
	const double *us;
	const double *errors_us;
	size_t count;
};

double runs_mean(struct runs runs);

/* The variance between runs, over what is expected of a quiet machine. NAN: they do not tell. */
double runs_unrest(struct runs base, struct runs new);

enum verdict {
	VERDICT_SLOWER,
	VERDICT_UNSURE,
	VERDICT_ADDED,
	VERDICT_REMOVED,
	VERDICT_FASTER,
	VERDICT_SAME,
	VERDICT_KINDS,
};

/* What the changes of one comparison are judged by. Zero all but the first two. */
struct judge {
	size_t tests;  /* how many changes share the chance of a false alarm */
	double unrest; /* the median of runs_unrest(); NAN when there are too few */
	struct critical_values {
		double interval;
		double alarm;
	} by_freedom[MOST_FREEDOM + 1];
};

struct change {
	enum verdict verdict;
	double us;
	double margin_us;   /* half of the 95% interval */
	unsigned more_runs; /* a side, to settle an unsure one; 0 when MOST_MORE_RUNS would not */
};

/* Both sides need a run. A change within `limit_us` does not matter, however certain it is. */
struct change judge_change(struct judge *judge, struct runs base, struct runs new, double limit_us);

/* The value that Student's t exceeds with this chance, which is under a half. */
double student_critical(double chance, unsigned freedom);

#endif
