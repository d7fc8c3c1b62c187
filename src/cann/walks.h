/*
 * Keeps forks out of our walks over the loaded objects. The C library leaves that list locked in
 * the child, whose next dlopen would then wait for ever.
 */
#ifndef NPUINJECT_CANN_WALKS_H
#define NPUINJECT_CANN_WALKS_H

#include <link.h>

/* In place of dl_iterate_phdr. */
int walk_objects(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);

/* Around other code that walks, as an unwinder does. */
void walk_begin(void);
void walk_end(void);

#endif
