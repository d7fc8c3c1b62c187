#include "core/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/session.h"

struct thread stranger = { .inside = true };
__thread struct thread *this_thread = &stranger;

static struct thread silent = { .inside = true };
static struct thread *threads;
static pthread_key_t farewell;

void thread_silence(void)
{
	this_thread = &silent;
}

/* A later destructor that calls the runtime attaches the thread again. */
static void detach(void *ended)
{
	registries_lock();
	((struct thread *)ended)->in_use = false;
	registries_unlock();
	this_thread = &stranger;
}

static struct thread *find_unused(void)
{
	struct thread *thread = threads;

	while (thread && thread->in_use)
		thread = thread->next;
	if (thread)
		return thread;
	if (!threads && pthread_key_create(&farewell, detach))
		return NULL;
	thread = aligned_alloc(_Alignof(struct thread), sizeof(*thread));
	if (!thread)
		return NULL;
	memset(thread, 0, sizeof(*thread));
	thread->next = threads;
	threads = thread;
	return thread;
}

struct thread *thread_attach(void)
{
	struct thread *thread;

	registries_lock();
	thread = find_unused();
	if (thread)
		thread->in_use = true;
	registries_unlock();
	if (!thread)
		return NULL;

	thread->inside = thread->running_callbacks = false;
	thread->errno_at = &errno;
	thread->context = NULL;
	thread->scope_changes_seen = 0;
	thread->window_generation = 0;
	thread->range = NULL;
	thread->configured = (struct configured_launch){ 0 };
	trace_cursor_assign(&thread->cursor, (uint32_t)syscall(SYS_gettid));
	pthread_setspecific(farewell, thread);
	return this_thread = thread;
}

uint64_t threads_count_launches(void)
{
	uint64_t launches = 0;

	registries_lock();
	for (const struct thread *thread = threads; thread; thread = thread->next)
		launches += thread->launches;
	registries_unlock();
	return launches;
}

bool threads_are_launching(void)
{
	bool launching = false;

	registries_lock();
	for (const struct thread *thread = threads; thread; thread = thread->next)
		launching |= thread != this_thread && thread->in_use && thread->inside &&
			     thread->launches;
	registries_unlock();
	return launching;
}

bool threads_are_in_window(uint32_t generation)
{
	bool inside = false;

	registries_lock();
	for (const struct thread *thread = threads; thread; thread = thread->next)
		inside |=
			thread->in_use && thread->inside && thread->window_generation == generation;
	registries_unlock();
	return inside;
}

void threads_after_fork_in_child(void)
{
	/* A fork from inside a call makes a helper of the runtime's, which is not the program. */
	this_thread = this_thread != &stranger && this_thread->inside ? &silent : &stranger;
	if (threads)
		pthread_setspecific(farewell, NULL);
	for (struct thread *thread = threads; thread; thread = thread->next) {
		thread->cursor = (struct trace_cursor){ 0 };
		thread->launches = 0;
		thread->in_use = false;
	}
}
