/* Adds one vector to another many times over, so that a lost or repeated launch shows in the sum.
 */
#include "../common.h"
#include "shape.h"

enum {
	LENGTH = 256 * TILE,
	BLOCKS = 8,
	ROUNDS = 30,
};

static float x[LENGTH], y[LENGTH], sum[LENGTH];

static void add_on_device(void)
{
	aclrtBinHandle binary = load_kernels();
	float *device_sum = device_floats(x, LENGTH);
	float *device_y = device_floats(y, LENGTH);
	aclrtFuncHandle add;
	aclrtStream stream;

	CHECK(aclrtBinaryGetFunction(binary, "vector_add", &add));
	CHECK(aclrtCreateStream(&stream));
	for (int round = 0; round < ROUNDS; round++)
		LAUNCH(add, BLOCKS, stream, (uintptr_t)device_sum, (uintptr_t)device_sum,
		       (uintptr_t)device_y, LENGTH);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtMemcpy(sum, sizeof(sum), device_sum, sizeof(sum), ACL_MEMCPY_DEVICE_TO_HOST));

	CHECK(aclrtDestroyStream(stream));
	CHECK(aclrtFree(device_y));
	CHECK(aclrtFree(device_sum));
	CHECK(aclrtBinaryUnLoad(binary));
}

int main(void)
{
	double total = 0;

	/* Small whole numbers, which floats add exactly. */
	for (int i = 0; i < LENGTH; i++) {
		x[i] = (float)(i % 1009);
		y[i] = (float)(i % 7 + 1);
	}

	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	add_on_device();
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());

	for (int i = 0; i < LENGTH; i++) {
		float expected = x[i] + ROUNDS * y[i];

		if (sum[i] != expected)
			errx(EXIT_FAILURE, "element %d is %g, not %g", i, sum[i], expected);
		total += sum[i];
	}
	printf("vector_add: %d elements are right after %d launches; they add up to %.0f\n", LENGTH,
	       ROUNDS, total);
	return EXIT_SUCCESS;
}
