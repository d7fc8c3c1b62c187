/*
 * Experiments on one launch, while the device is ours alone. Arguments do not say what a kernel
 * reads or writes. What it writes shows in memory; what it reads shows when it is run again with
 * those bytes changed.
 */
#ifndef NPUINJECT_MODES_CHECK_TRIAL_H
#define NPUINJECT_MODES_CHECK_TRIAL_H

#include "modes/check/image.h"

/* Once it is not sound, no more replays are made. */
enum trial_state {
	TRIAL_SOUND,
	TRIAL_UNSTEADY, /* its outputs differ between identical replays */
	TRIAL_FAULTED,	/* a replay failed on the device */
	TRIAL_STALLED,	/* a replay waited for something, and may still be running */
	TRIAL_SPOILED,	/* a call of ours failed */
};

struct trial {
	const struct view *view;
	const struct launch *launch; /* NULL for a graph */
	struct thread *thread;
	struct layout layout;
	/* Images, from before and after the program's own pass. NULL unless it was watched. */
	uint8_t *before;
	uint8_t *after;
	uint8_t *replayed; /* NULL unless it can be replayed */
	struct intervals outputs;
	struct snapshot snapshot;
	enum trial_state state;
	bool disturbed; /* memory is not as the program's pass left it */
};

/* Before the launch. Each tallies why it cannot, does nothing twice, and needs the one above. */
bool trial_watch(struct trial *trial);
bool trial_prepare_replays(struct trial *trial);

/* After the program's pass has finished. */
void trial_observe(struct trial *trial);

/* What that pass changed inside its buffers. */
void trial_find_writes(const struct trial *trial, struct intervals *written);

/* Replays it unchanged, and gives the first outputs that differ. They are empty after a fault. */
bool trial_differs(struct trial *trial, struct interval *effect);

struct dependence {
	struct interval cause;
	struct interval effect; /* empty: with other bytes there, the kernel fails */
};

/* Whether its outputs depend on any of these bytes of the layout. `kind` is what that would be. */
bool trial_depends(struct trial *trial, enum trace_finding_kind kind,
		   const struct intervals *suspects, struct dependence *dependence);

/* A sentence on the effect, for a finding's details. */
void trial_describe(const struct trial *trial, const struct dependence *dependence, char *text,
		    size_t size);

/* Leaves the program its result, and frees everything. */
void trial_end(struct trial *trial);

#endif
