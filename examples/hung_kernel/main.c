/* Launches a kernel that hangs on its second batch. With any argument, it stops after the first. */
#include "../common.h"
#include "shape.h"

enum {
	BLOCKS = 2
};

static uint64_t batches[][BLOCKS][LINE_WORDS] = {
	{ { 6, 8, 35, 49 }, { 12, 180, 9, 3 } },
	{ { 10, 4, 21, 14 }, { 15, 25, 0, 7 } },
};

int main(int count, char **words)
{
	aclrtFuncHandle reduce;
	aclrtStream stream;
	void *lines;

	(void)words;
	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtBinaryGetFunction(load_kernels(), "reduce", &reduce));
	CHECK(aclrtCreateStream(&stream));
	CHECK(aclrtMalloc(&lines, sizeof(*batches), ACL_MEM_MALLOC_HUGE_FIRST));
	for (int batch = 0; batch < (count > 1 ? 1 : 2); batch++) {
		CHECK(aclrtMemcpy(lines, sizeof(*batches), batches[batch], sizeof(*batches),
				  ACL_MEMCPY_HOST_TO_DEVICE));
		LAUNCH(reduce, BLOCKS, stream, (uintptr_t)lines);
		CHECK(aclrtSynchronizeStream(stream));
	}
	CHECK(aclrtMemcpy(batches, sizeof(*batches), lines, sizeof(*batches),
			  ACL_MEMCPY_DEVICE_TO_HOST));
	printf("hung_kernel: 35/49 is %d/%d\n", (int)batches[0][0][2], (int)batches[0][0][3]);

	CHECK(aclrtFree(lines));
	CHECK(aclrtDestroyStream(stream));
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());
	return EXIT_SUCCESS;
}
