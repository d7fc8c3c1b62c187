#include "core/builders.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/map.h"
#include "core/session.h"

enum {
	/* Handles in the program's own memory are never destroyed, only reused. */
	MOST_BUILDERS = 4096,
	MOST_PIECES = 256,
	ALIGNMENT = 8,
};

/* A parameter that may be updated, or a buffer that is read at each launch. */
struct piece {
	const void *address;
	uint32_t offset;
	uint32_t buffer_bytes;
};

struct builder {
	uint32_t rests; /* as at its beginning */
	size_t size;
	size_t piece_count;
	struct piece pieces[MOST_PIECES];
	uint8_t bytes[SEEN_ARGUMENT_BYTES];
};

static struct map builders;

static struct builder *create(const void *handle)
{
	struct builder *builder = NULL;

	registries_lock();
	if (builders.used < MOST_BUILDERS)
		builder = calloc(1, sizeof(*builder));
	if (builder && !map_put(&builders, (uintptr_t)handle, 0, (uintptr_t)builder)) {
		free(builder);
		builder = NULL;
	}
	registries_unlock();
	if (!builder)
		log_once("no room to follow more than %d args handles; launches through further "
			 "ones "
			 "have no signature",
			 MOST_BUILDERS);
	return builder;
}

static void copy_seen_part(uint8_t *bytes, size_t offset, const void *value, size_t size)
{
	if (value && offset < SEEN_ARGUMENT_BYTES)
		memcpy(bytes + offset, value, MIN_OF(size, SEEN_ARGUMENT_BYTES - offset));
}

static void place(struct builder *builder, size_t offset, const void *value, size_t size)
{
	copy_seen_part(builder->bytes, offset, value, size);
	builder->size = MAX_OF(builder->size, offset + size);
}

static void append(struct builder *builder, const struct builder_operation *operation)
{
	bool buffer = operation->step == BUILDER_APPEND_BUFFER;
	size_t offset = ROUND_UP(builder->size, ALIGNMENT);

	place(builder, offset, buffer ? NULL : operation->value, operation->bytes);
	if (builder->piece_count < MOST_PIECES)
		builder->pieces[builder->piece_count++] = (struct piece){
			.address = buffer ? operation->value : operation->parameter,
			.offset = (uint32_t)offset,
			.buffer_bytes = buffer ? (uint32_t)operation->bytes : 0,
		};
}

void builder_apply(const struct builder_operation *operation)
{
	struct builder *builder =
		(struct builder *)map_get(&builders, (uintptr_t)operation->handle, 0);

	if (!builder && (operation->step == BUILDER_BEGIN || operation->step == BUILDER_PLACE))
		builder = create(operation->handle);
	if (!builder)
		return;

	switch (operation->step) {
	case BUILDER_BEGIN:
		memset(builder->bytes, 0, MIN_OF(builder->size, sizeof(builder->bytes)));
		builder->size = builder->piece_count = 0;
		builder->rests = session.rests;
		break;
	case BUILDER_APPEND:
	case BUILDER_APPEND_BUFFER:
		append(builder, operation);
		break;
	case BUILDER_UPDATE:
		for (size_t at = 0; at < builder->piece_count; at++)
			if (builder->pieces[at].address == operation->parameter)
				place(builder, builder->pieces[at].offset, operation->value,
				      operation->bytes);
		break;
	case BUILDER_PLACE:
		place(builder, operation->offset, operation->value, operation->bytes);
		break;
	}
}

void builder_reset(const void *handle)
{
	builder_apply(&(struct builder_operation){ BUILDER_BEGIN, .handle = handle });
}

size_t builder_read(const void *handle, uint8_t bytes[static SEEN_ARGUMENT_BYTES])
{
	const struct builder *builder = (struct builder *)map_get(&builders, (uintptr_t)handle, 0);

	if (!builder || builder->rests != session.rests)
		return 0;
	copy_seen_part(bytes, 0, builder->bytes, builder->size);
	for (size_t at = 0; at < builder->piece_count; at++) {
		const struct piece *piece = &builder->pieces[at];

		if (piece->buffer_bytes)
			copy_seen_part(bytes, piece->offset, piece->address, piece->buffer_bytes);
	}
	return builder->size;
}
