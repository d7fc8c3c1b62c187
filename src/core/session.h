/* What holds for the whole process. Start-up fills it in before the first call is recorded. */
#ifndef NPUINJECT_CORE_SESSION_H
#define NPUINJECT_CORE_SESSION_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/options.h"
#include "core/operation.h"

struct call;

typedef void mode_hook(struct call *call, const struct operation *operation);

/* A mode is told of operations before the runtime sees them, and after they are recorded. */
struct mode {
	bool takes_samples;   /* each launch's record gets a slot, which the mode must complete */
	bool reads_arguments; /* before the launch */
	struct {
		mode_hook *before;
		mode_hook *after;
	} on[OP_COUNT];
	void (*exiting)(void);
	void (*window_ends)(void);	   /* the last chance to write into it */
	const struct mode *in_collectives; /* with no device work, for the calls that HCCL makes */
	/* Of a free that is not recorded. It may change `saved`. True: it keeps the memory. */
	bool (*freeing_within)(const struct memory_operation *memory);
};

/* Who is told of operations: in this order before one, and in the other after it. */
enum listener {
	LISTENER_STEPS,
	LISTENER_KILL,
	LISTENER_RPC,
	LISTENER_GRAPHS,
	LISTENER_COOPERATION,
	LISTENER_MODE,
	LISTENER_STAMPS,   /* reads them once the mode has waited for the device */
	LISTENER_WATCHDOG, /* last, to ask for the last task before another is queued */
	LISTENERS
};

/* The further bits of session.watching. */
enum {
	WATCH_WINDOWS = 1 << LISTENERS, /* the process records only in windows */
	WATCH_AWAKE = 2 << LISTENERS,	/* and has one */
	WATCH_UNUSUAL = 4 << LISTENERS, /* no launch is usual: it has a stack, or meets the exit */
};

/* Between windows most calls pass unseen, unless a listener needs them all. These three do not. */
static inline bool is_at_rest(uint32_t watching)
{
	return (watching & ~(1U << LISTENER_STEPS | 1U << LISTENER_STAMPS | 1U << LISTENER_MODE |
			     WATCH_UNUSUAL)) == WATCH_WINDOWS;
}

struct session {
	const struct mode *mode;
	const struct mode *_Atomic listeners[LISTENERS];
	const struct mode *rpc;	   /* listens once an object is loaded that calls the host */
	_Atomic uint32_t watching; /* a bit for each listener that is there */
	_Atomic uint32_t rests;	   /* how many have ended: what was noted before one may be stale */
	bool simulated;
	/* Forked from a process that had a device: the runtime here has lost its threads. */
	bool runtime_inherited;
	struct thread *_Atomic exiting_thread;
	void (*leave_runtime)(void); /* an exit handler: it runs each listener's `exiting`, once */
	struct options options;
	/* Guards changes to every registry. Never held across a runtime call. */
	pthread_mutex_t lock;
};

extern struct session session __attribute__((visibility("hidden")));

/* NULL for none. Calls that are under way end with the listeners that they began with. */
void session_listen(enum listener listener, const struct mode *hooks);
void session_watch(uint32_t bit, bool on);

static inline void registries_lock(void)
{
	pthread_mutex_lock(&session.lock);
}

static inline void registries_unlock(void)
{
	pthread_mutex_unlock(&session.lock);
}

#endif
