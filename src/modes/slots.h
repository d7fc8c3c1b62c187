/* The stamps' rings. Each lives as long as its graph, and the monitor reads it into the trace. */
#ifndef NPUINJECT_MODES_SLOTS_H
#define NPUINJECT_MODES_SLOTS_H

#include "core/streams.h"
#include "inject/stamp.h"

struct slots {
	struct stamp_ring ring;
	uint32_t tick_ns;
	const struct graph *graph;
	uint32_t graph_id; /* the entry may come to serve another graph */
	int32_t device;
	const struct context *context; /* to reach it by */
	uint64_t done;		       /* replays that were read, or lost */
	struct slots *next;
	uint32_t
		parts[]; /* by column: what ran since the stamp before; 0 for nothing of interest */
};

/* Held while slots are being added or given stamps. */
void slots_lock(void);
void slots_unlock(void);

/* `level` counts the stream's earlier rings in this graph. NULL, which was said, without room. */
struct slots *slots_add(const struct graph *graph, unsigned level, uint32_t tick_ns);

/* On the monitor: reads what the device has written so far. */
void slots_flush(void);

/* A graph was replayed or destroyed. */
void slots_attend(void);

/*
 * Waits for what the device has written so far to be read, and keeps the monitor from the device
 * until resumed. Resuming forgets the rings that went with a device.
 */
void slots_suspend(void);
void slots_resume(void);

#endif
