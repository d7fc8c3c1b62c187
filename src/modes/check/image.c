#include "modes/check/image.h"

#include <stdlib.h>

#include "cann/calls.h"

bool buffer_is_usable(const struct view *view, const struct buffer *buffer)
{
	return buffer->block->state == BLOCK_LIVE &&
	       buffer->block->device == view->stream->context->device;
}

/* The buffer with its guards, or with a margin of its pool. */
static struct interval buffer_surroundings(const struct buffer *buffer)
{
	struct interval block = { buffer->block->base, MAX_OF(buffer->block->limit, buffer->end) };

	if (buffer->bounds == BOUNDS_OF_BLOCK)
		return block;
	return interval_common(
		block, (struct interval){ buffer->start - POOL_MARGIN, buffer->end + POOL_MARGIN });
}

static uint64_t distance(uintptr_t address, struct interval interval)
{
	if (address < interval.start)
		return interval.start - address;
	return address < interval.end ? 0 : address - interval.end + 1;
}

/* Arguments that point into one pool have the same bounds, and data follows its pointer. */
static bool is_nearer(const struct buffer *one, const struct buffer *other, uintptr_t address)
{
	uint64_t near = distance(address, buffer_bounds(one));
	uint64_t far = distance(address, buffer_bounds(other));

	return near != far ? near < far : address - one->pointer < address - other->pointer;
}

const struct buffer *buffer_nearest(const struct view *view, uintptr_t address)
{
	const struct buffer *nearest = NULL;

	for (const struct buffer *at = view->buffers; at < view->buffers + view->count; at++)
		if (buffer_is_usable(view, at) && (!nearest || is_nearer(at, nearest, address)))
			nearest = at;
	return nearest ? nearest : view->buffers;
}

struct finding finding_at(enum trace_finding_kind kind, const struct view *view,
			  struct interval bytes)
{
	const struct buffer *buffer = buffer_nearest(view, bytes.start);
	struct finding finding = finding_in(kind, buffer, &view->deed);

	finding.offset = (int64_t)(bytes.start - buffer->start);
	finding.bytes = interval_bytes(bytes);
	return finding;
}

static int compare_windows(const void *left, const void *right)
{
	const struct window *a = left, *b = right;

	return (a->memory.start > b->memory.start) - (a->memory.start < b->memory.start);
}

/* Those that only touch stay apart, since one copy cannot cross into another allocation. */
static void join_windows(struct layout *layout, size_t count)
{
	for (size_t at = 0; at < count; at++) {
		struct interval next = layout->windows[at].memory;
		struct window *last = layout->count ? &layout->windows[layout->count - 1] : NULL;

		if (last && next.start < last->memory.end) {
			last->memory.end = MAX_OF(last->memory.end, next.end);
		} else {
			last = &layout->windows[layout->count++];
			*last = (struct window){ next, layout->bytes };
		}
		layout->bytes = last->offset + interval_bytes(last->memory);
	}
}

bool layout_plan(struct layout *layout, const struct view *view)
{
	size_t count = 0;

	*layout = (struct layout){ .windows = calloc(view->count + 1, sizeof(struct window)) };
	if (!layout->windows)
		return false;
	for (const struct buffer *at = view->buffers; at < view->buffers + view->count; at++)
		if (buffer_is_usable(view, at))
			layout->windows[count++].memory = buffer_surroundings(at);
	qsort(layout->windows, count, sizeof(struct window), compare_windows);
	join_windows(layout, count);
	return true;
}

void layout_release(struct layout *layout)
{
	free(layout->windows);
	*layout = (struct layout){ 0 };
}

size_t layout_offset(const struct layout *layout, uintptr_t address)
{
	const struct window *window = layout->windows + layout->count - 1;

	while (window > layout->windows && address < window->memory.start)
		window--;
	return window->offset + (address - window->memory.start);
}

/* A mapping at a time. */
static bool copy(struct interval memory, uint8_t *to, const uint8_t *from)
{
	for (uintptr_t at = memory.start, end; at < memory.end; at = end) {
		size_t done = at - memory.start;
		struct allocation found;

		end = memory_find(at, &found) && found.mapping ? MIN_OF(found.end, memory.end)
							       : memory.end;
		if (to ? cann_copy(to + done, (void *)at, end - at, ACL_MEMCPY_DEVICE_TO_HOST)
		       : cann_copy((void *)at, from + done, end - at, ACL_MEMCPY_HOST_TO_DEVICE))
			return false;
	}
	return true;
}

bool device_read(uint8_t *to, struct interval memory)
{
	return copy(memory, to, NULL);
}

bool device_write(struct interval memory, const uint8_t *from)
{
	return copy(memory, NULL, from);
}

bool image_read(const struct layout *layout, uint8_t *image)
{
	for (size_t at = 0; at < layout->count; at++)
		if (!device_read(image + layout->windows[at].offset, layout->windows[at].memory))
			return false;
	return true;
}
