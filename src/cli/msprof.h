/* msprof's folders: for `export`, and after a run with --msprof. */
#ifndef NPUINJECT_CLI_MSPROF_H
#define NPUINJECT_CLI_MSPROF_H

#include "base/options.h"
#include "cli/claim.h"

struct run;

/* Says what it wrote, or refuses. Returns the first folder, in the run's pool; or NULL. */
const char *write_msprof_folders(struct run *run, const char *parent, bool as_op);

/* Where the run is made when the user named no folder for it. NULL without --msprof. */
const char *msprof_run_folder(const struct options *options);

/* A run in such a folder then moves in with the tables, and the claim and the options follow it. */
void msprof_finish(struct claim *claim, struct options *options);

#endif
