/* Finds things by a key of any bytes. The index is a map, which map_release() frees. */
#ifndef NPUINJECT_IMPORT_INDEX_H
#define NPUINJECT_IMPORT_INDEX_H

#include "base/map.h"
#include "import/memory.h"

/* The place for this key's value, NULL at first. A copy of the key goes into the pool. */
void **index_slot(struct map *index, struct obstack *pool, const void *key, size_t size);

/* The one copy of this text, so that equal texts have equal addresses. NULL for NULL. */
const char *index_text(struct map *index, struct obstack *pool, const char *text);

#endif
