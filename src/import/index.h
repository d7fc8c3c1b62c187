/* Finds things by a key of any bytes. A zeroed index is empty. */
#ifndef NPUINJECT_IMPORT_INDEX_H
#define NPUINJECT_IMPORT_INDEX_H

#include <stdint.h>

#include "import/memory.h"

struct index_entry {
	void *value; /* NULL at first */
	size_t size;
	char key[];
};

struct index {
	struct index_slot *slots;
	size_t capacity;
	size_t count;
};

/* Adds the entry if it is new. Entries live in the pool, and outlast the index. */
struct index_entry *index_find(struct index *index, struct obstack *pool, const void *key,
			       size_t size);

/* The one copy of this text, so that equal texts have equal addresses. NULL for NULL. */
const char *index_text(struct index *index, struct obstack *pool, const char *text);

void index_release(struct index *index);

#endif
