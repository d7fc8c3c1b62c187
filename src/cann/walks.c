#include "cann/walks.h"

#include <pthread.h>
#include <time.h>

/* Walks read, and a fork writes. */
#define OPEN_GATE PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP
static pthread_rwlock_t gate = OPEN_GATE;
static __thread bool fork_has_gate;

bool walk_begin(void)
{
	return !pthread_rwlock_rdlock(&gate);
}

void walk_end(bool begun)
{
	if (begun)
		pthread_rwlock_unlock(&gate);
}

int walk_objects(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
	bool begun = walk_begin();
	int result = dl_iterate_phdr(visit, data);

	walk_end(begun);
	return result;
}

/* Not for ever, since a walk could be waiting for a lock that the forking thread holds. */
static void before_fork(void)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	fork_has_gate = !pthread_rwlock_timedwrlock(&gate, &deadline);
}

static void after_fork_in_parent(void)
{
	walk_end(fork_has_gate);
}

static void after_fork_in_child(void)
{
	gate = (pthread_rwlock_t)OPEN_GATE;
}

/* The oldest handlers run nearest to the fork, so the gate is taken after every other lock. */
__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
