/* When each rank entered each collective, on one clock. */
#ifndef NPUINJECT_ANALYSIS_MEETINGS_H
#define NPUINJECT_ANALYSIS_MEETINGS_H

#include "analysis/ranks.h"
#include "import/walk.h"

/* A zeroed one is empty. */
struct meetings {
	VECTOR(struct arrival) arrivals;
	VECTOR(struct attendee) processes;
	struct map numbers; /* by communicator and sequence: an index, plus 1 */
	size_t count;

	/* For the file being read. */
	struct map work_ends; /* by device */
	struct map follows;   /* by stream: how many arrivals its next task comes after */
	size_t known_done;
};

/* Then give it each of the process's moments. */
void meetings_begin_process(struct meetings *meetings, const struct process *process);
void meetings_add(struct meetings *meetings, struct walk *walk, const struct moment *moment);
void meetings_end_process(struct meetings *meetings, size_t rank_index);

/* Fills in the ranks' waits, and releases the meetings. Returns how long they went on for. */
double meetings_settle(struct meetings *meetings, struct ranks *ranks);

#endif
