#include "cann/walks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
	NAP_US = 50,
	MOST_NAPS = 10000,
};

/* Counts and no lock, so that the child can simply begin again. */
static atomic_int walks, forks;
static __thread int own_forks;

void walk_begin(void)
{
	for (walks++; forks && !own_forks; walks++) {
		walks--;
		while (forks)
			usleep(NAP_US);
	}
}

void walk_end(void)
{
	walks--;
}

int walk_objects(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
	int result;

	walk_begin();
	result = dl_iterate_phdr(visit, data);
	walk_end();
	return result;
}

/* Not for ever, since a walk could be waiting for a lock that the forking thread holds. */
static void before_fork(void)
{
	own_forks++;
	forks++;
	for (int naps = 0; walks > 0 && naps < MOST_NAPS; naps++)
		usleep(NAP_US);
}

static void after_fork_in_parent(void)
{
	forks--;
	own_forks--;
}

static void after_fork_in_child(void)
{
	walks = forks = own_forks = 0;
}

/* The oldest handlers run nearest to the fork, so walks are held up after every lock is taken. */
__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
