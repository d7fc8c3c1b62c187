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

/* A number that goes with the text, and is 0 at first. */
uint64_t *index_count(struct index *index, struct obstack *pool, const char *text);

/* Likewise, but the nth call with a text in one round gets that of the nth in any other. */
uint64_t *index_nth(struct index *index, struct obstack *pool, const char *text, uint32_t round);

void index_release(struct index *index);

#endif
