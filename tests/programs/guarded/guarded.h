/* The stories that `check`'s memory scenarios tell. */
#ifndef NPUINJECT_TESTS_GUARDED_H
#define NPUINJECT_TESTS_GUARDED_H

#include "app/app.h"

static inline void poke(aclrtStream stream, uintptr_t buffer, int64_t offset, uint64_t bytes)
{
	MUST(LAUNCH(kernel("poke"), 1, stream, buffer, (uint64_t)offset, bytes, 0));
}

static inline void release(uintptr_t buffer)
{
	MUST(aclrtFree((void *)buffer));
}

static inline void wait_for(aclrtStream stream)
{
	MUST(aclrtSynchronizeStream(stream));
}

#endif
