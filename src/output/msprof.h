/* A run in the folders and tables of CANN's profilers. */
#ifndef NPUINJECT_OUTPUT_MSPROF_H
#define NPUINJECT_OUTPUT_MSPROF_H

#include "import/run.h"
#include "import/walk.h"

/* Zeroed but for the first two. The texts are in the run's pool. */
struct msprof_export {
	struct run *run;
	const char *parent;
	VECTOR(const char *) folders; /* that were made in it; free the items */
	const char *fault;	      /* the first thing that could not be written */
	uint64_t untimed;	      /* launches that have no row */
	bool has_replays;	      /* of graphs */
	bool has_stamps;	      /* of the kernels in those */
	bool simulated;
};

/* As `msprof`: a PROF_* for each process. */
void export_msprof(struct msprof_export *export);

/* As `msprof op`: one OPPROF_*, with a table for each launch that was timed. */
void export_msprof_op(struct msprof_export *export);

/* For those two. */
enum {
	STAMP_SIZE = sizeof("YYYYMMDDhhmmssmmm"),
	STAMP_SECONDS = STAMP_SIZE - sizeof("mmm"),
};

void msprof_spell_stamp(char stamp[static STAMP_SIZE], uint64_t unix_ns);

/* Adds PREFIX_STAMP_LETTERS to the folders. A process's name is the same in every export. */
const char *msprof_add_folder(struct msprof_export *export, const char *prefix, int stamp_digits,
			      const struct trace_header *header);

/* Makes the folder too, and marks it if the run is simulated. NULL after a fault. */
FILE *msprof_create(struct msprof_export *export, const char *folder, const char *name);
void msprof_close(struct msprof_export *export, FILE *file);

/* Whether the chip's name begins with that of the series, and goes on. */
bool msprof_is_series(struct trace_reader *reader, const char *series);

#endif
