#include "import/range.h"

#include <stdlib.h>
#include <string.h>

static const struct range *find_child(struct ranges *ranges, struct trace_reader *reader,
				      const struct range *parent,
				      const struct trace_range *definition)
{
	struct obstack *pool = ranges->pool;
	struct range range = { .parent = parent };
	struct index_entry *entry;

	if (parent &&
	    (parent->depth == DEEPEST_RANGE || strlen(parent->path) >= LONGEST_RANGE_PATH))
		return parent;
	range.name = index_text(&ranges->texts, pool, trace_label(reader, definition->name) ?: "");
	range.domain = index_text(&ranges->texts, pool, trace_label(reader, definition->domain));
	entry = index_find(&ranges->index, pool, &range, offsetof(struct range, path));
	if (!entry->value) {
		range.depth = parent ? parent->depth + 1 : 1;
		range.path = pool_format(pool, "%s%s%s%s%s", parent ? parent->path : "",
					 parent ? "/" : "", range.domain ?: "",
					 range.domain ? ":" : "", range.name);
		entry->value = pool_copy(pool, &range, sizeof(range));
	}
	return entry->value;
}

static const struct range *known(const struct ranges *ranges, uint32_t id)
{
	return id < ranges->by_id.count ? ranges->by_id.items[id] : NULL;
}

/* No recursion: ranges that are started and never ended nest as deep as the run is long. */
const struct range *ranges_find(struct ranges *ranges, struct trace_reader *reader, uint32_t id)
{
	VECTOR(const struct trace_range *) unknown = { 0 };
	const struct trace_range *definition;
	const struct range *range;

	while (!(range = known(ranges, id)) && (definition = trace_range(reader, id))) {
		*VECTOR_ADD(&unknown) = definition;
		id = definition->parent;
	}
	while (unknown.count) {
		definition = unknown.items[--unknown.count];
		range = find_child(ranges, reader, range, definition);
		while (ranges->by_id.count <= definition->id)
			*VECTOR_ADD(&ranges->by_id) = NULL;
		ranges->by_id.items[definition->id] = range;
	}
	free(unknown.items);
	return range;
}

void ranges_end_file(struct ranges *ranges)
{
	ranges->by_id.count = 0;
}

void ranges_release(struct ranges *ranges)
{
	index_release(&ranges->texts);
	index_release(&ranges->index);
	free(ranges->by_id.items);
}
