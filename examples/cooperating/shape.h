/* What the host and the three kernels agree on. */
#ifndef COOPERATING_SHAPE_H
#define COOPERATING_SHAPE_H

enum {
	CONTROL = 1,
	SCHEDULE = 2,
};

/* Words of the shared state. Each has one writer, and so a cache line to itself. */
enum {
	GREETED = 0,
	PLANNED = 8,
	DISPATCHED = 16,
	DONE = 24,
	TOTAL = 32,
	STATE_WORDS = 40,
};

#endif
