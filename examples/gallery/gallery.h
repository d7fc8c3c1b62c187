/* Each program has one bug. Run as `NAME fixed`, it is its own corrected twin. */
#ifndef EXAMPLES_GALLERY_H
#define EXAMPLES_GALLERY_H

#include "../common.h"

static bool fixed;
static aclrtStream stream;
static aclrtBinHandle kernels;

static inline void start(int argc, char **argv)
{
	fixed = argc == 2 && !strcmp(argv[1], "fixed");
	if (argc > 1 && !fixed)
		errx(2, "the only argument is `fixed`");
	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtCreateStream(&stream));
	kernels = load_kernels();
}

static inline aclrtFuncHandle kernel(const char *name)
{
	aclrtFuncHandle function;

	CHECK(aclrtBinaryGetFunction(kernels, name, &function));
	return function;
}

static inline float *device_zeros(size_t count)
{
	float *floats = device_floats(NULL, count);

	CHECK(aclrtMemset(floats, count * sizeof(float), 0, count * sizeof(float)));
	return floats;
}

static inline int finish(void)
{
	CHECK(aclrtDestroyStream(stream));
	CHECK(aclrtBinaryUnLoad(kernels));
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());
	return EXIT_SUCCESS;
}

#endif
