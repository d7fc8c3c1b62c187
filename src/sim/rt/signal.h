/*
 * An event as the hardware has it: a bit that a record sets, a wait looks at and a reset clears.
 * Tasks that run many times can only use events in this way.
 */
#ifndef NPUINJECT_SIM_RT_SIGNAL_H
#define NPUINJECT_SIM_RT_SIGNAL_H

#include "sim/rt/graph.h"

struct signal {
	unsigned references;
	bool set;
	uint64_t ns;

	/* For one that stands for a record in a capture, which each replay finds clear. */
	struct model *model;
	uint64_t replay;
	bool waited_for, waited_for_by_origin;
};

enum signal_step {
	SIGNAL_RECORD,
	SIGNAL_WAIT,
	SIGNAL_RESET,
};

struct signal *signal_new(struct model *model);
struct signal *signal_hold(struct signal *signal);
void signal_drop(struct signal *signal);
void signal_set(struct signal *signal, const struct task *record);

int signal_submit(enum signal_step step, struct signal *signal, struct stream *stream,
		  uint64_t timeout_ns);

/* Null for any other task. */
const struct signal *signal_recorded_by(const struct task *task);

/* event.c: when a capture ends, its events are again as they were before it. */
void forget_captured_events(const struct model *model);

#endif
