/* Loads and launches a kernel of ours or of the vendor's. */
#ifndef NPUINJECT_INJECT_DEVICE_KERNEL_H
#define NPUINJECT_INJECT_DEVICE_KERNEL_H

#include "cann/abi.h"
#include "cann/api.h"
#include "inject/catalog.h"

/* One for the process: binaries are not tied to a context, and ours are never unloaded. */
struct device_kernel {
	struct kernel_object object;
	enum api launch_api;
	void *image;
	size_t image_bytes;
	void *binary;
	aclrtFuncHandle function;
};

/* Makes it ready on the current device, or returns NULL. Callers must exclude each other. */
const struct device_kernel *device_kernel_load(const struct target *target, enum kernel_job job,
					       enum clear_method maker);

int device_kernel_launch(const struct device_kernel *kernel, uint32_t blocks, aclrtStream stream,
			 uint64_t *arguments, uint32_t bytes);

#endif
