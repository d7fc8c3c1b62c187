/*
 * A paused process records only in windows. The program's threads open and close those that go by
 * steps, so that their edges are exact; all that takes time is left to the keeper, on the monitor.
 */
#ifndef NPUINJECT_CORE_WINDOW_H
#define NPUINJECT_CORE_WINDOW_H

#include "base/control.h"
#include "core/call.h"
#include "core/duty.h"

struct window {
	const struct mode *mode;
	struct trace_output *annex; /* NULL: it goes into the process's own trace */
	uint32_t number;
	int64_t first_step; /* NO_STEP: window_open() opens it */
	uint64_t steps;	    /* 0: no limit */

	/* These are filled in. */
	enum window_state state;
	uint32_t generation; /* of the calls that are in it */
	struct clock_pair opened;
	struct clock_pair closed;
};

/* Makes the process idle. `standby` listens between windows; the keeper is woken at each edge. */
void windows_prepare(const struct mode *standby, struct duty *keeper);

/* A child has no window, and may count steps before its first call makes it idle. */
void windows_after_fork_in_child(void);

/* The way through the states. Each does nothing when the window is not in the state before. */
void window_arm(const struct window *wanted);
void window_open(void);
void window_close(void);
void window_retire(void);

/* Goes on in another annex, with no gap. */
void window_move(struct trace_output *annex);

void window_note_step(int64_t step);
struct window window_now(void);

extern _Atomic uint32_t window_generation __attribute__((visibility("hidden")));

void window_catch_up(struct thread *thread);

/* Before each call of a watched process: the call belongs to the window that it began in. */
static inline void window_follow(struct thread *thread)
{
	if (unlikely(thread->window_generation != window_generation))
		window_catch_up(thread);
}

#endif
