/*
 * A hash map from a pair of words to a word, for registries that every launch reads and few calls
 * change. Readers take no lock; writers must exclude each other. A zeroed map is empty.
 */
#ifndef NPUINJECT_BASE_MAP_H
#define NPUINJECT_BASE_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/hash.h"
#include "base/macros.h"

struct map_slot {
	_Atomic uint64_t key; /* 0 in a free slot; written last */
	uint64_t subkey;
	_Atomic uintptr_t value;
};

struct map_table {
	size_t mask;
	struct map_table *outgrown; /* kept, since a reader may still be in it */
	struct map_slot slots[];
};

struct map {
	struct map_table *_Atomic table;
	size_t used;
	bool readers_lock; /* then tables can be freed, and removed keys take no room for long */
};

/*
 * Handles that were allocated together tend to be used together, so keys within a page get
 * neighbouring slots, and a large table costs few cache misses. Each page has its own stride.
 */
static inline struct map_slot *map_probe(struct map_table *table, uint64_t key, uint64_t subkey,
					 bool *found)
{
	uint64_t within_page = key & 0xff0;
	uint64_t hash = hash_word(key - within_page + subkey * HASH_GOLDEN);

	for (size_t at = hash + (within_page >> 4);; at += hash >> 32 | 1) {
		struct map_slot *slot = &table->slots[at & table->mask];
		uint64_t there = atomic_load_explicit(&slot->key, memory_order_acquire);

		*found = there != 0;
		if (unlikely(!there) || likely(there == key && slot->subkey == subkey))
			return slot;
	}
}

/* Returns 0 for a key that is not there. */
static inline uintptr_t map_get(const struct map *map, uint64_t key, uint64_t subkey)
{
	struct map_table *table = atomic_load_explicit(&map->table, memory_order_acquire);
	struct map_slot *slot;
	bool found;

	if (unlikely(!table))
		return 0;
	slot = map_probe(table, key, subkey, &found);
	return found ? atomic_load_explicit(&slot->value, memory_order_acquire) : 0;
}

/* A value of 0 removes the key. Fails when the key is 0 or memory runs out. */
bool map_put(struct map *map, uint64_t key, uint64_t subkey, uintptr_t value);

/* Only for a map that no other thread reads. */
void map_release(struct map *map);

#endif
