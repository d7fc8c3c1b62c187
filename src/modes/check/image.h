/* Copies on the host of the device memory that a launch points at. */
#ifndef NPUINJECT_MODES_CHECK_IMAGE_H
#define NPUINJECT_MODES_CHECK_IMAGE_H

#include "base/intervals.h"
#include "modes/check/view.h"

enum {
	LARGEST_IMAGE = 1 << 30,
	/* Frameworks keep tensors this far apart, or less. */
	POOL_MARGIN = 512,
};

/* Which memory an image holds, and where. Windows are in order of address, and do not overlap. */
struct layout {
	struct window {
		struct interval memory;
		size_t offset;
	} * windows;
	size_t count;
	size_t bytes;
};

/* Whether it lies in living memory of the launch's own device. */
bool buffer_is_usable(const struct view *view, const struct buffer *buffer);

static inline struct interval buffer_bounds(const struct buffer *buffer)
{
	return (struct interval){ buffer->start, buffer->end };
}

/* The usable one that most likely holds the address, or else is nearest. There must be one. */
const struct buffer *buffer_nearest(const struct view *view, uintptr_t address);

/* A finding about those bytes, in the launch's buffer where they begin. */
struct finding finding_at(enum trace_finding_kind kind, const struct view *view,
			  struct interval bytes);

/* The surroundings of all usable buffers. False without memory. */
bool layout_plan(struct layout *layout, const struct view *view);
void layout_release(struct layout *layout);

/* Where in an image the address lies, which must be in a window. */
size_t layout_offset(const struct layout *layout, uintptr_t address);

/* These want the device idle. */
bool image_read(const struct layout *layout, uint8_t *image);
bool device_read(uint8_t *to, struct interval memory);
bool device_write(struct interval memory, const uint8_t *from);

#endif
