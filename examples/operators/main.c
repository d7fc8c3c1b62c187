/*
 * Weighs and sums the rows of matrices with aclnn's operators: sum(x * w + 2 * bias). As in a
 * framework, all tensors are views of one allocation, and each shape reuses the same addresses.
 */
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_mul.h>
#include <aclnnop/aclnn_reduce_sum.h>

#include "../common.h"

/* Both phases of an operator. */
#define RUN(name, ...)                                                         \
	do {                                                                   \
		aclOpExecutor *executor;                                       \
		uint64_t bytes;                                                \
                                                                               \
		CHECK(name##GetWorkspaceSize(__VA_ARGS__, &bytes, &executor)); \
		CHECK(name(workspace_of(bytes), bytes, executor, stream));     \
	} while (0)

enum slot {
	X,
	WEIGHT,
	BIAS,
	PRODUCT,
	SUM,
	SLOTS,
};

enum {
	SLOT_LENGTH = 65536,
	ROUNDS = 5,
};

static const int64_t shapes[][2] = { { 1, 4096 }, { 8, 2048 }, { 64, 1024 }, { 100, 77 } };

static float host[SLOTS][SLOT_LENGTH], *pool;
static aclrtStream stream;
static void *workspace;

/* Grows, and is shared by the operators, which run one after another. */
static void *workspace_of(uint64_t bytes)
{
	static uint64_t allocated;

	if (bytes > allocated) {
		CHECK(aclrtSynchronizeStream(stream));
		if (workspace)
			CHECK(aclrtFree(workspace));
		CHECK(aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
		allocated = bytes;
	}
	return workspace;
}

static float *on_device(int slot)
{
	return pool + (size_t)slot * SLOT_LENGTH;
}

static aclTensor *tensor_in(int slot, const int64_t *dims, uint64_t rank)
{
	aclTensor *tensor = aclCreateTensor(dims, rank, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, dims,
					    rank, on_device(slot));

	if (!tensor)
		errx(EXIT_FAILURE, "cannot create a tensor");
	return tensor;
}

static void compute(const int64_t *shape)
{
	float two = 2;
	int64_t last = -1;
	aclScalar *alpha = aclCreateScalar(&two, ACL_FLOAT);
	aclIntArray *along_rows = aclCreateIntArray(&last, 1);
	aclTensor *tensors[SLOTS];

	for (int slot = 0; slot < SLOTS; slot++)
		tensors[slot] = tensor_in(slot, shape, slot == SUM ? 1 : 2);
	for (int round = 0; round < ROUNDS; round++) {
		RUN(aclnnMul, tensors[X], tensors[WEIGHT], tensors[PRODUCT]);
		RUN(aclnnAdd, tensors[PRODUCT], tensors[BIAS], alpha, tensors[PRODUCT]);
		RUN(aclnnReduceSum, tensors[PRODUCT], along_rows, false, ACL_FLOAT, tensors[SUM]);
	}
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtMemcpy(host[SUM], sizeof(host[SUM]), on_device(SUM), sizeof(host[SUM]),
			  ACL_MEMCPY_DEVICE_TO_HOST));

	for (int slot = 0; slot < SLOTS; slot++)
		CHECK(aclDestroyTensor(tensors[slot]));
	CHECK(aclDestroyIntArray(along_rows));
	CHECK(aclDestroyScalar(alpha));
}

static void verify(int rows, int columns)
{
	double total = 0;

	for (int row = 0; row < rows; row++) {
		float expected = 0;

		for (int i = row * columns; i < (row + 1) * columns; i++)
			expected += host[X][i] * host[WEIGHT][i] + 2 * host[BIAS][i];
		if (host[SUM][row] != expected)
			errx(EXIT_FAILURE, "row %d of %d x %d is %g, not %g", row, rows, columns,
			     host[SUM][row], expected);
		total += host[SUM][row];
	}
	printf("operators: %d x %d is right; it adds up to %.0f\n", rows, columns, total);
}

int main(void)
{
	/* Small whole numbers, which floats add exactly in any order. */
	for (int i = 0; i < SLOT_LENGTH; i++) {
		host[X][i] = (float)(i % 101);
		host[WEIGHT][i] = (float)(i % 7 - 2);
		host[BIAS][i] = (float)(i % 3);
	}

	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtCreateStream(&stream));
	pool = device_floats((const float *)host, sizeof(host) / sizeof(float));
	for (size_t at = 0; at < sizeof(shapes) / sizeof(shapes[0]); at++) {
		compute(shapes[at]);
		verify((int)shapes[at][0], (int)shapes[at][1]);
	}
	if (workspace)
		CHECK(aclrtFree(workspace));
	CHECK(aclrtFree(pool));
	CHECK(aclrtDestroyStream(stream));
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());
	return EXIT_SUCCESS;
}
