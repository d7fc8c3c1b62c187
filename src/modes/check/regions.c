#include "modes/check/regions.h"

#include <search.h>
#include <stdlib.h>

struct region {
	uintptr_t start;
	uintptr_t end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *regions; /* a tree in which those that overlap are equal */

static int compare(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct region *find(void *const *tree, uintptr_t start, uintptr_t end)
{
	struct region **node =
		start < end ? tfind(&(struct region){ start, end }, tree, compare) : NULL;

	return node ? *node : NULL;
}

static void forget(void **tree, uintptr_t start, uintptr_t end)
{
	for (struct region *region; (region = find(tree, start, end)); free(region))
		tdelete(region, tree, compare);
}

bool region_at(uintptr_t address, uintptr_t *start, uintptr_t *end)
{
	const struct region *region;

	pthread_mutex_lock(&lock);
	region = find(&regions, address, address + 1);
	if (region) {
		*start = region->start;
		*end = region->end;
	}
	pthread_mutex_unlock(&lock);
	return region;
}

static void after_pool(struct call *call, const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;
	uintptr_t start = (uintptr_t)memory->address;
	struct region *region;

	(void)call;
	if (memory->place != PLACE_REGION)
		return;
	pthread_mutex_lock(&lock);
	forget(&regions, start, start + (memory->bytes ?: 1));
	if (memory->bytes && (region = malloc(sizeof(*region)))) {
		*region = (struct region){ start, start + memory->bytes };
		if (!tsearch(region, &regions, compare))
			free(region);
	}
	pthread_mutex_unlock(&lock);
}

const struct mode region_hooks = { .on = { [OP_POOL] = { NULL, after_pool } } };
