/* The exported rt functions, and what each does around its model. */
#define MODEL_LINKAGE __attribute__((weak))

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"
#include "sim/rt/runtime.h"

EXPORTED const char npusim_marker[] = "npuinject simulator";

__thread struct thread this_thread;
atomic_bool back_end_has_ended;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress;
static bool started, forked;
static _Atomic int refusal; /* the result of every call, once the runtime is out of service */

void runtime_lock(void)
{
	pthread_mutex_lock(&lock);
}

void runtime_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void condition_init(pthread_cond_t *condition)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(condition, &attributes);
	pthread_condattr_destroy(&attributes);
}

bool runtime_sleep(pthread_cond_t *condition, uint64_t deadline)
{
	struct timespec until = { (time_t)(deadline / NS_PER_SECOND),
				  (long)(deadline % NS_PER_SECOND) };

	if (deadline == NEVER)
		return !pthread_cond_wait(condition, &lock);
	return !pthread_cond_timedwait(condition, &lock, &until);
}

bool await_progress(uint64_t deadline)
{
	return runtime_sleep(&progress, deadline);
}

void announce_progress(void)
{
	pthread_cond_broadcast(&progress);
}

int deadline_after(int32_t timeout_ms, uint64_t *deadline)
{
	REQUIRE(timeout_ms == -1 || timeout_ms > 0);
	*deadline = timeout_ms < 0 ? NEVER : clock_ns(CLOCK_MONOTONIC) + timeout_ms * NS_PER_MS;
	return 0;
}

static void after_fork_in_child(void)
{
	this_thread.tid = 0;
	forked = any_device_was_opened();
	runtime_unlock();
}

static void shut_down(void)
{
	refusal = ACL_ERROR_RT_INTERNAL_ERROR;
}

/* The real runtime ends in a static destructor, which takes this place among the exit handlers. */
__attribute__((constructor)) static void on_load(void)
{
	condition_init(&progress);
	atexit(shut_down);
}

static void end_back_end(void)
{
	back_end_has_ended = true;
}

int not_modelled(const char *name)
{
	static struct map said;

	if (!map_get(&said, (uintptr_t)name, 0))
		say("%s is not modelled", name);
	map_put(&said, (uintptr_t)name, 0, true);
	return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}

static int enter(const char *name, bool modelled)
{
	runtime_lock();
	if (!this_thread.tid)
		this_thread.tid = (int)syscall(SYS_gettid);
	if (!started) {
		started = true;
		/* The real one opens its chip's library now, and that is the first to end. */
		atexit(end_back_end);
		pthread_atfork(runtime_lock, runtime_unlock, after_fork_in_child);
		if (!settings_read())
			refusal = ACL_ERROR_RT_NO_DEVICE;
	}
	if (forked) {
		say_once("a process that was forked after a device was set cannot use the runtime");
		return ACL_ERROR_RT_INTERNAL_ERROR;
	}
	TRY(refusal);
	TRY(injected_failure(name));
	return modelled ? 0 : not_modelled(name);
}

static int leave(int result, int program_errno)
{
	/* The codes below those of the rt layer are the ACL layer's own, which it does not keep. */
	if (result >= ACL_ERROR_RT_PARAM_INVALID && !this_thread.quiet)
		this_thread.last_error = result;
	/* A callback's calls are made inside another. */
	this_thread.quiet = false;
	runtime_unlock();
	errno = program_errno;
	return result;
}

int npusim_admit(const char *name, bool modelled)
{
	int program_errno = errno;

	return leave(enter(name, modelled), program_errno);
}

#define EXPORT_STATUS(name)                                                                   \
	RESULT_##name name PARAMETERS_##name                                                  \
	{                                                                                     \
		int program_errno = errno, refused = enter(#name, sim_##name);                \
                                                                                              \
		return leave(refused ? refused : sim_##name ARGUMENTS_##name, program_errno); \
	}

/* Of the rt functions without a result code, only those that return nothing have a model. */
#define EXPORT_OTHER(name)                           \
	RESULT_##name name PARAMETERS_##name         \
	{                                            \
		int program_errno = errno;           \
                                                     \
		if (!enter(#name, sim_##name))       \
			sim_##name ARGUMENTS_##name; \
		leave(0, program_errno);             \
		return (RESULT_##name)0;             \
	}

RT_ENTRIES(EXPORT_STATUS, EXPORT_OTHER)
