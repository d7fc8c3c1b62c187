/* Effects of allocations, copies and fills. */
#ifndef NPUINJECT_HOOKS_EFFECTS_MEMORY_H
#define NPUINJECT_HOOKS_EFFECTS_MEMORY_H

#include "effect.h"

#define MEMORY(action_, ...)           \
	OPERATION_WITH(MEMORY, memory, \
		       ((struct memory_operation){ .action = TRACE_##action_, __VA_ARGS__ }))

#define allocates(at, bytes_, place_) \
	MEMORY(ALLOCATE, .address = at, .bytes = bytes_, .place = place_)
#define frees(at, place_) MEMORY(FREE, .address = at, .place = place_)
#define allocates_managed(at, bytes_) \
	MEMORY(ALLOCATE, .address = at, .bytes = bytes_, .place = PLACE_DEVICE, .on_host = true)
#define frees_after_sync(at, place_) \
	MEMORY(FREE, .address = at, .place = place_, .syncs_context = true)
#define maps_host(at, bytes_, same_as)                                      \
	MEMORY(ALLOCATE, .address = at, .bytes = bytes_, .source = same_as, \
	       .place = PLACE_MAPPING, .on_host = true)
#define imports(at) MEMORY(ALLOCATE, .address = at, .place = PLACE_MAPPING, .imported = true)
#define shares_memory() OPERATION(SHARE)
#define asks_range(at, base, bytes) \
	OPERATION_WITH(ADDRESS_RANGE, range, ((struct range_query){ at, base, bytes }))
#define fills(at, bytes_) MEMORY(FILL, .address = at, .bytes = bytes_)
#define copies(to, from, bytes_, direction_) \
	MEMORY(COPY, .address = to, .source = from, .bytes = bytes_, .direction = direction_)

static inline enum trace_direction acl_direction(int kind)
{
	static const enum trace_direction directions[] = {
		[ACL_MEMCPY_HOST_TO_HOST] = HOST_TO_HOST,
		[ACL_MEMCPY_HOST_TO_DEVICE] = HOST_TO_DEVICE,
		[ACL_MEMCPY_DEVICE_TO_HOST] = DEVICE_TO_HOST,
		[ACL_MEMCPY_DEVICE_TO_DEVICE] = DEVICE_TO_DEVICE,
		[ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE] = HOST_TO_DEVICE,
		[ACL_MEMCPY_INNER_DEVICE_TO_DEVICE] = DEVICE_TO_DEVICE,
		[ACL_MEMCPY_INTER_DEVICE_TO_DEVICE] = DEVICE_TO_DEVICE,
	};

	return (size_t)kind < ARRAY_SIZE(directions) ? directions[kind] : DIRECTION_UNKNOWN;
}

static inline enum trace_direction rt_direction(int kind)
{
	static const enum trace_direction directions[] = {
		[RT_MEMCPY_HOST_TO_HOST] = HOST_TO_HOST,
		[RT_MEMCPY_HOST_TO_DEVICE] = HOST_TO_DEVICE,
		[RT_MEMCPY_DEVICE_TO_HOST] = DEVICE_TO_HOST,
		[RT_MEMCPY_DEVICE_TO_DEVICE] = DEVICE_TO_DEVICE,
		[RT_MEMCPY_ADDR_DEVICE_TO_DEVICE] = DEVICE_TO_DEVICE,
		[RT_MEMCPY_HOST_TO_DEVICE_EX] = HOST_TO_DEVICE,
		[RT_MEMCPY_DEVICE_TO_HOST_EX] = DEVICE_TO_HOST,
	};

	return (size_t)kind < ARRAY_SIZE(directions) ? directions[kind] : DIRECTION_UNKNOWN;
}

#define copies_rows(to, to_pitch, from, from_pitch, width, height, direction_)   \
	MEMORY(COPY, .address = to, .source = from, .bytes = (width) * (height), \
	       .rows = { height, to_pitch, from_pitch }, .direction = direction_)
#define copies_2d(ok, copy)                                                                  \
	(CAN_READ(ok, copy)                                                                  \
		 ? copies_rows((copy)->dst, (copy)->dstPitch, (copy)->src, (copy)->srcPitch, \
			       (copy)->width, (copy)->height, acl_direction((copy)->kind))   \
		 : copies(NULL, NULL, 0, DIRECTION_UNKNOWN))

static inline uint64_t sum_of(const size_t *sizes, size_t count)
{
	uint64_t sum = 0;

	while (count--)
		sum += sizes[count];
	return sum;
}

/* The runtime wants all copies of a batch to go the same way, so the first tells the direction. */
#define copies_batch(ok, to, from, sizes, count)                                               \
	MEMORY(COPY, .address = ok && count ? *(to) : NULL,                                    \
	       .source = ok && count ? *(from) : NULL, .bytes = ok ? sum_of(sizes, count) : 0, \
	       .batch = { to, from, sizes, count })

#endif
