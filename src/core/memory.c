#include "core/memory.h"

#include <search.h>
#include <stdlib.h>

#include "core/session.h"
#include "core/tensors.h"

_Atomic uint64_t lowest_device_address = NO_ADDRESS;
_Atomic uint64_t highest_device_address;

struct allocation {
	uintptr_t start;
	uintptr_t end;
	uint64_t noted_at;
};

static void *allocations; /* a tsearch tree, in which ranges that overlap are equal */

static int compare(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct allocation *find(uintptr_t start, uintptr_t end)
{
	struct allocation **node =
		tfind(&(struct allocation){ start, end, 0 }, &allocations, compare);

	return node ? *node : NULL;
}

static void forget(struct allocation *allocation)
{
	tensors_displace(allocation->start, allocation->end);
	tdelete(allocation, &allocations, compare);
	free(allocation);
}

/* In this order, so that a reader never finds the highest below the lowest. */
static void widen_range(uintptr_t start, uintptr_t end)
{
	if (end > highest_device_address)
		highest_device_address = end;
	if (start < lowest_device_address)
		lowest_device_address = start;
}

static void add(uintptr_t start, uintptr_t end)
{
	struct allocation *allocation;

	widen_range(start, end);
	/* Whatever was there has gone, by a reset or by a free that has yet to be noted. */
	while ((allocation = find(start, end)))
		forget(allocation);
	allocation = malloc(sizeof(*allocation));
	if (!allocation)
		return;
	*allocation = (struct allocation){ start, end, clock_ticks() };
	if (!tsearch(allocation, &allocations, compare))
		free(allocation);
}

bool memory_is_on_device(const void *address)
{
	bool found;

	if (!range_holds(device_address_range(), (uintptr_t)address))
		return false;
	registries_lock();
	found = find((uintptr_t)address, (uintptr_t)address + 1);
	registries_unlock();
	return found;
}

/* A side without an address is a device symbol. */
static enum trace_direction direction_between(const void *to, const void *from)
{
	bool to_device = !to || memory_is_on_device(to);

	if (!from || memory_is_on_device(from))
		return to_device ? DEVICE_TO_DEVICE : DEVICE_TO_HOST;
	return to_device ? HOST_TO_DEVICE : HOST_TO_HOST;
}

void memory_observe(struct memory_operation *memory, uint64_t started)
{
	uintptr_t start = (uintptr_t)memory->address;
	struct allocation *allocation;

	if (memory->action == TRACE_COPY && !memory->direction && (start || memory->source))
		memory->direction = direction_between(memory->address, memory->source);
	if (memory->action == TRACE_COPY || memory->action == TRACE_FILL || !start ||
	    (memory->place != PLACE_DEVICE && memory->place != PLACE_MAPPING))
		return;

	registries_lock();
	if (memory->action == TRACE_ALLOCATE)
		add(start, start + (memory->bytes ? memory->bytes : 1));
	else if ((allocation = find(start, start + 1)) && allocation->noted_at < started)
		forget(allocation);
	registries_unlock();
}
