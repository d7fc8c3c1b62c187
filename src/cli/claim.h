/* A claim on the run folder that can be taken back, should the program turn out not to start. */
#ifndef NPUINJECT_CLI_CLAIM_H
#define NPUINJECT_CLI_CLAIM_H

#include <stddef.h>

#include "trace/folder.h"

struct claim {
	char folder[PATH_MAX];
	char id[RUN_ID_SIZE];
	size_t existed; /* the length of the part of `folder` that was there before */
	bool replacing;
	bool in_job; /* the run is shared with the commands of other ranks */
	bool last;   /* once the program has ended: theirs have too */
};

/* Refuses when the folder cannot be had. An earlier run is only moved aside for now. */
void claim_folder(struct claim *claim, const char *wanted, const char *job, bool overwrite);

bool claim_has_traces(const struct claim *claim);

/* One of these must follow. */
void claim_keep(struct claim *claim);
void claim_withdraw(struct claim *claim);

#endif
