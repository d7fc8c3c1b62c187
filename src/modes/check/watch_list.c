#include "modes/check/watch_list.h"

#include <stdlib.h>

#include "modes/check/pointers.h"
#include "modes/check/traffic.h"

enum {
	FREED_BYTES_PER_LAUNCH = 128 << 10
};

static struct watch_list list_for(size_t blocks)
{
	return (struct watch_list){ .each = malloc((blocks + 1) * WATCHES_PER_BLOCK *
						   sizeof(struct watch)) };
}

/* With the blocks locked. Returns the first that it added; they run to the list's end. */
static struct watch *add_block(struct watch_list *list, struct block *block, uintptr_t from,
			       size_t most)
{
	struct watch *first = list->each + list->count;
	size_t added = list->each ? watches_of(block, from, most, first) : 0;

	block->holds += (unsigned)added;
	list->count += added;
	return first;
}

void watch_list_drop(struct watch_list *list)
{
	while (list->count)
		block_let_go(list->each[--list->count].block);
	free(list->each);
}

static enum trace_certainty certainty_of(const struct block *block, struct stream *stream,
					 uint64_t serial, bool alone)
{
	if (block->unprobed.serial > block->clean_through)
		return BLAME_POSSIBLE;
	for (const struct use *other = block->uses; other < block->uses + REMEMBERED_STREAMS;
	     other++)
		if (other->deed.kernel && !order_precedes(other->mark, stream))
			return BLAME_POSSIBLE;
	return alone && block->clean_through + 1 >= serial && latest_serial() == serial
		       ? BLAME_CERTAIN
		       : BLAME_LIKELY;
}

/* Of the arguments that point into one block, the nearest to the guard is the one to name. */
static uint32_t nearest_argument(const struct view *view, const struct buffer *best,
				 enum trace_finding_kind kind)
{
	for (const struct buffer *other = best + 1; other < view->buffers + view->count; other++) {
		bool nearer = kind == FINDING_OVERFLOW ? other->pointer > best->pointer
						       : other->pointer < best->pointer;

		if (other->block == best->block && seems_a_pointer(view, other) &&
		    (nearer || !seems_a_pointer(view, best)))
			best = other;
	}
	return best->argument;
}

struct watch_list watch_arguments(const struct view *view, struct stream *stream, struct use use,
				  bool alone)
{
	struct watch_list list = list_for(view->count);

	blocks_lock();
	for (const struct buffer *buffer = view->buffers; buffer < view->buffers + view->count;
	     buffer++) {
		struct block *block = buffer->block;

		use.deed.argument = buffer->argument;
		if (seems_a_pointer(view, buffer))
			block_note_use(block, &use);
		if (block->named_by == use.deed.serial)
			continue;
		block->named_by = use.deed.serial;
		block->users++;
		if (block->device == stream->context->device)
			for (struct watch *watch = add_block(&list, block, buffer->pointer,
							     FREED_BYTES_PER_LAUNCH);
			     watch < list.each + list.count; watch++) {
				watch->deed = use.deed;
				watch->deed.argument = nearest_argument(view, buffer, watch->kind);
				watch->certainty =
					certainty_of(block, stream, use.deed.serial, alone);
			}
	}
	blocks_unlock();
	return list;
}

void watch_note_captured(const struct view *view)
{
	blocks_lock();
	for (const struct buffer *buffer = view->buffers; buffer < view->buffers + view->count;
	     buffer++) {
		struct block *block = buffer->block;

		block->shared_in_graphs |=
			block->captured.kernel && block->captured.kernel != view->deed.kernel;
		if (block->captured.kernel)
			continue;
		block->captured = view->deed;
		block->captured.argument = buffer->argument;
	}
	blocks_unlock();
}

/* A replay is blamed on a kernel of the graph when that is the only one there to name the block. */
struct watch_list watch_graphs(const struct deed *replay, int32_t device)
{
	const struct block_list *live = blocks_in(BLOCK_LIVE);
	struct watch_list list;
	struct block *block;

	blocks_lock();
	list = list_for(live->count);
	TAILQ_FOREACH(block, &live->blocks, in_state) {
		if (!block->captured.kernel || block->device != device)
			continue;
		for (struct watch *watch = add_block(&list, block, 0, 0);
		     watch < list.each + list.count; watch++) {
			watch->deed = block->shared_in_graphs ? *replay : block->captured;
			watch->deed.serial = replay->serial;
			watch->replay = *replay;
			watch->certainty = block->unprobed.serial > block->clean_through
						   ? BLAME_POSSIBLE
						   : BLAME_LIKELY;
		}
	}
	blocks_unlock();
	return list;
}

/* Blocks that are held have a reading of their own to come, which knows better whom to blame. */
static void watch_some(struct watch_list *list, enum block_state state, int32_t device,
		       size_t most_blocks, size_t most_bytes, uint64_t clean_through)
{
	const struct block_list *all = blocks_in(state);
	struct block *block = TAILQ_FIRST(&all->blocks);

	for (size_t left = MIN_OF(all->count, most_blocks); left--;) {
		struct block *next = TAILQ_NEXT(block, in_state);

		if (!block->holds && block_is_on(block, device)) {
			add_block(list, block, 0, most_bytes);
			if (state == BLOCK_LIVE)
				block->clean_through = MAX_OF(block->clean_through, clean_through);
		}
		if (state == BLOCK_LIVE)
			block_requeue(block, false);
		block = next;
	}
}

struct watch_list watch_all(int32_t device, size_t most_blocks, size_t most_bytes)
{
	uint64_t latest = latest_serial(), clean_through = traffic_spares(NULL) ? latest : 0;
	struct watch_list list;

	blocks_lock();
	list = list_for(MIN_OF(blocks_in(BLOCK_LIVE)->count, most_blocks) +
			blocks_in(BLOCK_QUARANTINED)->count);
	watch_some(&list, BLOCK_LIVE, device, most_blocks, most_bytes, clean_through);
	watch_some(&list, BLOCK_QUARANTINED, device, most_blocks, most_bytes, clean_through);
	blocks_unlock();
	return list;
}
