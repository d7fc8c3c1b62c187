#include "base/map.h"

#include <stdlib.h>

enum {
	FIRST_CAPACITY = 64
};

static void fill(struct map_slot *slot, uint64_t key, uint64_t subkey, uintptr_t value)
{
	slot->subkey = subkey;
	atomic_store_explicit(&slot->value, value, memory_order_relaxed);
	atomic_store_explicit(&slot->key, key, memory_order_release);
}

/* Where outgrown tables are kept it always doubles, so together they are smaller than the last. */
static size_t next_capacity(const struct map *map)
{
	const struct map_table *table = map->table;
	size_t held = 0;

	if (!table)
		return FIRST_CAPACITY;
	if (!map->readers_lock)
		return 2 * (table->mask + 1);
	for (size_t at = 0; at <= table->mask; at++)
		held += table->slots[at].value != 0;
	return (held > table->mask / 4 ? 2 : 1) * (table->mask + 1);
}

static struct map_table *grow(struct map *map)
{
	struct map_table *old = map->table;
	size_t capacity = next_capacity(map);
	struct map_table *table = calloc(1, sizeof(*table) + capacity * sizeof(table->slots[0]));
	bool found;

	if (!table)
		return NULL;
	table->mask = capacity - 1;
	map->used = 0;
	for (size_t at = 0; old && at <= old->mask; at++) {
		const struct map_slot *slot = &old->slots[at];

		if (!slot->value)
			continue;
		fill(map_probe(table, slot->key, slot->subkey, &found), slot->key, slot->subkey,
		     slot->value);
		map->used++;
	}
	if (map->readers_lock)
		free(old);
	else
		table->outgrown = old;
	atomic_store_explicit(&map->table, table, memory_order_release);
	return table;
}

bool map_put(struct map *map, uint64_t key, uint64_t subkey, uintptr_t value)
{
	struct map_table *table = map->table;
	struct map_slot *slot;
	bool found = false;

	if (!key)
		return false;
	slot = table ? map_probe(table, key, subkey, &found) : NULL;
	if (found) {
		atomic_store_explicit(&slot->value, value, memory_order_release);
		return true;
	}
	if (!value)
		return true;
	if (!table || map->used >= table->mask / 2) {
		table = grow(map);
		if (!table)
			return false;
		slot = map_probe(table, key, subkey, &found);
	}
	fill(slot, key, subkey, value);
	map->used++;
	return true;
}

void map_release(struct map *map)
{
	for (struct map_table *table = map->table, *next; table; table = next) {
		next = table->outgrown;
		free(table);
	}
	map->table = NULL;
	map->used = 0;
}
