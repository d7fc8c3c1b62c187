/* What the launch in progress points at, worked out once for all checks. */
#ifndef NPUINJECT_MODES_CHECK_VIEW_H
#define NPUINJECT_MODES_CHECK_VIEW_H

#include "modes/check/blocks.h"
#include "modes/reach.h"
#include "modes/surround.h"

enum bounds {
	BOUNDS_OF_BLOCK, /* with the mappings that follow it, if it is one */
	BOUNDS_OF_REGION,
	BOUNDS_OF_TENSOR,
};

struct buffer {
	uintptr_t pointer; /* may lie outside the bounds: at their end, or in a guard */
	uintptr_t start;
	uintptr_t end;
	enum bounds bounds;
	aclDataType type;    /* ACL_DT_UNDEFINED unless a tensor says */
	uint32_t argument;   /* which word, from 1 */
	struct block *block; /* held; see its state, as it may have been freed */
};

struct view {
	struct deed deed;
	struct stream *stream;	    /* NULL when it is not known */
	enum trace_outcome refusal; /* NO_REFUSAL when the launch may be given device work */
	/* Read from the host only, and with 0 in the slots that the runtime fills in. */
	struct reach reach;
	/* One for each word that points into a block, in order. */
	struct buffer *buffers;
	size_t count;
};

/*
 * Of this thread's launch or replay, from its `before` to its `after`. Refused launches have one
 * too.
 */
const struct view *launch_view(void);

/* With the device idle: adds the arguments that lie in its memory, and last, their own address. */
void view_fetch_arguments(const struct launch *launch);

/* Launches, replays of graphs and other device work take their serials from one count. */
uint64_t next_serial(void);
uint64_t latest_serial(void);

/* False when no block is there. Otherwise let its block go when done. */
bool buffer_at(uintptr_t pointer, struct buffer *buffer);

/* A finding about a buffer, and about a launch or a copy unless that is NULL. */
struct finding finding_in(enum trace_finding_kind kind, const struct buffer *buffer,
			  const struct deed *deed);

#endif
