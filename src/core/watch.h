/* What the watchdog keeps of a stream. */
#ifndef NPUINJECT_CORE_WATCH_H
#define NPUINJECT_CORE_WATCH_H

#include <stdbool.h>
#include <stdint.h>

struct silence {
	uint64_t signs;
	uint64_t since_ns;
	bool open; /* not yet looked into */
};

/* Any thread counts signs of life. The rest is the monitor's. */
struct stream_watch {
	_Atomic uint64_t signs;
	struct silence silence;
	bool stuck;
};

#endif
