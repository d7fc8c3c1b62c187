/*
 * The monitor: one background thread, which serves a list of duties and sleeps while none is due.
 * It takes no signals, has no context, and its runtime calls pass through the wrappers unrecorded.
 */
#ifndef NPUINJECT_CORE_DUTY_H
#define NPUINJECT_CORE_DUTY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/datagram.h"

#define DUTY_IDLE UINT64_MAX

/* Define one statically, with only the first two filled in. */
struct duty {
	/*
	 * Does what is to be done without waiting, as the other duties wait for it. Returns when to
	 * run next, on CLOCK_MONOTONIC, or DUTY_IDLE. A wake makes it run sooner.
	 */
	uint64_t (*run)(uint64_t now_ns);
	/* If there is one and it is open, a datagram also makes it run. Empty ones mean nothing. */
	struct endpoint *endpoint;

	atomic_bool started;
	atomic_bool woken;
	uint64_t due_ns;
	struct duty *next;
};

/*
 * Lists the duty, to run at once; the first also starts the thread. Costs one load when it is
 * listed already. False, which has been said, when there can be no thread.
 */
bool duty_start(struct duty *duty);

/* From any thread, with any lock held. A wake during a run brings another run. */
void duty_wake(struct duty *duty);

/* A child has no thread, no duties and none of their endpoints, until it starts one again. */
void duties_after_fork_in_child(void);

#endif
