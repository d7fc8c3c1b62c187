#include "core/retired.h"

#include <stddef.h>

void retired_add(struct retired *list, struct retiree *retiree, void *entry)
{
	if (retiree->entry)
		return;
	retiree->entry = entry;
	TAILQ_INSERT_TAIL(&list->queue, retiree, link);
	list->count++;
}

void retired_remove(struct retired *list, struct retiree *retiree)
{
	if (!retiree->entry)
		return;
	retiree->entry = NULL;
	TAILQ_REMOVE(&list->queue, retiree, link);
	list->count--;
}

void *retired_oldest(const struct retired *list)
{
	return list->count > RESTING_ENTRIES ? TAILQ_FIRST(&list->queue)->entry : NULL;
}
