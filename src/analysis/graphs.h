/* The statistics of graphs, of their kernels, and of cooperating launches. */
#ifndef NPUINJECT_ANALYSIS_GRAPHS_H
#define NPUINJECT_ANALYSIS_GRAPHS_H

#include "analysis/statistics.h"
#include "import/graph.h"

struct summary;

struct graph_line {
	const struct graph *graph;
	struct statistics times;
	double total_us; /* a replay without a sample counts as the median. Or NAN */
	double floor_us;
};

struct graph_kernel_line {
	const struct graph *graph;
	const struct graph_kernel *tasks;
	const struct kernel_row *row;
	const char *label; /* these three as in its summary_row */
	const char *variant;
	uint32_t place;
	uint32_t graph_place;
	struct statistics times;
	double total_us;
	double share; /* percent, of its graph's timed kernels */
};

struct doorbell_line {
	const struct graph *graph;
	const struct trace_doorbell *doorbell;
};

struct cooperation_line {
	const struct cooperation *group;
	struct statistics times;
};

struct graph_summary {
	VECTOR(struct graph_line) graphs;
	VECTOR(struct graph_kernel_line) kernels; /* by graph, the largest totals first */
	VECTOR(struct doorbell_line) doorbells;
	VECTOR(struct cooperation_line) cooperations;
	struct sample_counts of_replays;
	struct sample_counts of_kernels;
};

/* While the summary still has all of its rows. */
void summarize_graphs(struct summary *summary);
void graph_summary_release(struct graph_summary *graphs);

#endif
