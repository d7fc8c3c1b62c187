#include "cli/msprof.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/command.h"
#include "output/compare.h"
#include "output/msprof.h"

const char *write_msprof_folders(struct run *run, const char *parent, bool as_op)
{
	struct msprof_export export = { .run = run, .parent = parent };
	const char *first;

	if (as_op)
		export_msprof_op(&export);
	else
		export_msprof(&export);
	if (export.fault)
		refuse("%s; the run is in %s", export.fault, run->path);
	foreach(folder, &export.folders)
		log_message("wrote %s", *folder);
	if (!export.folders.count)
		log_message("wrote no folder, since no process called the runtime");
	if (export.untimed)
		log_message("launches that were not timed, and so are not in the tables: %" PRIu64,
			    export.untimed);
	if (export.has_replays && !export.has_stamps)
		log_message("the kernels inside graphs are not in the tables; --graph-kernels adds "
			    "them");
	if (export.simulated)
		log_message("%s", SIMULATED_NOTE);
	first = export.folders.count ? *export.folders.items : NULL;
	free(export.folders.items);
	return first;
}

const char *msprof_run_folder(const struct options *options)
{
	static char folder[PATH_MAX];
	char id[RUN_ID_SIZE];

	if (!options->msprof)
		return NULL;
	run_make_id(id);
	snprintf(folder, sizeof(folder), "%s/npuinject-%s", options->msprof, id);
	return folder;
}

void msprof_finish(struct claim *claim, struct options *options)
{
	bool as_op = options->mode == MODE_BENCH || options->first != UINT64_MAX;
	static char moved[PATH_MAX];
	const char *first;
	struct run run;

	if (!run_open(&run, claim->folder))
		refuse("%s", run.refusal);
	first = write_msprof_folders(&run, options->msprof, as_op);
	if (first)
		snprintf(moved, sizeof(moved), "%s/npuinject_run", first);
	if (!options->output && first && !rename(claim->folder, moved))
		snprintf(claim->folder, sizeof(claim->folder), "%s", moved);
	options->output = options->output ?: claim->folder;
	run_close(&run);
}
