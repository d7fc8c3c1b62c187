/* What the environment asks of this process, and what this process passes on to its children. */
#ifndef NPUINJECT_PRELOAD_SETTINGS_H
#define NPUINJECT_PRELOAD_SETTINGS_H

#include <sys/stat.h>

#include "base/options.h"
#include "trace/folder.h"

struct settings {
	struct options options;
	struct option_error error; /* empty when all is well */
	bool supervised;
	const char *suppressions; /* the rules; NULL for none */
	char folder[PATH_MAX];
	char kernel_dir[PATH_MAX];
	char run_id[RUN_ID_SIZE];
	uint32_t repetition;
	struct stat standard_error; /* as it was at the start */
};

/* Read once, as the library is loaded: the program may change its folder and environment later. */
const struct settings *settings_get(void);

#endif
