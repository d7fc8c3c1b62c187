/* What every test program needs. */
#ifndef NPUINJECT_TESTS_FIXTURE_H
#define NPUINJECT_TESTS_FIXTURE_H

#include <acl/acl.h>
#include <err.h>
#include <inttypes.h>
#include <runtime/rt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) must(call, #call)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline void must(int result, const char *call)
{
	if (result)
		errx(9, "%s gave %d", call, result);
}

static inline rtDevBinary_t read_object(const char *path)
{
	enum {
		MOST_BYTES = 1 << 20
	};
	FILE *file = path ? fopen(path, "rb") : NULL;
	rtDevBinary_t binary = { .magic = RT_DEV_BINARY_MAGIC_ELF_AIVEC };
	void *data = malloc(MOST_BYTES);

	if (!file || !data)
		err(9, "cannot read the kernel object");
	binary.length = fread(data, 1, MOST_BYTES, file);
	binary.data = data;
	fclose(file);
	return binary;
}

/* The scenarios say where kernels.c was built. */
static inline const rtDevBinary_t *test_object(void)
{
	static rtDevBinary_t binary;

	if (!binary.data)
		binary = read_object(getenv("TEST_KERNELS"));
	return &binary;
}

#endif
