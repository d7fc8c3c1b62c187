/* Gives a replay the device to itself: it would erase whatever anyone else wrote meanwhile. */
#ifndef NPUINJECT_MODES_QUIET_H
#define NPUINJECT_MODES_QUIET_H

#include "core/streams.h"

/* Held by every call that submits, copies or frees. */
void quiet_share(void);

/* False after --wait-limit, when some such call has not returned. */
bool quiet_take_alone(void);
void quiet_release(void);

/* False when work on the thread's device is still running after --wait-limit. */
bool quiet_drain_device(struct thread *thread);

/* Returns 0, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, or an error that the program will be given later. */
int quiet_drain_stream(struct stream *stream);

/* Keeps track of which streams have work, and hands the program the errors that we took. */
mode_hook quiet_observe;

#endif
