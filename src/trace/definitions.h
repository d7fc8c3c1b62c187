/* Within the reader: checks the definitions of a file, and keeps those that calls refer to. */
#ifndef NPUINJECT_TRACE_DEFINITIONS_H
#define NPUINJECT_TRACE_DEFINITIONS_H

#include "trace/reader.h"

/* Reads those that the file has so far. False when memory runs out. */
bool trace_definitions_open(struct trace_reader *reader);
void trace_definitions_close(struct trace_definitions *known);

/* Reads those that a growing file has gained. */
void trace_catch_up(struct trace_reader *reader);

bool trace_has_shapes(struct trace_reader *reader);

/* Of the records that are left in the file, and passed by when they are asked for. */
bool trace_is_sound(const void *record);

#endif
