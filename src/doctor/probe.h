/*
 * What the probes share. Each has a process to itself, so it frees nothing, and ends at its
 * verdict.
 */
#ifndef NPUINJECT_DOCTOR_PROBE_H
#define NPUINJECT_DOCTOR_PROBE_H

#include <stdnoreturn.h>

#include "base/macros.h"
#include "cann/calls.h"
#include "doctor/answer.h"
#include "inject/device_kernel.h"

#define BUILD_KERNELS "Run npuinject build-kernels, after CANN's set_env.sh."

struct rig {
	struct target target;
	const char *compiler;
	char soc[64];
	aclrtStream stream;
};

#define PROBE(name, function, needed) void function(struct rig *rig);
#include "doctor/probes.def"

void fact(const char *key, const char *format, ...) PRINTF_LIKE(2, 3);
noreturn void pass(const char *format, ...) PRINTF_LIKE(1, 2);
noreturn void fail(const char *remedy, const char *format, ...) PRINTF_LIKE(2, 3);
noreturn void unavailable(const char *remedy, const char *format, ...) PRINTF_LIKE(2, 3);

#define MUST(call) must(call, #call)
void must(int error, const char *call);

/* Loads the runtime, and returns the handle of its lower layer. */
void *open_runtime(struct rig *rig);

/* The same, then the device, with a stream. */
void open_device(struct rig *rig);

/* Ours for that job. Without it the probe is not available. */
const struct device_kernel *need_kernel(const struct rig *rig, enum kernel_job job);

void *device_memory(size_t bytes);
void finish(const struct rig *rig);

#endif
