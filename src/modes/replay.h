/* Runs a launch again and again from restored memory, until its time is known well enough. */
#ifndef NPUINJECT_MODES_REPLAY_H
#define NPUINJECT_MODES_REPLAY_H

#include "inject/snapshot.h"
#include "modes/sequence.h"

struct replay {
	struct sequence sequence;
	struct snapshot snapshot; /* from before the program's launch */
	struct trace_bench row;
	const struct launch *launch;
	enum api api;
	uint64_t first_pass_ns;
};

/*
 * For a launch that the program has just made, on a device that was idle and is ours alone. Records
 * the samples and the row, releases the snapshot, and leaves the stream to give the program's
 * result.
 */
void replay_run(struct replay *replay);

#endif
