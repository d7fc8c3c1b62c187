/* A run on disk: its trace files, read one at a time, and what was wrong with them. */
#ifndef NPUINJECT_IMPORT_RUN_H
#define NPUINJECT_IMPORT_RUN_H

#include "import/memory.h"
#include "import/waits.h"
#include "trace/folder.h"

struct process {
	struct trace_header header;
	const char *path;
	const char *command;
	uint64_t launches; /* the program's, of those recorded; counted by whoever reads them */
	struct waiting waits[WAIT_KINDS]; /* likewise */
	bool complete; /* it exited in good order, and its whole file could be read */
};

struct run {
	struct obstack pool;
	const char *path;
	VECTOR(struct process) processes; /* by repetition, then by start */
	VECTOR(const char *) warnings;
	VECTOR(const char *) other_files; /* that it was read from */
	uint32_t window;		  /* that RUN@N asked for; else 0 */
	size_t unread_files;
	size_t damaged_files; /* read only in part */
	bool said_incomplete; /* by the report that it was read from */
	const char *refusal;  /* why run_open() failed */
};

/*
 * Takes a run folder, a folder of several as repetitions, one trace file, or RUN@N for one window;
 * for NULL, the newest run here. Close it either way.
 */
bool run_open(struct run *run, const char *path);
void run_close(struct run *run);

bool is_run_folder(const char *path);
uint32_t window_in_path(const char *path); /* the N of RUN@N, unless a file has that name; else 0 */
uint64_t run_started_ns(const struct run *run); /* its first runtime call, since 1970 */
bool run_is_complete(const struct run *run);
bool run_holds_file(const struct run *run, const char *path);

void run_warn(struct run *run, const char *format, ...) PRINTF_LIKE(2, 3);

/* False, with a warning, when the file can no longer be opened. */
bool process_open(struct run *run, struct process *process, struct trace_reader *reader);

/* For a further pass, which has nothing new to warn of. End it with trace_reader_close(). */
bool process_reopen(const struct run *run, const struct process *process,
		    struct trace_reader *reader);

/* Closes the reader, and warns of all that the process's record lacks. */
void process_close(struct run *run, struct process *process, struct trace_reader *reader);

/* "exited", "exited_mid_launch" or "unknown". */
const char *process_ending(const struct process *process);

#endif
