#include "core/duty.h"

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/background.h"
#include "core/thread.h"

enum {
	AWAKE,
	ASLEEP,
	LISTENING,
};

enum {
	MOST_ENDPOINTS = 4,
	/*
	 * The program may close a descriptor that we are listening to, and nothing would tell us.
	 */
	LONGEST_LISTENING_SECONDS = 2,
};

static struct duty *_Atomic duties;
static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int monitor_state;	    /* a futex */
static const struct endpoint *_Atomic bell; /* one that it is listening to */

void duty_wake(struct duty *duty)
{
	int saved_errno = errno, was;
	const struct endpoint *heard;

	duty->woken = true;
	was = atomic_exchange(&monitor_state, AWAKE);
	heard = bell;
	/*
	 * No bytes, to our own address: harmless even if the descriptor has become the program's.
	 */
	if (was == LISTENING)
		endpoint_send(heard, &heard->address, "", 0);
	else if (was == ASLEEP)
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

/* The state comes before the look, so that a wake is either seen here or ends the sleep. */
static struct timespec fall_asleep(int state, uint64_t longest_seconds)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC), ns;

	monitor_state = state;
	ns = next_due();
	ns = ns > now ? MIN_OF(ns - now, seconds_to_ns(longest_seconds)) : 0;
	return (struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };
}

static void sleep_until_due(void)
{
	struct pollfd polled[MOST_ENDPOINTS];
	struct duty *listeners[MOST_ENDPOINTS];
	struct timespec nap;
	nfds_t count = 0;

	for (struct duty *duty = duties; duty && count < MOST_ENDPOINTS; duty = duty->next)
		if (duty->endpoint && duty->endpoint->inode) {
			bell = duty->endpoint;
			listeners[count] = duty;
			polled[count++] = (struct pollfd){ duty->endpoint->descriptor, POLLIN, 0 };
		}
	nap = count ? fall_asleep(LISTENING, LONGEST_LISTENING_SECONDS)
		    : fall_asleep(ASLEEP, INT32_MAX);
	if (count)
		ppoll(polled, count, &nap, NULL);
	else
		syscall(SYS_futex, &monitor_state, FUTEX_WAIT_PRIVATE, ASLEEP, &nap);
	monitor_state = AWAKE;
	while (count--)
		if (polled[count].revents || !endpoint_is_open(listeners[count]->endpoint))
			listeners[count]->woken = true;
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
	static bool failed;

	failed = failed || !background_start("npuinject", monitor);
	return !failed;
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
	for (struct duty *duty = duties; duty; duty = duty->next) {
		duty->started = false;
		if (duty->endpoint)
			endpoint_close(duty->endpoint);
	}
	duties = NULL;
	monitor_state = AWAKE;
	pthread_mutex_init(&start_lock, NULL);
}
