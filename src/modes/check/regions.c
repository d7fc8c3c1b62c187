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

static struct region *find(uintptr_t start, uintptr_t end)
{
	struct region **node =
		start < end ? tfind(&(struct region){ start, end }, &regions, compare) : NULL;

	return node ? *node : NULL;
}

static void forget(uintptr_t start, uintptr_t end)
{
	for (struct region *region; (region = find(start, end)); free(region))
		tdelete(region, &regions, compare);
}

bool region_at(uintptr_t address, uintptr_t *start, uintptr_t *end)
{
	const struct region *region;

	pthread_mutex_lock(&lock);
	region = find(address, address + 1);
	if (region) {
		*start = region->start;
		*end = region->end;
	}
	pthread_mutex_unlock(&lock);
	return region;
}

uintptr_t region_next(uintptr_t start, uintptr_t end)
{
	pthread_mutex_lock(&lock);
	for (const struct region *region; (region = find(start, end));)
		end = MAX_OF(start, region->start);
	pthread_mutex_unlock(&lock);
	return end;
}

static void after_pool(struct call *call, const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;
	uintptr_t start = (uintptr_t)memory->address;
	struct region *region;

	(void)call;
	pthread_mutex_lock(&lock);
	if (memory->place == PLACE_REGION)
		forget(start, start + (memory->bytes ?: 1));
	if (memory->place == PLACE_REGION && memory->bytes && (region = malloc(sizeof(*region)))) {
		*region = (struct region){ start, start + memory->bytes };
		if (!tsearch(region, &regions, compare))
			free(region);
	}
	pthread_mutex_unlock(&lock);
}

/* Regions of memory that was there before may never have been taken back. */
static void after_memory(struct call *call, const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;

	if (call->result || memory->action != TRACE_ALLOCATE || memory->place != PLACE_DEVICE)
		return;
	pthread_mutex_lock(&lock);
	forget((uintptr_t)memory->address, (uintptr_t)memory->address + memory->bytes);
	pthread_mutex_unlock(&lock);
}

const struct mode region_hooks = {
	.on = {
		[OP_POOL] = { NULL, after_pool },
		[OP_MEMORY] = { NULL, after_memory },
	},
};
