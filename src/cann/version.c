#include "cann/version.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "cann/loader.h"
#include "cann/real.h"

/* From the folder of libruntime.so, as the program named it. Releases have moved the file. */
static const char *const places[] = {
	"../share/info/runtime/version.info",
	"../../share/info/runtime/version.info",
	"../runtime/version.info",
	"../../runtime/version.info",
	"../version.info",
};

static bool read_version(const char *path, char version[static CANN_VERSION_SIZE])
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char line[256];

	while (file && !found && fgets(line, sizeof(line), file))
		found = sscanf(line, "Version=%63s", version) == 1;
	if (file)
		fclose(file);
	return found;
}

bool cann_version(char version[static CANN_VERSION_SIZE])
{
	struct loaded_object runtime;
	char path[PATH_MAX];

	if (!REAL(rtGetDevice) || !loader_object_of((const void *)REAL(rtGetDevice), &runtime))
		return false;
	for (size_t at = 0; at < ARRAY_SIZE(places); at++) {
		snprintf(path, sizeof(path), "%.*s%s", (int)(basename(runtime.path) - runtime.path),
			 runtime.path, places[at]);
		if (read_version(path, version))
			return true;
	}
	return false;
}
