/*
 * What every part of the simulated runtime shares. One lock guards all of it: an entry point holds
 * it from start to end, except while it waits.
 */
#ifndef NPUINJECT_SIM_RT_RUNTIME_H
#define NPUINJECT_SIM_RT_RUNTIME_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "sim/device/l2.h"
#include "sim/model.h"
#include "sim/settings.h"

#define NEVER UINT64_MAX
#define NS_PER_MS UINT64_C(1000000)
#define MAX_STREAMS 2048

#define REQUIRE_OR(condition, code)  \
	do {                         \
		if (!(condition))    \
			return code; \
	} while (0)
#define REQUIRE(condition) REQUIRE_OR(condition, ACL_ERROR_RT_PARAM_INVALID)
#define REQUIRE_MEMORY(condition) REQUIRE_OR(condition, ACL_ERROR_RT_MEMORY_ALLOCATION)
#define REQUIRE_FEATURE(feature) REQUIRE_OR(chip_has(feature), ACL_ERROR_RT_FEATURE_NOT_SUPPORT)

#define QUOTA_TYPES 2 /* cube cores, and vector cores */

struct quota {
	bool is_set[QUOTA_TYPES];
	uint32_t cores[QUOTA_TYPES];
};

struct context {
	struct device *device;
	bool alive;
	struct stream *default_stream;
	unsigned synchronizing; /* threads that hold its list of streams */
	unsigned captures;
	bool stops_on_failure;
	int failure; /* for good, once it has stopped */
	uint64_t overflow_address;
};

struct device {
	int id;
	unsigned contexts;
	struct context primary;
	unsigned references; /* to the primary context */
	unsigned event_ids;
	struct quota quota;
	bool abnormal; /* a core has reported an error */
	unsigned idle_workers;
	uint64_t session; /* changes when the last context goes, and memory and code with it */
	LIST_HEAD(, block) blocks;
	uint64_t memory_used;
	uint64_t sync_address;
	struct arena notify_ids;
	struct l2 l2;

	TAILQ_HEAD(, stream) streams;
	bool stream_ids[MAX_STREAMS];
	uint64_t queued;
	struct task *turn; /* the task that runs; see engine.c */
	pthread_cond_t work;
};

struct thread {
	struct context *context;
	int last_error;
	bool quiet;
	int tid;
	bool has_submitted;
	uint32_t last_task, last_stream;
	rtArgsSizeInfo_t exception_info;
};

extern __thread struct thread this_thread;
extern atomic_bool back_end_has_ended;
extern struct device devices[MAX_DEVICES];

/* gate.c */
void runtime_lock(void);
void runtime_unlock(void);

#define UNLOCKED(call) (runtime_unlock(), (call), runtime_lock())

/* Sleeps, unlocked, until signalled or until the deadline on the wall clock. False after that. */
bool runtime_sleep(pthread_cond_t *condition, uint64_t deadline);
void condition_init(pthread_cond_t *condition);

/* The same, on the condition that all waiting calls share. */
bool await_progress(uint64_t deadline);
void announce_progress(void);

/* From the time-out of a synchronize call: -1 for none, and 0 is refused. */
int deadline_after(int32_t timeout_ms, uint64_t *deadline);

/* Says so once for each text, which must be a literal, and returns the code. */
int not_modelled(const char *name);

/* For the results that the real runtime does not keep as the thread's last error. */
static inline int quietly(int result)
{
	this_thread.quiet = result;
	return result;
}

static inline int quietly_unsupported(void)
{
	return quietly(ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
}

/* handle.c */
enum handle_kind {
	HANDLE_CONTEXT,
	HANDLE_STREAM,
	HANDLE_EVENT,
	HANDLE_NOTIFY,
	HANDLE_BINARY,
	HANDLE_FUNCTION,
	HANDLE_LAUNCH_ARGS,
	HANDLE_PHYSICAL,
	HANDLE_MODEL,
	HANDLE_TASK_GROUP,
	HANDLE_LABEL,
	HANDLE_LABEL_LIST,
	HANDLE_CONDITION,
};

/* A handle is the address of its object, and is good from new or add until free or remove. */
void *handle_new(enum handle_kind kind, size_t size);
void handle_free(enum handle_kind kind, void *object);
bool handle_add(enum handle_kind kind, const void *object);
void handle_remove(enum handle_kind kind, const void *object);
int handle_check(enum handle_kind kind, const void *handle);

/* callback.c: entries stay when their function goes, so a list can be walked without the lock. */
struct named_callback {
	struct named_callback *next;
	union {
		rtTaskFailCallback on_failure;
		rtsStreamStateCallback on_stream;
	};
	void *argument;
	char name[];
};

/* Adds an empty one if there is none. Null for want of memory. */
struct named_callback *callback_named(struct named_callback **list, const char *name);

/* context.c */
int current_context(struct context **context);
int current_device(struct device **device);
int check_device_id(int64_t id);
bool any_device_was_opened(void);

#endif
