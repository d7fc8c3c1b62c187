/* Runs the kernel once and checks its result. Usage: main KERNEL_OBJECT */
#include <acl/acl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)                                                           \
	do {                                                                  \
		aclError error = (call);                                      \
                                                                              \
		if (error)                                                    \
			errx(EXIT_FAILURE, "error %d from %s", error, #call); \
	} while (0)

enum {
	LENGTH = 1 << 18,
	BLOCKS = 8,
	MAX_OBJECT_BYTES = 1 << 24,
};

static float x[LENGTH], y[LENGTH];

static aclrtFuncHandle load_kernel(const char *path, const char *name)
{
	static char object[MAX_OBJECT_BYTES];
	FILE *file = fopen(path, "rb");
	const char *chip = aclrtGetSocName();
	aclrtBinaryLoadOption core = { .type = ACL_RT_BINARY_LOAD_OPT_MAGIC };
	aclrtFuncHandle function;
	aclrtBinHandle binary;
	size_t size;

	if (!file)
		err(EXIT_FAILURE, "cannot read %s", path);
	size = fread(object, 1, sizeof(object), file);
	if (!feof(file))
		errx(EXIT_FAILURE, "cannot read all of %s", path);
	fclose(file);

	/* The 310 series has no separate vector cores. */
	core.value.magic = chip && strstr(chip, "Ascend310") ? ACL_RT_BINARY_MAGIC_ELF_AICORE
							     : ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE;
	CHECK(aclrtBinaryLoadFromData(object, size, &(aclrtBinaryLoadOptions){ &core, 1 },
				      &binary));
	CHECK(aclrtBinaryGetFunction(binary, name, &function));
	return function;
}

static void run_kernel(aclrtFuncHandle function)
{
	/* The kernel's parameters, of 8 bytes each. */
	struct {
		void *x, *y;
		uint64_t length;
	} arguments = { .length = LENGTH };
	aclrtStream stream;

	CHECK(aclrtCreateStream(&stream));
	CHECK(aclrtMalloc(&arguments.x, sizeof(x), ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK(aclrtMalloc(&arguments.y, sizeof(y), ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK(aclrtMemcpy(arguments.x, sizeof(x), x, sizeof(x), ACL_MEMCPY_HOST_TO_DEVICE));

	CHECK(aclrtLaunchKernelWithHostArgs(function, BLOCKS, stream, NULL, &arguments,
					    sizeof(arguments), NULL, 0));
	CHECK(aclrtSynchronizeStream(stream));

	CHECK(aclrtMemcpy(y, sizeof(y), arguments.y, sizeof(y), ACL_MEMCPY_DEVICE_TO_HOST));
	CHECK(aclrtFree(arguments.y));
	CHECK(aclrtFree(arguments.x));
	CHECK(aclrtDestroyStream(stream));
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: %s KERNEL_OBJECT", argv[0]);
	for (int i = 0; i < LENGTH; i++)
		x[i] = (float)(i % 201 - 100);

	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	run_kernel(load_kernel(argv[1], "relu"));
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());

	for (int i = 0; i < LENGTH; i++)
		if (y[i] != (x[i] > 0 ? x[i] : 0))
			errx(EXIT_FAILURE, "element %d is wrong: %g gave %g", i, x[i], y[i]);
	printf("%d elements are right\n", LENGTH);
	return EXIT_SUCCESS;
}
