/* Times one launch or graph replay of the program in place, or notes why not. */
#ifndef NPUINJECT_MODES_SURROUND_H
#define NPUINJECT_MODES_SURROUND_H

#include "modes/sequence.h"

#define NO_REFUSAL OUTCOME_MEASURED

struct surround {
	struct sequence sequence; /* its stream, if any, is locked from begin to end */
	struct kernel *kernel;
	enum trace_outcome refusal; /* a mode may set one of its own before it opens */
	bool has_turn;
};

/* The kernel of a launch, or what stands for the graph of a replay. NULL when it is unknown. */
struct kernel *surround_subject(const struct operation *operation);

/*
 * The one place that decides whether a launch or a replay may be surrounded; only room is yet to be
 * found. It counts towards --skip, so ask once.
 */
enum trace_outcome why_not(const struct call *call, const struct operation *operation,
			   struct kernel *kernel);

/* Before the launch, in this order. The last two do nothing once there is a refusal. */
void surround_begin(struct surround *surround, struct call *call,
		    const struct operation *operation);
void surround_take_turn(struct surround *surround);
void surround_open(struct surround *surround);

/* After the launch. */
void surround_end(struct surround *surround, struct call *call);

/* Whether the launch failed or was passed over, so that its turn should go to a later one. */
bool surround_came_to_nothing(const struct surround *surround, const struct call *call);

#endif
