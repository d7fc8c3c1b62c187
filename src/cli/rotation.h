/*
 * One process's JSON Lines files, named as msmonitor names them: msmonitor_PID_TIME_RANK.jsonl. The
 * folder is the only state, so each relay goes on where the last one stopped.
 */
#ifndef NPUINJECT_CLI_ROTATION_H
#define NPUINJECT_CLI_ROTATION_H

#include "output/json.h"

struct rotation {
	const char *folder;
	uint32_t pid;
	int32_t rank;
	uint64_t since_ms; /* earlier files are neither continued nor removed */
	uint64_t most_lines;
	uint64_t most_files; /* 0: no limit */

	VECTOR(uint64_t) times_ms; /* of its files, oldest first */
	uint64_t lines;		   /* in the newest */
	char *path;		   /* of the newest, while that is open */
	struct json json;
};

/* With the first six filled in, and the rest zero. These refuse when a file cannot be written. */
void rotation_open(struct rotation *rotation);
void rotation_write(struct rotation *rotation, const struct row *row);
void rotation_close(struct rotation *rotation);

#endif
