#include "inject/catalog.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/macros.h"
#include "cann/abi.h"

struct build {
	const char *architecture;
	uint32_t magic;
	bool vendor_ships_it;
};

#define CUBE ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE
#define VECTOR ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE
#define UNIFIED ACL_RT_BINARY_MAGIC_ELF_AICORE

static const struct {
	const char *name;
	struct build cube;
	struct build vector;
} series[] = {
	{ "Ascend910B", { "dav-c220-cube", CUBE, true }, { "dav-c220-vec", VECTOR, true } },
	{ "Ascend910_93", { "dav-c220-cube", CUBE, true }, { "dav-c220-vec", VECTOR, true } },
	{ "Ascend310P", { "dav-m200", UNIFIED, true }, { "dav-m200", UNIFIED, false } },
	{ "Ascend950", { "dav-c310-cube", CUBE, true }, { "dav-c310-vec", VECTOR, false } },
};

static const struct {
	const char *own_file;
	const char *own_symbol;
	const char *vendor_file_prefix;
	const char *vendor_symbol; /* NULL: the vendor has no such kernel */
	bool on_cube;
} jobs[JOB_COUNT] = {
	[JOB_SWEEP] = { "l2_sweep.o", "npuinject_l2_sweep", "dfx_kernel_", "ClearL2Cache", true },
	[JOB_EMPTY] = { "empty.o", "npuinject_empty", "empty_kernel_", "EmptyKernel", false },
	[JOB_STAMP] = { .own_file = "stamp.o", .own_symbol = "npuinject_stamp" },
	[JOB_GUARD] = { .own_file = "guard.o", .own_symbol = "npuinject_guard" },
	[JOB_SCAN] = { .own_file = "scan.o", .own_symbol = "npuinject_scan" },
	[JOB_PROBE] = { .own_file = "probe.o", .own_symbol = "npuinject_probe" },
};

static const struct {
	const char *variable;
	const char *folder;
} vendor_places[] = {
	{ "MSOPPROF_EXE_PATH", "lib64" },
	{ "ASCEND_HOME_PATH", "tools/msopprof/lib64" },
	{ "ASCEND_HOME_PATH", "tools/msopt/lib64" },
};

static bool find_own(const struct target *target, enum kernel_job job, const struct build *build,
		     struct kernel_object *object)
{
	object->symbol = jobs[job].own_symbol;
	return snprintf(object->path, sizeof(object->path), "%s/%s/%s", target->kernel_dir,
			target->simulated ? "sim" : build->architecture,
			jobs[job].own_file) < PATH_MAX &&
	       !access(object->path, R_OK);
}

static bool find_vendors(enum kernel_job job, const struct build *build,
			 struct kernel_object *object)
{
	object->symbol = jobs[job].vendor_symbol;
	for (size_t at = 0;
	     object->symbol && build->vendor_ships_it && at < ARRAY_SIZE(vendor_places); at++) {
		const char *root = environment_get(vendor_places[at].variable);

		if (root &&
		    snprintf(object->path, sizeof(object->path), "%s/%s/%s%s.o", root,
			     vendor_places[at].folder, jobs[job].vendor_file_prefix,
			     build->architecture) < PATH_MAX &&
		    !access(object->path, R_OK))
			return true;
	}
	return false;
}

bool catalog_find(const struct target *target, enum kernel_job job, enum clear_method maker,
		  struct kernel_object *object)
{
	for (size_t at = 0; at < ARRAY_SIZE(series); at++) {
		const struct build *build =
			jobs[job].on_cube ? &series[at].cube : &series[at].vector;

		if (strcmp(series[at].name, target->chip.series) != 0)
			continue;
		object->magic = build->magic;
		object->architecture = build->architecture;
		return maker == CLEAR_OWN ? find_own(target, job, build, object)
					  : find_vendors(job, build, object);
	}
	return false;
}
