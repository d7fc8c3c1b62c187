#include "import/index.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

struct index_slot {
	uint64_t hash;
	struct index_entry *entry;
};

static void grow(struct index *index)
{
	size_t capacity = MAX_OF(2 * index->capacity, 64);
	struct index_slot *slots = allocate(capacity, sizeof(*slots));

	for (size_t from = 0; from < index->capacity; from++) {
		size_t to = index->slots[from].hash;

		if (!index->slots[from].entry)
			continue;
		while (slots[to & (capacity - 1)].entry)
			to++;
		slots[to & (capacity - 1)] = index->slots[from];
	}
	free(index->slots);
	index->slots = slots;
	index->capacity = capacity;
}

struct index_entry *index_find(struct index *index, struct obstack *pool, const void *key,
			       size_t size)
{
	uint64_t hash = hash_bytes(key, size);
	struct index_slot *slot;

	if (index->count >= index->capacity / 5 * 4)
		grow(index);
	for (size_t at = hash; (slot = &index->slots[at & (index->capacity - 1)])->entry; at++)
		if (slot->hash == hash && slot->entry->size == size &&
		    !memcmp(slot->entry->key, key, size))
			return slot->entry;
	*slot = (struct index_slot){ hash, pool_allocate(pool, sizeof(*slot->entry) + size) };
	slot->entry->size = size;
	memcpy(slot->entry->key, key, size);
	index->count++;
	return slot->entry;
}

const char *index_text(struct index *index, struct obstack *pool, const char *text)
{
	return text ? index_find(index, pool, text, strlen(text) + 1)->key : NULL;
}

uint64_t *index_count(struct index *index, struct obstack *pool, const char *text)
{
	struct index_entry *entry = index_find(index, pool, text, strlen(text));

	return entry->value = entry->value ?: pool_allocate(pool, sizeof(uint64_t));
}

uint64_t *index_nth(struct index *index, struct obstack *pool, const char *text, uint32_t round)
{
	uint64_t *calls = index_count(index, pool, pool_format(pool, "%s in %u", text, round));

	return index_count(index, pool, pool_format(pool, "%s at %zu", text, (size_t)(*calls)++));
}

void index_release(struct index *index)
{
	free(index->slots);
	*index = (struct index){ 0 };
}
