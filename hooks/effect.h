/* What the effects of every category share. */
#ifndef NPUINJECT_HOOKS_EFFECT_H
#define NPUINJECT_HOOKS_EFFECT_H

#include <string.h>

#include "base/macros.h"
#include "base/peek.h"
#include "core/operation.h"

#define EFFECT ALWAYS_INLINE struct operation
#define OPERATION(kind_, ...) ((struct operation){ .kind = OP_##kind_, __VA_ARGS__ })

ALWAYS_INLINE bool fetch(bool ok, void *to, const void *from, size_t bytes)
{
	if (!ok || !from)
		return peek_bytes(to, from, bytes);
	memcpy(to, from, bytes);
	return true;
}

EFFECT plain(void)
{
	return OPERATION(PLAIN, );
}

EFFECT on(aclrtStream stream, struct operation operation)
{
	operation.on_stream = true;
	operation.stream = stream;
	return operation;
}

#endif
