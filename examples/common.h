/* What the examples' host programs share, in C that is also C++. They know nothing of npuinject. */
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <acl/acl.h>
#include <err.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(call) check(call, #call)

/* Launches with the given arguments, of which each takes 8 bytes. */
#define LAUNCH(function, blocks, stream, ...)                                                  \
	do {                                                                                   \
		uint64_t arguments[] = { __VA_ARGS__ };                                        \
                                                                                               \
		CHECK(aclrtLaunchKernelWithHostArgs(function, blocks, stream, NULL, arguments, \
						    sizeof(arguments), NULL, 0));              \
	} while (0)

static inline void check(aclError result, const char *call)
{
	if (result != ACL_SUCCESS)
		errx(EXIT_FAILURE, "error %d from %s", result, call);
}

/* Reads kernels.o from beside the executable. */
static inline void *read_kernels(size_t *size)
{
	char path[PATH_MAX] = "";
	void *bytes;
	FILE *file;

	if (readlink("/proc/self/exe", path, sizeof(path) - sizeof("kernels.o")) < 0)
		err(EXIT_FAILURE, "cannot find the executable");
	memcpy(strrchr(path, '/') + 1, "kernels.o", sizeof("kernels.o"));

	file = fopen(path, "rb");
	if (!file || fseek(file, 0, SEEK_END) != 0)
		err(EXIT_FAILURE, "cannot read %s", path);
	*size = (size_t)ftell(file);
	rewind(file);
	bytes = malloc(*size);
	if (!bytes || fread(bytes, 1, *size, file) != *size)
		err(EXIT_FAILURE, "cannot read %s", path);
	fclose(file);
	return bytes;
}

/* Without the magic, a chip that has separate cores would run the kernels on its cube cores. */
static inline aclrtBinHandle load_kernels(void)
{
	const char *chip = aclrtGetSocName();
	bool one_kind_of_core = chip && strstr(chip, "Ascend310");
	aclrtBinaryLoadOption magic = { .type = ACL_RT_BINARY_LOAD_OPT_MAGIC, .value = { 0 } };
	aclrtBinaryLoadOptions options = { &magic, 1 };
	aclrtBinHandle binary;
	size_t size;
	void *bytes = read_kernels(&size);

	magic.value.magic = one_kind_of_core ? ACL_RT_BINARY_MAGIC_ELF_AICORE
					     : ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE;
	CHECK(aclrtBinaryLoadFromData(bytes, size, &options, &binary));
	free(bytes);
	return binary;
}

/* Device memory, filled from the host unless that is NULL. */
static inline float *device_floats(const float *host, size_t count)
{
	size_t bytes = count * sizeof(float);
	void *device;

	CHECK(aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
	if (host)
		CHECK(aclrtMemcpy(device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
	return (float *)device;
}

#endif
