/* Which guards a reading covers, and who is to answer for each. */
#ifndef NPUINJECT_MODES_CHECK_WATCH_LIST_H
#define NPUINJECT_MODES_CHECK_WATCH_LIST_H

#include "modes/check/view.h"
#include "modes/check/watch.h"

/* It holds its blocks until it is dropped. */
struct watch_list {
	struct watch *each;
	size_t count;
};

/* `alone`: no other stream has work that could have done the damage. */
struct watch_list watch_arguments(const struct view *view, struct stream *stream, struct use use,
				  bool alone);

/* A launch that went into a graph leaves its blocks to be watched behind each replay. */
void watch_note_captured(const struct view *view);
struct watch_list watch_graphs(const struct deed *replay, int32_t device);

/* Of the live blocks and of the freed, each up to `most_blocks`. The live ones take turns. */
struct watch_list watch_all(int32_t device, size_t most_blocks, size_t most_bytes);

void watch_list_drop(struct watch_list *list);

#endif
