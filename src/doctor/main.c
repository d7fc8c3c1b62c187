/* The program that runs one of `npuinject doctor`'s probes. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/environment.h"
#include "base/log.h"
#include "cann/real.h"
#include "doctor/probe.h"

static void PRINTF_LIKE(2, 0) answer(const char *key, const char *format, va_list values)
{
	char text[2 * PATH_MAX];

	vsnprintf(text, sizeof(text), format, values);
	for (char *at = text; (at = strchr(at, '\n'));)
		*at = ' ';
	dprintf(ANSWER_DESCRIPTOR, "%s\t%s\n", key, text);
}

#define ANSWER(key)                          \
	do {                                 \
		va_list values;              \
                                             \
		va_start(values, format);    \
		answer(key, format, values); \
		va_end(values);              \
	} while (0)

void fact(const char *key, const char *format, ...)
{
	ANSWER(key);
}

static noreturn void conclude(const char *verdict, const char *remedy)
{
	if (remedy)
		fact(ANSWER_REMEDY, "%s", remedy);
	fact(ANSWER_VERDICT, "%s", verdict);
	exit(EXIT_SUCCESS);
}

void pass(const char *format, ...)
{
	ANSWER(ANSWER_DETAIL);
	conclude(VERDICT_PASS, NULL);
}

void fail(const char *remedy, const char *format, ...)
{
	ANSWER(ANSWER_DETAIL);
	conclude(VERDICT_FAIL, remedy);
}

void unavailable(const char *remedy, const char *format, ...)
{
	ANSWER(ANSWER_DETAIL);
	conclude(VERDICT_UNAVAILABLE, remedy);
}

void must(int error, const char *call)
{
	const char *explanation;

	if (!error)
		return;
	explanation = REAL(aclGetRecentErrMsg) ? REAL(aclGetRecentErrMsg)() : NULL;
	if (explanation)
		fprintf(stderr, "%s\n", explanation);
	fail(PLEASE_REPORT, "%.*s failed with error %d", (int)strcspn(call, "("), call, error);
}

/* As a program finds it: through the loader's path, which CANN's set_env.sh sets. */
void *open_runtime(struct rig *rig)
{
	const char *home = environment_get("ASCEND_HOME_PATH");
	void *runtime = NULL;

	if (dlopen("libacl_rt.so", RTLD_LAZY | RTLD_GLOBAL) ||
	    dlopen("libascendcl.so", RTLD_LAZY | RTLD_GLOBAL))
		runtime = dlopen("libruntime.so", RTLD_LAZY | RTLD_GLOBAL);
	if (!runtime)
		fail(home ? "Source CANN's set_env.sh again, and check the driver's libraries. "
			    "Without an NPU, add --sim."
			  : "Source CANN's set_env.sh. Without CANN, add --sim to use the "
			    "simulator.",
		     "found no CANN (%s)", dlerror());
	rig->target.simulated = real_symbol("npusim_marker");
	return runtime;
}

void open_device(struct rig *rig)
{
	int error;

	open_runtime(rig);
	error = REAL(aclInit)(NULL) ?: REAL(aclrtSetDevice)(rig->target.device);
	if (error)
		fail("See that npu-smi info lists it and that you may use /dev/davinci*, or choose "
		     "another with --device.",
		     "cannot open device %d: error %d", rig->target.device, error);
	MUST(cann_soc_name(rig->soc, sizeof(rig->soc)));
	cann_describe_chip(rig->soc, rig->target.device, &rig->target.chip);
	MUST(cann_create_stream(&rig->stream));
}

const struct device_kernel *need_kernel(const struct rig *rig, enum kernel_job job)
{
	const struct device_kernel *kernel = device_kernel_load(&rig->target, job, CLEAR_OWN);

	if (!kernel)
		unavailable(BUILD_KERNELS, "our kernel for it cannot be had on this chip");
	return kernel;
}

void *device_memory(size_t bytes)
{
	void *memory;
	int error = cann_allocate(&memory, bytes);

	if (error)
		unavailable("Try again when the device is free.",
			    "allocating %zu bytes on the device failed with error %d", bytes,
			    error);
	return memory;
}

/* The command limits the time of the whole probe. */
void finish(const struct rig *rig)
{
	MUST(cann_synchronize(rig->stream, -1));
}

int main(int argc, char **argv)
{
	struct rig rig = { 0 };

	if (argc == 5) {
		rig.target.device = (int32_t)strtol(argv[2], NULL, 10);
		rig.target.kernel_dir = argv[3];
		rig.compiler = argv[4];
#define PROBE(name, function, needed) \
	if (!strcmp(argv[1], name))   \
		function(&rig);
#include "doctor/probes.def"
	}
	log_message("this program is run by npuinject doctor");
	return 2;
}
