/* A graph's replay points at whatever its kernels did when they were captured. */
#ifndef NPUINJECT_MODES_CHECK_GRAPH_VIEW_H
#define NPUINJECT_MODES_CHECK_GRAPH_VIEW_H

#include "modes/check/view.h"

/* For a launch that the runtime accepted. Does nothing unless it went into a graph. */
void graph_view_note(const struct view *launch);

mode_hook graph_view_forget;

/* Gives a copy of a replay's view those buffers. They have no argument's number. */
void graph_view_open(struct view *replay);
void graph_view_close(struct view *replay);

#endif
