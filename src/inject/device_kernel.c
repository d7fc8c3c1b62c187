#include "inject/device_kernel.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cann/real.h"

enum {
	MACHINE_ASCEND = 0x1029,
	LARGEST_OBJECT = 16 << 20,
};

static struct device_kernel kernels[JOB_COUNT][CLEAR_VENDOR + 1];

static void *read_file(const char *path, size_t *bytes)
{
	FILE *file = fopen(path, "rbe");
	void *image = NULL;
	long size;

	if (!file)
		return NULL;
	if (!fseek(file, 0, SEEK_END) && (size = ftell(file)) > 0 && size <= LARGEST_OBJECT &&
	    !fseek(file, 0, SEEK_SET) && (image = malloc((size_t)size)))
		*bytes = fread(image, 1, (size_t)size, file);
	fclose(file);
	return image;
}

/* Each side accepts the other's objects but cannot run them, and nothing would be cleared. */
static bool runs_on(const struct target *target, const Elf64_Ehdr *header, size_t bytes)
{
	return bytes >= sizeof(*header) && !memcmp(header->e_ident, ELFMAG, SELFMAG) &&
	       (header->e_machine == MACHINE_ASCEND) != target->simulated;
}

static int load_with_acl(struct device_kernel *kernel, size_t bytes)
{
	aclrtBinaryLoadOption magic = { ACL_RT_BINARY_LOAD_OPT_MAGIC,
					{ .magic = kernel->object.magic } };

	kernel->launch_api = API_aclrtLaunchKernelWithHostArgs;
	return REAL(aclrtBinaryLoadFromData)(
		kernel->image, bytes, &(aclrtBinaryLoadOptions){ &magic, 1 }, &kernel->binary);
}

/* The stub is only a key, so the kernel's own address serves. */
static int load_with_rt(struct device_kernel *kernel, size_t bytes)
{
	rtDevBinary_t binary = { .magic = kernel->object.magic,
				 .data = kernel->image,
				 .length = bytes };
	char stub_name[64];
	int error;

	if (!REAL(rtDevBinaryRegister) || !REAL(rtFunctionRegister) || !REAL(rtKernelLaunch))
		return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
	kernel->launch_api = API_rtKernelLaunch;
	snprintf(stub_name, sizeof(stub_name), "npuinject:%s", kernel->object.symbol);
	error = REAL(rtDevBinaryRegister)(&binary, &kernel->binary);
	return error ? error
		     : REAL(rtFunctionRegister)(kernel->binary, kernel, stub_name,
						kernel->object.symbol, 0);
}

static bool accepted(const struct device_kernel *kernel, int error)
{
	if (error)
		log_message("the runtime refused %s with error %d", kernel->object.path, error);
	return !error;
}

static bool load(struct device_kernel *kernel, const struct target *target)
{
	bool has_acl = REAL(aclrtLaunchKernelWithHostArgs) && REAL(aclrtBinaryLoadFromData) &&
		       REAL(aclrtBinaryGetFunction);
	size_t bytes = 0;

	kernel->image = read_file(kernel->object.path, &bytes);
	kernel->image_bytes = bytes;
	if (!kernel->image || !runs_on(target, kernel->image, bytes))
		log_message("%s is not a kernel object for %s", kernel->object.path,
			    target->simulated ? "the simulator" : "an NPU");
	else if (accepted(kernel,
			  has_acl ? load_with_acl(kernel, bytes) : load_with_rt(kernel, bytes)))
		return true;
	free(kernel->image);
	kernel->image = NULL;
	return false;
}

const struct device_kernel *device_kernel_load(const struct target *target, enum kernel_job job,
					       enum clear_method maker)
{
	struct device_kernel *kernel = &kernels[job][maker];
	aclrtFuncHandle function;

	if (!kernel->image &&
	    !(catalog_find(target, job, maker, &kernel->object) && load(kernel, target)))
		return NULL;
	if (kernel->launch_api == API_rtKernelLaunch)
		return kernel;
	/*
	 * This is what puts the code on the current device, also after a reset. The handle stays.
	 */
	if (!accepted(kernel, REAL(aclrtBinaryGetFunction)(kernel->binary, kernel->object.symbol,
							   &function)))
		return NULL;
	if (kernel->function != function)
		kernel->function = function;
	return kernel;
}

/* Never through an args handle: the thread has only one, and the program may be building it. */
int device_kernel_launch(const struct device_kernel *kernel, uint32_t blocks, aclrtStream stream,
			 uint64_t *arguments, uint32_t bytes)
{
	if (kernel->launch_api == API_rtKernelLaunch)
		return REAL(rtKernelLaunch)(kernel, blocks, arguments, bytes, NULL, stream);
	return REAL(aclrtLaunchKernelWithHostArgs)(kernel->function, blocks, stream, NULL,
						   arguments, bytes, NULL, 0);
}
