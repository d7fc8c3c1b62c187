/* Which kernel object does a job on a chip, and where it is installed. */
#ifndef NPUINJECT_INJECT_CATALOG_H
#define NPUINJECT_INJECT_CATALOG_H

#include <limits.h>

#include "base/options.h"
#include "cann/chip.h"

struct target {
	struct chip chip;
	int32_t device;
	bool simulated;
	const char *kernel_dir;
};

enum kernel_job {
	JOB_SWEEP,
	JOB_EMPTY,
	JOB_STAMP,
	JOB_GUARD,
	JOB_SCAN,
	JOB_PROBE,
	JOB_COUNT
};

struct kernel_object {
	char path[PATH_MAX];
	const char *symbol;
	const char *architecture; /* set even when there is no such file */
	uint32_t magic;
};

/* `maker` is CLEAR_OWN or CLEAR_VENDOR. False when it has no readable object for this series. */
bool catalog_find(const struct target *target, enum kernel_job job, enum clear_method maker,
		  struct kernel_object *object);

#endif
