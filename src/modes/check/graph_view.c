#include "modes/check/graph_view.h"

#include <stdlib.h>

#include "base/intervals.h"
#include "core/graphs.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map pointers; /* by the kernel that stands for a graph: a set of single addresses */

static struct intervals *pointers_of(const struct kernel *whole)
{
	struct intervals *set = (struct intervals *)map_get(&pointers, (uintptr_t)whole, 0);

	if (set || !(set = calloc(1, sizeof(*set))) ||
	    map_put(&pointers, (uintptr_t)whole, 0, (uintptr_t)set))
		return set;
	free(set);
	return NULL;
}

void graph_view_note(const struct view *launch)
{
	const struct graph *graph = launch->stream ? launch->stream->in.graph : NULL;
	struct intervals *set;

	if (!graph)
		return;
	pthread_mutex_lock(&lock);
	set = pointers_of(graph->whole);
	for (size_t at = 0; set && at < launch->count; at++)
		intervals_add(set, (struct interval){ launch->buffers[at].pointer,
						      launch->buffers[at].pointer + 1 });
	pthread_mutex_unlock(&lock);
}

void graph_view_forget(struct call *call, const struct operation *operation)
{
	const struct graph *graph = graph_find(operation->model);
	struct intervals *set;

	(void)call;
	pthread_mutex_lock(&lock);
	if (graph && (set = pointers_of(graph->whole)))
		intervals_release(set);
	pthread_mutex_unlock(&lock);
}

void graph_view_open(struct view *replay)
{
	const struct intervals *set;

	pthread_mutex_lock(&lock);
	set = pointers_of(replay->deed.kernel);
	replay->count = 0;
	replay->buffers = set ? calloc(set->count + 1, sizeof(*replay->buffers)) : NULL;
	for (size_t at = 0; replay->buffers && at < set->count; at++)
		replay->count += buffer_at(set->each[at].start, &replay->buffers[replay->count]);
	pthread_mutex_unlock(&lock);
}

void graph_view_close(struct view *replay)
{
	while (replay->count)
		block_let_go(replay->buffers[--replay->count].block);
	free(replay->buffers);
	replay->buffers = NULL;
}
