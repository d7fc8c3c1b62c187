/* Keeps a stream from starting on some work until the host has queued all of it. */
#ifndef NPUINJECT_INJECT_HOLD_H
#define NPUINJECT_INJECT_HOLD_H

#include <stdatomic.h>

#include "cann/abi.h"

/* Belongs to a context. */
struct holder {
	aclrtStream side_stream;
	atomic_bool works;
};

void holder_open(struct holder *holder);
void holder_close(struct holder *holder);

/* A notify is one bit, so use the gate again only when the stream is known to have passed it. */
bool hold(const struct holder *holder, aclrtNotify gate, aclrtStream stream);
void hold_release(struct holder *holder, aclrtNotify gate);

#endif
