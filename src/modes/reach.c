#include "modes/reach.h"

#include <stdlib.h>

#include "cann/calls.h"
#include "core/memory.h"
#include "core/session.h"

void reach_read(struct reach *reach, struct kernel *kernel, const struct launch *launch)
{
	const struct arguments *arguments = &launch->arguments;
	size_t size = arguments_read(kernel, launch, (uint8_t *)reach->words);
	bool on_device = arguments->form == ARGUMENTS_UNSEEN && memory_is_on_device(arguments->at);

	if (on_device && !cann_copy(reach->words, arguments->at,
				    MIN_OF(arguments->bytes, (size_t)SEEN_ARGUMENT_BYTES),
				    ACL_MEMCPY_DEVICE_TO_HOST))
		size = arguments->bytes;
	reach->count = MIN_OF(size, (size_t)SEEN_ARGUMENT_BYTES) / sizeof(reach->words[0]);
	reach->complete =
		size <= SEEN_ARGUMENT_BYTES && (size || arguments->form == ARGUMENTS_ARRAY);
	if (arguments->form == ARGUMENTS_UNSEEN)
		reach->words[reach->count++] = (uintptr_t)arguments->at;
}

bool reach_has_host_memory(const struct reach *reach)
{
	struct allocation found;

	for (size_t at = 0; at < reach->count; at++)
		if (memory_find(reach->words[at], &found) && found.device == HOST_MEMORY)
			return true;
	return false;
}

static bool points_into(const struct reach *reach, const struct allocation *allocation)
{
	for (size_t at = 0; at < reach->count; at++)
		if (reach->words[at] >= allocation->start && reach->words[at] < allocation->end)
			return true;
	return false;
}

/* With no `reach`, all of them. */
static bool save(const struct allocation *list, size_t count, const struct reach *reach,
		 struct snapshot *snapshot)
{
	bool added = true, taken = false;

	for (size_t at = 0; added && at < count; at++) {
		/* A buffer that begins in one mapping may run on through those that follow it. */
		taken = !reach || points_into(reach, &list[at]) ||
			(taken && list[at].mapping && list[at - 1].mapping &&
			 list[at - 1].end == list[at].start);
		added = !taken ||
			snapshot_add(snapshot, list[at].start, list[at].end - list[at].start);
	}
	if (added && (reach || snapshot->saved.bytes <= session.options.snapshot_limit) &&
	    snapshot_take(snapshot))
		return true;
	snapshot_release(snapshot, true);
	return false;
}

enum trace_snapshot reach_save(const struct reach *reach, int32_t device, struct snapshot *snapshot)
{
	size_t count;
	struct allocation *list = memory_list(device, &count);
	enum trace_snapshot scope = SNAPSHOT_NONE;

	if (list && save(list, count, NULL, snapshot))
		scope = SNAPSHOT_ALL;
	else if (list && reach->complete && save(list, count, reach, snapshot))
		scope = SNAPSHOT_ARGUMENTS;
	free(list);
	return scope;
}
