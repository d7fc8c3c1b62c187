#include "core/window.h"

_Atomic uint32_t window_generation; /* stays 0 in a process without windows */

/* Never held for more than a few stores. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct window window = { .first_step = NO_STEP };
static const struct mode *standby_listener;
static struct duty *keeper_duty;

void windows_after_fork_in_child(void)
{
	pthread_mutex_init(&lock, NULL);
	window = (struct window){ .first_step = NO_STEP };
}

void windows_prepare(const struct mode *standby, struct duty *keeper)
{
	standby_listener = standby;
	keeper_duty = keeper;
	window_generation++;
	session_listen(LISTENER_MODE, standby);
	session_watch(WATCH_WINDOWS, true);
	session_watch(WATCH_AWAKE, false);
}

static void begin(void)
{
	window.state = WINDOW_OPEN;
	window.opened = clock_pair_now();
	session_watch(WATCH_AWAKE, true);
	session_listen(LISTENER_MODE, window.mode);
	window.generation = ++window_generation;
	duty_wake(keeper_duty);
}

/*
 * Calls stay watched until it retires, since a sample in progress needs the others to keep clear.
 */
static void end(void)
{
	window.closed = clock_pair_now();
	if (window.state == WINDOW_ARMED)
		window.opened = window.closed;
	window.state = WINDOW_CLOSING;
	window_generation++;
	session_listen(LISTENER_MODE, standby_listener);
	duty_wake(keeper_duty);
}

void window_arm(const struct window *wanted)
{
	pthread_mutex_lock(&lock);
	if (window.state == WINDOW_IDLE) {
		window = *wanted;
		window.state = WINDOW_ARMED;
	}
	pthread_mutex_unlock(&lock);
}

void window_open(void)
{
	pthread_mutex_lock(&lock);
	if (window.state == WINDOW_ARMED)
		begin();
	pthread_mutex_unlock(&lock);
}

void window_close(void)
{
	pthread_mutex_lock(&lock);
	if (window.state == WINDOW_ARMED || window.state == WINDOW_OPEN)
		end();
	pthread_mutex_unlock(&lock);
}

void window_retire(void)
{
	pthread_mutex_lock(&lock);
	if (window.state == WINDOW_CLOSING) {
		window.state = WINDOW_IDLE;
		session_watch(WATCH_AWAKE, false);
	}
	pthread_mutex_unlock(&lock);
}

void window_move(struct trace_output *annex)
{
	pthread_mutex_lock(&lock);
	window.annex = annex;
	window.generation = ++window_generation;
	pthread_mutex_unlock(&lock);
}

void window_note_step(int64_t step)
{
	pthread_mutex_lock(&lock);
	if (window.state == WINDOW_ARMED && window.first_step == NEXT_STEP)
		window.first_step = step;
	if (window.state == WINDOW_ARMED && window.first_step >= 0 && step >= window.first_step)
		begin();
	/* A count that starts again from a lower number ends it too. */
	if (window.state == WINDOW_OPEN && window.steps &&
	    (uint64_t)(step - window.first_step) >= window.steps)
		end();
	pthread_mutex_unlock(&lock);
}

struct window window_now(void)
{
	struct window now;

	pthread_mutex_lock(&lock);
	now = window;
	pthread_mutex_unlock(&lock);
	return now;
}

void window_catch_up(struct thread *thread)
{
	pthread_mutex_lock(&lock);
	thread->window_generation = window_generation;
	if (window.state == WINDOW_OPEN)
		trace_cursor_direct(&thread->cursor, window.annex, window.number);
	else
		trace_cursor_mute(&thread->cursor);
	pthread_mutex_unlock(&lock);
}
