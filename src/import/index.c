#include "import/index.h"

#include <string.h>

struct entry {
	void *value;
	size_t size;
	char key[];
};

static struct entry *find_entry(struct map *index, struct obstack *pool, const void *key,
				size_t size)
{
	uint64_t hash = hash_bytes(key, size) | 1, collisions = 0;
	struct entry *entry;

	for (; (entry = (struct entry *)map_get(index, hash, collisions)); collisions++)
		if (entry->size == size && !memcmp(entry->key, key, size))
			return entry;
	entry = pool_allocate(pool, sizeof(*entry) + size);
	entry->size = size;
	memcpy(entry->key, key, size);
	return allocated(map_put(index, hash, collisions, (uintptr_t)entry) ? entry : NULL);
}

void **index_slot(struct map *index, struct obstack *pool, const void *key, size_t size)
{
	return &find_entry(index, pool, key, size)->value;
}

const char *index_text(struct map *index, struct obstack *pool, const char *text)
{
	return text ? find_entry(index, pool, text, strlen(text) + 1)->key : NULL;
}
