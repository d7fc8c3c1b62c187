#include "modes/reach.h"

#include <stdlib.h>

#include "cann/calls.h"
#include "core/memory.h"
#include "core/session.h"

enum {
	LARGEST_TABLE = 64 << 10
};

size_t fetch_device_arguments(const struct arguments *arguments,
			      uint8_t bytes[static SEEN_ARGUMENT_BYTES])
{
	size_t seen = MIN_OF(arguments->bytes, (size_t)SEEN_ARGUMENT_BYTES);

	if (arguments->form != ARGUMENTS_UNSEEN || !seen || !memory_is_on_device(arguments->at) ||
	    cann_copy(bytes, arguments->at, seen, ACL_MEMCPY_DEVICE_TO_HOST))
		return 0;
	return arguments->bytes;
}

void reach_read(struct reach *reach, struct kernel *kernel, const struct launch *launch)
{
	const struct arguments *arguments = &launch->arguments;
	uint8_t *bytes = (uint8_t *)reach->words;
	size_t size =
		fetch_device_arguments(arguments, bytes) ?: arguments_read(kernel, launch, bytes);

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

struct selection {
	const struct allocation *list; /* in order of address */
	size_t count;
	bool *taken;
};

static int compare_to_allocation(const void *address, const void *entry)
{
	const struct allocation *allocation = entry;
	uint64_t word = *(const uint64_t *)address;

	return word < allocation->start ? -1 : word >= allocation->end;
}

static const struct allocation *take(struct selection *selection, uint64_t word)
{
	const struct allocation *hit = bsearch(&word, selection->list, selection->count,
					       sizeof(*hit), compare_to_allocation);

	if (hit)
		selection->taken[hit - selection->list] = true;
	return hit;
}

/* A small allocation may be a table of pointers. */
static void follow_pointers(struct selection *selection, const struct allocation *table)
{
	size_t bytes = table->end - table->start;
	uint64_t *words = bytes <= LARGEST_TABLE ? malloc(bytes) : NULL;

	if (words && !cann_copy(words, (void *)table->start, bytes, ACL_MEMCPY_DEVICE_TO_HOST))
		for (size_t at = 0; at < bytes / sizeof(*words); at++)
			take(selection, words[at]);
	free(words);
}

static void take_reached(struct selection *selection, const struct reach *reach)
{
	for (size_t at = 0; at < reach->count; at++) {
		const struct allocation *hit = take(selection, reach->words[at]);

		if (hit)
			follow_pointers(selection, hit);
	}
}

static bool save(const struct selection *selection, bool all, struct snapshot *snapshot)
{
	const struct allocation *list = selection->list;
	bool added = true, taken = false;

	for (size_t at = 0; added && at < selection->count; at++) {
		/* A buffer that begins in one mapping may run on through those that follow it. */
		taken = all || selection->taken[at] ||
			(taken && list[at].mapping && list[at - 1].mapping &&
			 list[at - 1].end == list[at].start);
		added = !taken ||
			snapshot_add(snapshot, list[at].start, list[at].end - list[at].start);
	}
	if (added && (!all || snapshot->saved.bytes <= session.options.snapshot_limit) &&
	    snapshot_take(snapshot))
		return true;
	snapshot_release(snapshot, true);
	return false;
}

enum trace_snapshot reach_save(const struct reach *reach, int32_t device, struct snapshot *snapshot)
{
	size_t count;
	struct allocation *list = memory_list(device, &count);
	struct selection selection = { list, count, list ? calloc(count + 1, sizeof(bool)) : NULL };
	enum trace_snapshot scope = SNAPSHOT_NONE;

	if (selection.taken && save(&selection, true, snapshot)) {
		scope = SNAPSHOT_ALL;
	} else if (selection.taken && reach->complete) {
		take_reached(&selection, reach);
		scope = save(&selection, false, snapshot) ? SNAPSHOT_ARGUMENTS : SNAPSHOT_NONE;
	}
	free(selection.taken);
	free(list);
	return scope;
}
