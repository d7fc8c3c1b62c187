#include "inject/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "cann/calls.h"

enum {
	COPY_ALIGNMENT = 512,
	/*
	 * Changes are found to this size, so a tensor inside a framework's pool is restored alone.
	 */
	BLOCK_BYTES = 64 << 10,
	READ_BYTES = 64 * BLOCK_BYTES,
};

static bool append(struct span_list *list, struct span span)
{
	if (!list->each || list->count == list->capacity) {
		size_t capacity = 2 * list->capacity + 16;
		struct span *each = realloc(list->each, capacity * sizeof(*each));

		if (!each)
			return false;
		list->each = each;
		list->capacity = capacity;
	}
	list->each[list->count++] = span;
	list->bytes += span.bytes;
	return true;
}

bool snapshot_add(struct snapshot *snapshot, uintptr_t start, size_t bytes)
{
	return append(&snapshot->saved, (struct span){ .at = (uint8_t *)start, .bytes = bytes });
}

bool snapshot_take(struct snapshot *snapshot)
{
	struct span_list *saved = &snapshot->saved;
	uint8_t *next;

	if (!saved->count)
		return true;
	if (cann_allocate(&snapshot->store, saved->bytes + saved->count * COPY_ALIGNMENT)) {
		snapshot->store = NULL;
		return false;
	}
	next = snapshot->store;
	for (struct span *span = saved->each; span < saved->each + saved->count; span++) {
		span->copy = next;
		next += ROUND_UP(span->bytes, COPY_ALIGNMENT);
		if (cann_copy(span->copy, span->at, span->bytes, ACL_MEMCPY_DEVICE_TO_DEVICE))
			return false;
	}
	return true;
}

/* One copy cannot cross from one allocation into the next, so blocks join only within a span. */
static bool note_change(struct span_list *changed, const struct span *span, size_t offset,
			size_t bytes)
{
	struct span *last = offset && changed->count ? &changed->each[changed->count - 1] : NULL;

	if (!last || last->at + last->bytes != span->at + offset)
		return append(changed,
			      (struct span){ span->at + offset, bytes, span->copy + offset });
	last->bytes += bytes;
	changed->bytes += bytes;
	return true;
}

static bool compare_span(struct span_list *changed, const struct span *span, uint8_t *now,
			 uint8_t *then)
{
	for (size_t offset = 0, read; offset < span->bytes; offset += read) {
		read = MIN_OF(span->bytes - offset, (size_t)READ_BYTES);
		if (cann_copy(now, span->at + offset, read, ACL_MEMCPY_DEVICE_TO_HOST) ||
		    cann_copy(then, span->copy + offset, read, ACL_MEMCPY_DEVICE_TO_HOST))
			return false;
		for (size_t at = 0, bytes; at < read; at += bytes) {
			bytes = MIN_OF(read - at, (size_t)BLOCK_BYTES);
			if (memcmp(now + at, then + at, bytes) != 0 &&
			    !note_change(changed, span, offset + at, bytes))
				return false;
		}
	}
	return true;
}

static bool compare_spans(struct span_list *changed, const struct span *spans, size_t count)
{
	uint8_t *both = malloc((size_t)2 * READ_BYTES);
	bool compared = both;

	for (size_t at = 0; compared && at < count; at++)
		compared = compare_span(changed, &spans[at], both, both + READ_BYTES);
	free(both);
	return compared;
}

bool snapshot_find_changes(struct snapshot *snapshot)
{
	return compare_spans(&snapshot->changed, snapshot->saved.each, snapshot->saved.count);
}

int snapshot_queue_undo(const struct snapshot *snapshot, aclrtStream stream)
{
	const struct span *spans = snapshot->changed.each;
	int error = 0;

	for (size_t at = 0; !error && at < snapshot->changed.count; at++)
		error = cann_queue_copy(spans[at].at, spans[at].copy, spans[at].bytes, stream);
	return error;
}

static bool put_back(const struct span *span)
{
	return !cann_copy(span->at, span->copy, span->bytes, ACL_MEMCPY_DEVICE_TO_DEVICE);
}

/* Memory that refuses a copy may be read-only, and then has no block that differs. */
static bool put_back_changes(const struct span *span)
{
	struct span_list changed = { 0 };
	bool all = compare_spans(&changed, span, 1);

	for (size_t at = 0; at < changed.count; at++)
		all &= put_back(&changed.each[at]);
	free(changed.each);
	return all;
}

bool snapshot_restore(const struct snapshot *snapshot)
{
	const struct span *spans = snapshot->saved.each;
	bool all = true;

	for (size_t at = 0; at < snapshot->saved.count; at++)
		all &= put_back(&spans[at]) || put_back_changes(&spans[at]);
	return all;
}

void snapshot_release(struct snapshot *snapshot, bool device_is_idle)
{
	if (snapshot->store && device_is_idle)
		cann_free(snapshot->store);
	free(snapshot->saved.each);
	free(snapshot->changed.each);
	*snapshot = (struct snapshot){ 0 };
}
