/* The probes of what is installed: CANN, the chip, the compiler and our kernels. */
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "cann/loader.h"
#include "cann/real.h"
#include "cann/version.h"
#include "doctor/probe.h"

enum {
	TOOL_MISSING = 127
};

void probe_runtime(struct rig *rig)
{
	/* From 9.2 on, the bodies of the ACL functions are in the lower layer's library. */
	const char *layout = dlsym(open_runtime(rig), "aclrtMallocImpl") ? "merged" : "split";
	char version[CANN_VERSION_SIZE];
	bool has_version = cann_version(version);
	struct loaded_object runtime;

	if (!REAL(aclInit) || !REAL(aclrtSetDevice) || !REAL(rtGetDevice) ||
	    !loader_object_of((const void *)REAL(rtGetDevice), &runtime))
		fail("Source CANN's set_env.sh, so that lib64 comes before any folder of stubs.",
		     "the libraries that were found lack CANN's basic functions");
	fact("runtime", "%s", runtime.path);
	fact("layout", "%s", layout);
	if (has_version)
		fact("cann_version", "%s", version);
	if (rig->target.simulated)
		fact("simulator", "%s", runtime.path);
	pass("%s%s, %s layout", rig->target.simulated ? "the simulator" : "CANN ",
	     rig->target.simulated ? ""
	     : has_version	   ? version
				   : "of unknown version",
	     layout);
}

void probe_chip(struct rig *rig)
{
	const struct chip *chip = &rig->target.chip;

	open_device(rig);
	fact("soc", "%s", rig->soc);
	pass("device %d is an %s, with %u cube cores and %u MiB of L2", rig->target.device,
	     rig->soc, chip->cube_cores, (unsigned)(chip->l2_bytes >> 20));
}

static const char *architecture_of(const struct rig *rig)
{
	struct kernel_object object = { 0 };

	catalog_find(&rig->target, JOB_EMPTY, CLEAR_OWN, &object);
	if (!object.architecture)
		unavailable("record works without them, and time clears L2 with copies.",
			    "we have no kernels for an %s", rig->soc);
	return object.architecture;
}

static int compile_nothing(const struct rig *rig, const char *architecture)
{
	char folder[PATH_MAX], source[PATH_MAX + 8], object[PATH_MAX + 8];
	char *words[] = {
		(char *)rig->compiler, "--arch", (char *)architecture, source, "-o", object, NULL
	};
	int status = -1;
	pid_t child;
	FILE *file;

	snprintf(folder, sizeof(folder), "%s/npuinject-XXXXXX",
		 environment_get("TMPDIR") ?: "/tmp");
	if (!mkdtemp(folder))
		unavailable("Set TMPDIR to a folder that you can write to.", "cannot make %s",
			    folder);
	snprintf(source, sizeof(source), "%s/k.c", folder);
	snprintf(object, sizeof(object), "%s/k.o", folder);
	file = fopen(source, "we");
	if (file) {
		fputs("#include <npuinject/kernel.h>\nNPU_KERNEL void k(void) { npu_flush(); }\n",
		      file);
		if (!fclose(file) && !posix_spawn(&child, words[0], NULL, NULL, words, environ))
			waitpid(child, &status, 0);
	}
	unlink(source);
	unlink(object);
	rmdir(folder);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void probe_compiler(struct rig *rig)
{
	const char *architecture;
	int status;

	open_device(rig);
	architecture = architecture_of(rig);
	status = compile_nothing(rig, architecture);
	if (status == TOOL_MISSING)
		unavailable("CANN's toolkit has it. It is needed only to build kernels.",
			    "found no bisheng, or not its ld.lld");
	if (status)
		fail(PLEASE_REPORT, "npuinject-cc cannot build a kernel for %s", architecture);
	pass("npuinject-cc builds for %s", architecture);
}

void probe_kernels(struct rig *rig)
{
	char missing[256] = "";
	unsigned loaded = 0;

	open_device(rig);
	architecture_of(rig);
	for (enum kernel_job job = 0; job < JOB_COUNT; job++) {
		struct kernel_object object;
		size_t used = strlen(missing);

		if (job == JOB_STAMP && !rig->target.chip.tick_ns)
			continue;
		if (!catalog_find(&rig->target, job, CLEAR_OWN, &object))
			snprintf(missing + used, sizeof(missing) - used, " %.40s",
				 basename(object.path));
		else if (device_kernel_load(&rig->target, job, CLEAR_OWN))
			loaded++;
		else
			fail(BUILD_KERNELS, "%s does not load", object.path);
	}
	if (*missing)
		unavailable(BUILD_KERNELS, "not built:%s", missing);
	pass("all %u load", loaded);
}
