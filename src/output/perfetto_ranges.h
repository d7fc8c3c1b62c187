/* mstx ranges and marks on the timeline. A range is drawn when it ends. */
#ifndef NPUINJECT_OUTPUT_PERFETTO_RANGES_H
#define NPUINJECT_OUTPUT_PERFETTO_RANGES_H

#include "output/canvas.h"

/* Zeroed but for the first two. */
struct open_ranges {
	struct canvas *canvas;
	struct walk *walk;
	VECTOR(struct open_range) list; /* the oldest first */
	VECTOR(uint64_t) lane_ends;
};

void ranges_draw(struct open_ranges *ranges, const struct moment *annotation);

/* Those that are still open end with the process's last call. */
void ranges_close(struct open_ranges *ranges);

#endif
