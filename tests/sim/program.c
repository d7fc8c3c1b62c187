/* An ordinary ACL program, in C that is also C++. Usage: program KERNELS [ROUNDS] */
#include <acl/acl.h>
#include <inttypes.h>
#include <runtime/rt.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int result)
{
	if (result) {
		fprintf(stderr, "error %d\n", result);
		exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
	aclrtStream streams[2];
	aclrtBinHandle binary;
	aclrtFuncHandle store;
	uint64_t result = 0;
	void *word;

	check(aclInit(NULL));
	check(aclrtSetDevice(0));
	check(aclrtCreateStream(&streams[0]));
	check(rtStreamCreate(&streams[1], 0));
	check(aclrtBinaryLoadFromFile(argv[1], NULL, &binary));
	check(aclrtBinaryGetFunction(binary, "store", &store));
	check(aclrtMalloc(&word, sizeof(result), ACL_MEM_MALLOC_HUGE_FIRST));
	for (long round = 0; round < rounds; round++) {
		uint64_t args[] = { (uintptr_t)word, 42, 1 };

		check(aclrtLaunchKernelWithHostArgs(store, 1, streams[round % 2], NULL, args,
						    sizeof(args), NULL, 0));
	}
	check(aclrtSynchronizeDevice());
	check(aclrtMemcpy(&result, sizeof(result), word, sizeof(result),
			  ACL_MEMCPY_DEVICE_TO_HOST));
	printf("%s %" PRIu64 "\n", aclrtGetSocName(), result);
	check(aclrtResetDevice(0));
	return aclFinalize();
}
