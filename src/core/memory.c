#include "core/memory.h"

#include <search.h>
#include <stdlib.h>

#include "base/macros.h"
#include "core/session.h"
#include "core/tensors.h"

/* Before the first allocation the range holds one address, which no program uses. */
#define NO_ADDRESS (UINT64_C(0xdead) << 48)

_Atomic uint64_t device_range_minus_lowest = -NO_ADDRESS;
_Atomic uint64_t device_range_width;

static void *allocations; /* a tsearch tree, in which ranges that overlap are equal */

static size_t allocation_count;

static struct freed_allocation last_freed[1024];
static size_t free_count;

static int compare(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct allocation *find(uintptr_t start, uintptr_t end)
{
	struct allocation **node =
		tfind(&(struct allocation){ .start = start, .end = end }, &allocations, compare);

	return node ? *node : NULL;
}

static void forget(struct allocation *allocation)
{
	tensors_displace(allocation->start, allocation->end);
	tdelete(allocation, &allocations, compare);
	allocation_count--;
	free(allocation);
}

/* In this order, so that a reader never finds the range narrower than it was. */
static void widen_range(uintptr_t start, uintptr_t end)
{
	static uint64_t lowest = NO_ADDRESS, highest;

	if (start >= lowest && end <= highest)
		return;
	lowest = MIN_OF(lowest, start);
	highest = MAX_OF(highest, end);
	device_range_width = highest - lowest;
	device_range_minus_lowest = -lowest;
}

static void add(struct allocation wanted)
{
	struct allocation *allocation;

	/* Whatever was there has gone, by a free that has yet to be noted. */
	while ((allocation = find(wanted.start, wanted.end)))
		forget(allocation);
	allocation = malloc(sizeof(*allocation));
	if (!allocation)
		return;
	*allocation = wanted;
	if (tsearch(allocation, &allocations, compare))
		allocation_count++;
	else
		free(allocation);
}

bool memory_find(uintptr_t address, struct allocation *found)
{
	const struct allocation *allocation;

	registries_lock();
	allocation = address + 1 ? find(address, address + 1) : NULL;
	if (allocation)
		*found = *allocation;
	registries_unlock();
	return allocation;
}

bool memory_find_freed(uintptr_t address, struct freed_allocation *found)
{
	bool held = false;

	registries_lock();
	for (size_t age = 1; !held && age <= MIN_OF(free_count, ARRAY_SIZE(last_freed)); age++) {
		*found = last_freed[(free_count - age) % ARRAY_SIZE(last_freed)];
		held = address >= found->was.start && address < found->was.end;
	}
	registries_unlock();
	return held;
}

static void note_free(struct allocation *allocation, uint64_t started)
{
	last_freed[free_count++ % ARRAY_SIZE(last_freed)] =
		(struct freed_allocation){ *allocation, started };
	forget(allocation);
}

bool memory_is_on_device(const void *address)
{
	struct allocation found;

	return range_holds(device_address_range(), (uintptr_t)address) &&
	       memory_find((uintptr_t)address, &found) && found.device != HOST_MEMORY;
}

/* twalk passes nothing of ours to its visitor. */
static struct allocation *listed;

static void list_one(const void *node, VISIT order, int depth)
{
	(void)depth;
	if (order == postorder || order == leaf)
		*listed++ = **(struct allocation *const *)node;
}

struct allocation *memory_list(int32_t device, size_t *count)
{
	struct allocation *list;
	size_t all;

	registries_lock();
	all = allocation_count;
	listed = list = calloc(all + 1, sizeof(*list));
	if (list)
		twalk(allocations, list_one);
	registries_unlock();

	*count = 0;
	for (size_t at = 0; list && at < all; at++)
		if (list[at].device == device)
			list[(*count)++] = list[at];
	return list;
}

void memory_forget_device(int32_t device, uint64_t closed_at)
{
	size_t count;
	struct allocation *list = memory_list(device, &count), *allocation;

	registries_lock();
	for (size_t at = 0; at < count; at++)
		if ((allocation = find(list[at].start, list[at].end)) &&
		    allocation->device == device && allocation->noted_at < closed_at)
			forget(allocation);
	registries_unlock();
	free(list);
}

/* A side without an address is a device symbol. */
static enum trace_direction direction_between(const void *to, const void *from)
{
	bool to_device = !to || memory_is_on_device(to);

	if (!from || memory_is_on_device(from))
		return to_device ? DEVICE_TO_DEVICE : DEVICE_TO_HOST;
	return to_device ? HOST_TO_DEVICE : HOST_TO_HOST;
}

static void note_allocation(const struct memory_operation *memory, int32_t device)
{
	uintptr_t start = (uintptr_t)memory->address, source = (uintptr_t)memory->source;
	const struct allocation *same = source ? find(source, source + 1) : NULL;
	uint64_t bytes = same ? same->end - source : memory->bytes;
	bool on_host = memory->on_host || memory->place == PLACE_HOST;

	/* Mapping pinned memory tells us nothing new. */
	if (memory->on_host && (same = find(start, start + 1)) && same->device == HOST_MEMORY)
		return;
	if (!on_host || memory->place == PLACE_DEVICE)
		widen_range(start, start + bytes);
	add((struct allocation){
		.start = start,
		.end = start + (bytes ? bytes : 1),
		.noted_at = clock_ticks(),
		.device = on_host ? HOST_MEMORY : device,
		.mapping = memory->place == PLACE_MAPPING,
	});
}

void memory_observe(struct memory_operation *memory, int32_t device, uint64_t started)
{
	uintptr_t start = (uintptr_t)memory->address;
	struct allocation *allocation;

	if (memory->action == TRACE_COPY && !memory->direction && (start || memory->source))
		memory->direction = direction_between(memory->address, memory->source);
	if (memory->action == TRACE_COPY || memory->action == TRACE_FILL || !start ||
	    memory->place == PLACE_ADDRESSES || memory->place == PLACE_PHYSICAL)
		return;

	registries_lock();
	if (memory->action == TRACE_ALLOCATE)
		note_allocation(memory, device);
	else if ((allocation = find(start, start + 1)) && allocation->noted_at < started &&
		 allocation->mapping == (memory->place == PLACE_MAPPING))
		note_free(allocation, started);
	registries_unlock();
}
