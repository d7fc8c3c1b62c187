/* A run as a timeline, in the JSON that Perfetto and MindStudio Insight open. */
#ifndef NPUINJECT_OUTPUT_PERFETTO_H
#define NPUINJECT_OUTPUT_PERFETTO_H

#include <math.h>

#include "import/run.h"

/* In seconds since the run's first runtime call. */
struct time_window {
	double from;
	double to;
};

#define WHOLE_RUN ((struct time_window){ 0, INFINITY })

void export_perfetto(struct run *run, struct time_window window, FILE *out);

/* One process as msprof has it: a bare array, with times since 1970. */
void export_process_timeline(struct run *run, struct process *process, struct trace_reader *reader,
			     FILE *out);

#endif
