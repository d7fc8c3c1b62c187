/* Gives a replay the device to itself: it would erase whatever anyone else wrote meanwhile. */
#ifndef NPUINJECT_MODES_QUIET_H
#define NPUINJECT_MODES_QUIET_H

#include "core/streams.h"

/*
 * First and last around every operation. They share the lock for one that submits, copies or frees,
 * keep track of which streams have work, and hand the program the errors that we took.
 */
mode_hook quiet_before;
mode_hook quiet_after;

/*
 * Between those two: holds the lock alone, or shares it again. Says whether it is alone, which it
 * is not when some other call has not returned after --wait-limit.
 */
bool quiet_swap(bool alone);

/* Returns 0, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, or an error that the program will be given later. */
int quiet_drain_stream(struct stream *stream);

/* The same after the program's own pass went well, when an error is none of its business. */
int quiet_drain_replays(struct stream *stream);

/* After a drain that gave this: it timed out, or the runtime refused it. */
bool quiet_may_be_running(int error);

/*
 * False when work has failed, or is still running after --wait-limit. A stream that may be held by
 * something that the program has yet to do is given only a moment. The test for that may be NULL.
 */
bool quiet_try_stream(struct stream *stream, bool may_be_held);
bool quiet_drain_device(struct thread *thread, bool (*may_be_held)(struct stream *stream));

/* Whether another process or device may write our memory, even between collectives. */
bool quiet_memory_is_shared(void);

/* The runtime synchronizes the stream for a copy to or from host memory that is not its own. */
bool quiet_copy_is_pageable(const struct operation *operation);

#endif
