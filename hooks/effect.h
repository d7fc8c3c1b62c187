/* What the effects of every category share. */
#ifndef NPUINJECT_HOOKS_EFFECT_H
#define NPUINJECT_HOOKS_EFFECT_H

#include <string.h>

#include "base/macros.h"
#include "base/peek.h"
#include "core/session.h"

/* What the call returned, and what it stored through a pointer. */
#define RESULT value
#define OUT(pointer) (ok ? *(pointer) : NULL)

/*
 * Only the fields in use are written: clearing or copying the whole would cost more than the rest.
 */
#define OPERATION(kind) of_kind(operation, OP_##kind)
#define OPERATION_WITH(kind, field, value) (operation->field = (value), OPERATION(kind))

/* Checking a pointer is slow, so it is done only for a mode that needs the arguments beforehand. */
#define CAN_READ(ok, it) \
	(ok || (session.mode->reads_arguments && peek_bytes(NULL, it, sizeof(*(it)))))

#define plain() OPERATION(PLAIN)

ALWAYS_INLINE struct operation *of_kind(struct operation *operation, enum operation_kind kind)
{
	operation->kind = kind;
	operation->on_stream = false;
	return operation;
}

ALWAYS_INLINE struct operation *on(aclrtStream stream, struct operation *operation)
{
	operation->on_stream = true;
	operation->stream = stream;
	return operation;
}

ALWAYS_INLINE bool fetch(bool ok, void *to, const void *from, size_t bytes)
{
	if (!ok || !from)
		return peek_bytes(to, from, bytes);
	memcpy(to, from, bytes);
	return true;
}

#endif
