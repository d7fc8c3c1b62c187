/*
 * The entries of a registry whose objects have ended, oldest first. They rest for a while, because
 * the call that ended one may still be using it. We cannot wait for handles to come back instead:
 * our entry may have taken the heap address of the runtime's object.
 * Use it with the registries locked.
 */
#ifndef NPUINJECT_CORE_RETIRED_H
#define NPUINJECT_CORE_RETIRED_H

#include <sys/queue.h>

enum {
	RESTING_ENTRIES = 64
};

/* A member of each entry. */
struct retiree {
	TAILQ_ENTRY(retiree) link;
	void *entry; /* NULL unless it is listed */
};

struct retired {
	TAILQ_HEAD(, retiree) queue;
	unsigned count;
};

#define RETIRED_INITIALIZER(list)                             \
	{                                                     \
		.queue = TAILQ_HEAD_INITIALIZER((list).queue) \
	}

/* Each does nothing when it has been done. */
void retired_add(struct retired *list, struct retiree *retiree, void *entry);
void retired_remove(struct retired *list, struct retiree *retiree);

/* The oldest entry, if it has rested enough to be given to a new handle. It stays listed. */
void *retired_oldest(const struct retired *list);

#endif
