#include "core/duty.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "core/thread.h"

enum {
	AWAKE,
	ASLEEP,
};

static struct duty *_Atomic duties;
static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int monitor_state; /* a futex */

void duty_wake(struct duty *duty)
{
	int saved_errno = errno;

	duty->woken = true;
	if (atomic_exchange(&monitor_state, AWAKE) == ASLEEP)
		syscall(SYS_futex, &monitor_state, FUTEX_WAKE_PRIVATE, 1);
	errno = saved_errno;
}

static void run_those_due(void)
{
	for (struct duty *duty = duties; duty; duty = duty->next) {
		uint64_t now = clock_ns(CLOCK_MONOTONIC);

		if (atomic_exchange(&duty->woken, false) || duty->due_ns <= now)
			duty->due_ns = duty->run(now);
	}
}

static uint64_t next_due(void)
{
	uint64_t due = DUTY_IDLE;

	for (const struct duty *duty = duties; duty; duty = duty->next)
		due = duty->woken ? 0 : MIN_OF(due, duty->due_ns);
	return due;
}

static void sleep_until_due(void)
{
	uint64_t due, now = clock_ns(CLOCK_MONOTONIC);

	/* Before looking, so that a wake is either seen here or ends the sleep. */
	monitor_state = ASLEEP;
	due = next_due();
	if (due > now) {
		struct timespec nap = { (time_t)((due - now) / NS_PER_SECOND),
					(long)((due - now) % NS_PER_SECOND) };

		syscall(SYS_futex, &monitor_state, FUTEX_WAIT_PRIVATE, ASLEEP,
			due == DUTY_IDLE ? NULL : &nap);
	}
	monitor_state = AWAKE;
}

static void *monitor(void *unused)
{
	thread_silence();
	for (;;) {
		run_those_due();
		sleep_until_due();
	}
	return unused;
}

static bool start_monitor(void)
{
	static int error;
	sigset_t all, before;
	pthread_t thread;

	if (error)
		return false;
	/* The thread inherits the mask: the program's signals must reach the program's threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, monitor, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error) {
		log_message("cannot start the background thread: %s", strerror(error));
		return false;
	}
	pthread_setname_np(thread, "npuinject");
	pthread_detach(thread);
	return true;
}

bool duty_start(struct duty *duty)
{
	if (duty->started)
		return true;
	pthread_mutex_lock(&start_lock);
	if (!duty->started && (duties || start_monitor())) {
		duty->next = duties;
		duties = duty;
		duty->started = true;
		duty_wake(duty);
	}
	pthread_mutex_unlock(&start_lock);
	return duty->started;
}

void duties_after_fork_in_child(void)
{
	for (struct duty *duty = duties; duty; duty = duty->next)
		duty->started = false;
	duties = NULL;
	monitor_state = AWAKE;
	pthread_mutex_init(&start_lock, NULL);
}
