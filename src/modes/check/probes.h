/*
 * Readings of guards that wait in the program's streams, and reach the host with no call of ours.
 */
#ifndef NPUINJECT_MODES_CHECK_PROBES_H
#define NPUINJECT_MODES_CHECK_PROBES_H

#include "modes/check/watch.h"

enum probing {
	PROBE_LAUNCH, /* waits for room while the stream moves */
	PROBE_REPLAY, /* never waits: the graph may need the host to go on */
	PROBE_SWEEP,  /* of an idle stream; waits for the answer */
};

/*
 * Queues readings of the watches on a stream of the current context, and returns how many of them
 * it could. It takes holds of its own.
 */
size_t probes_queue(struct call *call, struct stream *stream, const struct watch *watches,
		    size_t count, enum probing how);

/* Reports what has arrived, from all streams. */
void probes_collect(void);

/* The stream's work has failed, so its readings may never come, and are not waited for. */
void probes_give_up(struct stream *stream);

/* Frees what the stream's readings need, after waiting if asked to. False if any may still run. */
bool probes_close(struct stream *stream, bool wait);

/* Around a call that can make a stream's tasks go into a graph. */
mode_hook probes_lock_stream;
mode_hook probes_unlock_stream;

#endif
