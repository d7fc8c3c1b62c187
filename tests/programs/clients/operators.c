/*
 * A flow through aclnn, built as flows.c is. It adds over twenty shapes of 5040 elements, at the
 * same addresses in one allocation, so that nothing but the tensors tells the launches apart. Then
 * it sums, and prints the total.
 */
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_reduce_sum.h>

#include "fixture.h"
#include "flows.h"

enum {
	LENGTH = 5040,
	SHAPES = 20,
	ROUNDS = 2,
};

enum slot {
	TOTALS,
	ONES,
	SUM,
};

static int32_t cells[SUM + 1][LENGTH];
static aclOpExecutor *executor;
static aclrtStream stream;
static uint64_t workspace;
static void *pool;

/* As torch_npu does: the storage is flat, and the view has an offset into it. */
static aclTensor *view(enum slot slot, const int64_t *dims, uint64_t rank)
{
	return CALL(aclCreateTensor)(dims, rank, ACL_INT32, NULL, (int64_t)slot * LENGTH,
				     ACL_FORMAT_ND, &(int64_t){ sizeof(cells) / sizeof(int32_t) },
				     1, pool);
}

static void add_ones(int64_t rows)
{
	const int64_t dims[] = { rows, LENGTH / rows };
	aclTensor *totals = view(TOTALS, dims, 2), *ones = view(ONES, dims, 2);
	aclScalar *alpha = CALL(aclCreateScalar)(&(int32_t){ 1 }, ACL_INT32);

	MUST(CALL(aclnnAddGetWorkspaceSize)(totals, ones, alpha, totals, &workspace, &executor));
	MUST(CALL(aclnnAdd)(NULL, workspace, executor, stream));
	MUST(CALL(aclDestroyScalar)(alpha));
	MUST(CALL(aclDestroyTensor)(ones));
	MUST(CALL(aclDestroyTensor)(totals));
}

static void sum_totals(void)
{
	aclTensor *totals = view(TOTALS, &(int64_t){ LENGTH }, 1),
		  *sum = view(SUM, &(int64_t){ 1 }, 1);
	aclIntArray *all = CALL(aclCreateIntArray)(NULL, 0);

	MUST(CALL(aclnnReduceSumGetWorkspaceSize)(totals, all, true, ACL_INT32, sum, &workspace,
						  &executor));
	MUST(CALL(aclnnReduceSum)(NULL, workspace, executor, stream));
	MUST(CALL(aclDestroyIntArray)(all));
	MUST(CALL(aclDestroyTensor)(sum));
	MUST(CALL(aclDestroyTensor)(totals));
}

void twenty_shapes(void)
{
	for (int at = 0; at < LENGTH; at++)
		cells[ONES][at] = cells[SUM][at] = 1;
	MUST(CALL(aclrtSetDevice)(0));
	MUST(CALL(aclrtCreateStream)(&stream));
	MUST(CALL(aclrtMalloc)(&pool, sizeof(cells), ACL_MEM_MALLOC_HUGE_FIRST));
	MUST(CALL(aclrtMemcpy)(pool, sizeof(cells), cells, sizeof(cells),
			       ACL_MEMCPY_HOST_TO_DEVICE));

	for (int round = 0; round < ROUNDS; round++) {
		for (int rows = 1, shapes = 0; shapes < SHAPES; rows++) {
			if (LENGTH % rows)
				continue;
			add_ones(rows);
			shapes++;
		}
	}
	sum_totals();

	MUST(CALL(aclrtSynchronizeStream)(stream));
	MUST(CALL(aclrtMemcpy)(cells, sizeof(cells), pool, sizeof(cells),
			       ACL_MEMCPY_DEVICE_TO_HOST));
	printf("%d\n", cells[SUM][0]);
}
