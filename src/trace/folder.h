/* The run folder: a manifest that says whose it is, and a trace file per process. */
#ifndef NPUINJECT_TRACE_FOLDER_H
#define NPUINJECT_TRACE_FOLDER_H

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>

#define RUN_MANIFEST "manifest"
#define SEAT_SUFFIX ".joined" /* left by each command of a job */
#define DUMP_SUFFIX ".npudump"

enum {
	RUN_ID_SIZE = 64
};

struct run_manifest {
	unsigned version;
	char id[RUN_ID_SIZE];
};

/* For scandir. The second takes all that the processes of a run write. */
int is_trace_entry(const struct dirent *entry);
int is_run_entry(const struct dirent *entry);

void run_make_id(char id[static RUN_ID_SIZE]);

/* The absolute path of `wanted`, or of a new npuinject-<date>-<time>-<pid> when that is NULL. */
int run_folder_path(const char *wanted, char path[static PATH_MAX]);

/* With those above it. Returns 0 or a negative errno. */
int run_folder_make(const char *folder);

/* Returns 0, a negative errno, or -EBADMSG when the file is not a manifest of ours. */
int run_manifest_read(const char *folder, struct run_manifest *manifest);

/*
 * Creates the folder and its manifest, or joins them when they have this id. Returns 0 or a
 * negative errno: -EEXIST when another run is there, -EBADMSG when someone else's file has the
 * manifest's name. Overwriting removes that run's files and no others.
 */
int run_folder_claim(const char *folder, const char *id, bool overwrite);

#endif
