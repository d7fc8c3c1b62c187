/* Sees each window through: its file, its times, and the wait for its last calls and samples. */
#ifndef NPUINJECT_MONITOR_KEEPER_H
#define NPUINJECT_MONITOR_KEEPER_H

#include "core/window.h"

struct keeper_setup {
	const struct mode *standby; /* listens between windows, and in those that only record */
	const struct mode *time;    /* NULL when this process cannot be timed */
	const char *folder;
	const char *run_id;
};

/* Who asked for a window, if they want to hear more of it. */
struct window_owner {
	struct duty *duty; /* woken when the state changes */
	/* Gets the path of each trace that is a run's of its own, once that is complete. */
	void (*deliver)(const char *path);
	/*
	 * Unless 0, the window is cut into hidden pieces of this length, which deliver() removes.
	 */
	_Atomic uint64_t piece_ns;
};

/* Leaves the process idle. A forked child calls it again. */
void keeper_prepare(const struct keeper_setup *setup);

/* False, with the reason, when there will be no such window. `owner` may be NULL. */
bool keeper_start(const struct window_request *request, const struct window_owner *owner,
		  struct option_error *refusal);
bool keeper_can_start(const struct window_request *request, struct option_error *refusal);
void keeper_stop(void);

/* After a change of piece_ns. */
void keeper_wake(void);

/* Returns the owner, while there is a window. */
const struct window_owner *keeper_status(struct window_status *status);

/* Completes the last window with what it has, and refuses further ones. */
void keeper_exit(void);

#endif
