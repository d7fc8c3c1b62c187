#include "rpc/server.h"

#include <inttypes.h>

#include "base/background.h"
#include "base/log.h"
#include "rpc/channel.h"
#include "rpc/links.h"

enum {
	/* A kernel that has just called is likely to call again. */
	SPIN_NS = 50000,
	/* After that it naps, so that a call waits at most this share of the silence before it. */
	NAP_SHARE = 4,
	LONGEST_NAP_NS = 10000000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t wanted, caught_up;
static enum {
	NOT_STARTED,
	RUNNING,
	UNAVAILABLE
} state;
static _Atomic uint64_t asked, launches;
static uint64_t answered;

static bool wait_until(pthread_cond_t *condition, uint64_t ns)
{
	return !pthread_cond_timedwait(
		condition, &lock,
		&(struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) });
}

static void nap(uint64_t launches_seen, uint64_t until)
{
	pthread_mutex_lock(&lock);
	if (asked == answered && launches == launches_seen) {
		if (links_are_busy())
			wait_until(&wanted, until);
		else
			pthread_cond_wait(&wanted, &lock);
	}
	pthread_mutex_unlock(&lock);
}

static void answer(uint64_t question)
{
	channels_obey();
	channels_serve();
	log_end_line();
	pthread_mutex_lock(&lock);
	answered = question;
	pthread_cond_broadcast(&caught_up);
	pthread_mutex_unlock(&lock);
}

static void *run(void *unused)
{
	uint64_t launches_seen = 0, heard_at = 0;

	thread_silence();
	for (;;) {
		bool heard = launches != launches_seen;
		uint64_t now;

		launches_seen = launches;
		if (asked != answered)
			answer(asked);
		heard |= channels_serve();
		now = clock_ns(CLOCK_MONOTONIC);
		if (heard)
			heard_at = now;
		else if (now - heard_at > SPIN_NS)
			nap(launches_seen,
			    now + MIN_OF((now - heard_at) / NAP_SHARE, (uint64_t)LONGEST_NAP_NS));
	}
	return unused;
}

static bool start(void)
{
	pthread_condattr_t monotonic;

	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&wanted, &monotonic);
	pthread_cond_init(&caught_up, &monotonic);
	return background_start("npuinject-rpc", run);
}

bool server_catch_up(void)
{
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + seconds_to_ns(session.options.wait_limit);
	uint64_t question;
	bool done;

	pthread_mutex_lock(&lock);
	if (state == NOT_STARTED)
		state = start() ? RUNNING : UNAVAILABLE;
	question = ++asked;
	pthread_cond_signal(&wanted);
	while (state == RUNNING && answered < question && wait_until(&caught_up, deadline))
		;
	done = answered >= question;
	pthread_mutex_unlock(&lock);
	if (!done && state == RUNNING)
		log_once(
			"the thread that serves kernels is stuck after %" PRIu64
			" s, so their messages may be late or lost; --wait-limit changes that wait",
			session.options.wait_limit);
	return done;
}

void server_rouse(void)
{
	pthread_mutex_lock(&lock);
	launches++;
	pthread_cond_signal(&wanted);
	pthread_mutex_unlock(&lock);
}
