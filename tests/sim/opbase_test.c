/* The operator library: what it computes, and what it refuses. */
#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_mul.h>
#include <aclnnop/aclnn_reduce_sum.h>
#include <dlfcn.h>
#include <opdev/op_errno.h>

#include "fixture.h"

#define SHAPE(...) (const int64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((int64_t[]){ __VA_ARGS__ }))
#define IS(call, code) ck_assert_int_eq(call, ACLNN_##code)

enum {
	CELLS = 1 << 16,
};

/* Device memory in which cell i holds i, and its copy as of the last finish(). */
static int32_t *pool;
static int32_t cells[CELLS];
static uint64_t workspace;
static aclOpExecutor *executor;

static void start_with_pool(void)
{
	start();
	for (int at = 0; at < CELLS; at++)
		cells[at] = at;
	pool = new_memory(sizeof(cells));
	OK(aclrtMemcpy(pool, sizeof(cells), cells, sizeof(cells), ACL_MEMCPY_HOST_TO_DEVICE));
}

static void finish(void)
{
	OK(aclrtSynchronizeStream(stream));
	OK(aclrtMemcpy(cells, sizeof(cells), pool, sizeof(cells), ACL_MEMCPY_DEVICE_TO_HOST));
}

static aclTensor *typed(aclDataType type, int64_t offset, const int64_t *dims, size_t rank)
{
	return aclCreateTensor(dims, rank, type, NULL, offset, ACL_FORMAT_ND, dims, rank, pool);
}

static aclTensor *view(int64_t offset, const int64_t *dims, size_t rank)
{
	return typed(ACL_INT32, offset, dims, rank);
}

static void *storage_of(const aclTensor *tensor)
{
	void *storage = NULL;

	IS(aclGetRawTensorAddr(tensor, &storage), SUCCESS);
	return storage;
}

static aclnnStatus plan_mul(const aclTensor *x, const aclTensor *y, aclTensor *out)
{
	return aclnnMulGetWorkspaceSize(x, y, out, &workspace, &executor);
}

static aclnnStatus plan_sum(const aclTensor *x, const int64_t *dims, size_t count, bool keep,
			    aclTensor *out)
{
	return aclnnReduceSumGetWorkspaceSize(x, aclCreateIntArray(dims, count), keep, ACL_INT32,
					      out, &workspace, &executor);
}

static const int64_t lengths[] = { 0, 1, 7, 8, 13, 2048, 2049, 20011 };

START_TEST(add_works_in_place_on_views_and_leaves_their_neighbours)
{
	int64_t length = lengths[_i];
	aclTensor *sum;

	start_with_pool();
	sum = view(3, SHAPE(length));
	IS(aclnnAddGetWorkspaceSize(sum, view(30001, SHAPE(length)),
				    aclCreateScalar(&(int64_t){ -2 }, ACL_INT64), sum, &workspace,
				    &executor),
	   SUCCESS);
	IS(aclnnAdd(NULL, workspace, executor, stream), SUCCESS);
	finish();
	for (int at = 0; at < CELLS; at++) {
		int wanted = at >= 3 && at < 3 + length ? at - 2 * (at - 3 + 30001) : at;

		if (cells[at] != wanted)
			ck_abort_msg("cell %d is %d, not %d", at, cells[at], wanted);
	}
}
END_TEST

START_TEST(sum_clears_its_output_first)
{
	start_with_pool();
	IS(plan_sum(view(0, SHAPE(2, 3, 2)), SHAPE(-2), false, view(100, SHAPE(2, 2))), SUCCESS);
	IS(aclnnReduceSum(NULL, workspace, executor, stream), SUCCESS);
	IS(plan_sum(view(0, SHAPE(2, 3, 2)), NULL, 0, true, view(104, SHAPE(1, 1, 1))), SUCCESS);
	IS(aclnnReduceSum(NULL, workspace, executor, stream), SUCCESS);
	IS(plan_sum(view(0, SHAPE(0, 1)), SHAPE(0), false, view(105, SHAPE(1))), SUCCESS);
	IS(aclnnReduceSum(NULL, workspace, executor, stream), SUCCESS);
	finish();
	ck_assert_mem_eq(&cells[99], ((int32_t[]){ 99, 6, 9, 24, 27, 66, 0, 106 }), 32);
}
END_TEST

static __typeof__(aclSetTensorAddr) *const setters[] = {
	aclSetTensorAddr, aclSetInputTensorAddr, aclSetOutputTensorAddr,
	AclSetTensorAddr, AclSetInputTensorAddr, AclSetOutputTensorAddr,
};

static __typeof__(aclSetDynamicTensorAddr) *const list_setters[] = {
	aclSetDynamicTensorAddr, aclSetDynamicInputTensorAddr, aclSetDynamicOutputTensorAddr,
	AclSetDynamicTensorAddr, AclSetDynamicInputTensorAddr, AclSetDynamicOutputTensorAddr,
};

START_TEST(a_repeatable_executor_follows_the_setters_and_keeps_the_offset)
{
	aclTensor *x, *out;
	aclTensorList *list;

	start_with_pool();
	x = view(2, SHAPE(1));
	out = view(100, SHAPE(1));
	list = aclCreateTensorList((const aclTensor *[]){ x, out }, 2);
	IS(plan_mul(x, x, out), SUCCESS);
	IS(aclSetAclOpExecutorRepeatable(executor), SUCCESS);
	IS(aclnnMul(NULL, workspace, executor, stream), SUCCESS);
	IS(setters[_i](executor, 0, x, pool + 5), SUCCESS);
	IS(list_setters[_i](executor, 0, 1, list, pool + 1), SUCCESS);
	IS(aclnnMul(NULL, workspace, executor, stream), SUCCESS);
	finish();
	ck_assert_mem_eq(&cells[100], ((int32_t[]){ 4, 49, 102 }), 12);
	IS(aclDestroyAclOpExecutor(executor), SUCCESS);
	IS(aclDestroyTensorList(list), SUCCESS);
}
END_TEST

START_TEST(a_setter_moves_the_tensor_before_it_refuses_a_null_executor)
{
	aclTensor *x = view(0, SHAPE(1));
	aclTensorList *list = aclCreateTensorList((const aclTensor *[]){ x, NULL }, 2);

	IS(setters[_i](NULL, 0, NULL, cells), ERR_INNER_NULLPTR);
	IS(setters[_i](NULL, 0, x, cells), ERR_INNER_NULLPTR);
	ck_assert_ptr_eq(storage_of(x), cells);
	IS(list_setters[_i](NULL, 0, 0, list, cells + 1), ERR_INNER_NULLPTR);
	IS(list_setters[_i](NULL, 0, 0, NULL, cells), ERR_INNER_NULLPTR);
	IS(list_setters[_i](NULL, 0, 1, list, cells), ERR_INNER_NULLPTR);
	IS(list_setters[_i](NULL, 0, 2, list, cells), ERR_PARAM_INVALID);
	ck_assert_ptr_eq(storage_of(x), cells + 1);
}
END_TEST

START_TEST(init_keeps_the_shape_and_address_that_it_is_not_given)
{
	aclTensor *x;

	start_with_pool();
	x = typed(ACL_FLOAT, 0, SHAPE(2));
	IS(aclInitTensor(x, NULL, 0, ACL_INT32, NULL, 3, ACL_FORMAT_ND, NULL, 0, NULL), SUCCESS);
	IS(plan_mul(x, x, view(100, SHAPE(2))), SUCCESS);
	IS(aclnnMul(NULL, workspace, executor, stream), SUCCESS);
	finish();
	ck_assert_mem_eq(&cells[100], ((int32_t[]){ 9, 16 }), 8);
	IS(aclSetRawTensorAddr(x, NULL), SUCCESS);
	ck_assert_ptr_null(storage_of(x));
}
END_TEST

START_TEST(null_pointers)
{
	aclTensor *x = view(0, SHAPE(1));

	ck_assert_ptr_nonnull(view(0, NULL, 0));
	ck_assert_ptr_null(aclCreateTensor(NULL, 1, ACL_FLOAT, NULL, 0, 0, NULL, 0, NULL));
	ck_assert_ptr_null(aclCreateTensor(NULL, 0, ACL_FLOAT, NULL, 0, 0, NULL, 1, NULL));
	ck_assert_ptr_null(aclCreateScalar(NULL, ACL_FLOAT));
	IS(aclSetDynamicTensorAddr(NULL, 0, 0, aclCreateTensorList(NULL, 3), NULL),
	   ERR_PARAM_INVALID);
	IS(aclInitTensor(NULL, NULL, 0, ACL_FLOAT, NULL, 0, 0, NULL, 0, NULL), ERR_PARAM_NULLPTR);
	IS(aclSetRawTensorAddr(NULL, cells), ERR_PARAM_NULLPTR);
	IS(aclDestroyTensor(NULL), SUCCESS);
	IS(aclDestroyTensorList(NULL), SUCCESS);
	IS(plan_mul(x, NULL, x), ERR_PARAM_NULLPTR);
	IS(aclnnMulGetWorkspaceSize(x, x, x, NULL, &executor), ERR_PARAM_NULLPTR);
	IS(aclnnAddGetWorkspaceSize(x, x, NULL, x, &workspace, &executor), ERR_PARAM_NULLPTR);
	IS(aclnnMul(NULL, 0, NULL, NULL), ERR_PARAM_NULLPTR);
	IS(aclSetAclOpExecutorRepeatable(NULL), ERR_INNER_NULLPTR);
}
END_TEST

START_TEST(operators_refuse_what_they_cannot_compute)
{
	aclTensor *x = view(0, SHAPE(2, 3)), *cube = view(0, SHAPE(2, 2, 2));
	aclTensor *unfit[] = {
		typed(ACL_FLOAT16, 0, SHAPE(4)),
		view(0, SHAPE(-1)),
		view(0, SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1)),
		aclCreateTensor(SHAPE(2, 3), ACL_INT32, (int64_t[]){ 1, 2 }, 0, ACL_FORMAT_ND,
				SHAPE(6), NULL),
	};

	for (size_t at = 0; at < ARRAY_SIZE(unfit); at++)
		IS(plan_mul(unfit[at], unfit[at], unfit[at]), ERR_PARAM_INVALID);
	IS(plan_mul(x, view(0, SHAPE(3, 2)), x), ERR_PARAM_INVALID);
	IS(plan_mul(x, x, typed(ACL_FLOAT, 0, SHAPE(2, 3))), ERR_PARAM_INVALID);
	IS(aclnnAddGetWorkspaceSize(x, x, aclCreateScalar(&(float){ 1 }, ACL_FLOAT), x, &workspace,
				    &executor),
	   ERR_PARAM_INVALID);
	IS(plan_sum(x, SHAPE(2), true, x), ERR_PARAM_INVALID);
	IS(plan_sum(x, SHAPE(1, -1), false, view(0, SHAPE(2))), ERR_PARAM_INVALID);
	IS(plan_sum(x, SHAPE(1), true, view(0, SHAPE(2))), ERR_PARAM_INVALID);
	IS(plan_sum(cube, SHAPE(0, 2), false, view(0, NULL, 0)), ERR_PARAM_INVALID);
	ck_assert_ptr_null(executor);
}
END_TEST

START_TEST(a_launch_that_the_runtime_refuses_is_a_runtime_error)
{
	aclTensor *x = view(0, SHAPE(1));

	IS(plan_mul(x, x, x), SUCCESS);
	IS(aclnnMul(NULL, workspace, executor, NULL), ERR_RUNTIME_ERROR);
}
END_TEST

START_TEST(the_runtime_exports_none_of_it)
{
	void *runtime = dlopen("libascendcl.so", RTLD_LAZY);
	void *operators = dlopen("libopapi.so", RTLD_LAZY);

	ck_assert(runtime && operators);
#define ENTRY(type, name, parameters, effect)      \
	ck_assert_ptr_null(dlsym(runtime, #name)); \
	ck_assert_ptr_nonnull(dlsym(operators, #name));
#include "cann/tensor_points.def"
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, add_works_in_place_on_views_and_leaves_their_neighbours, 0,
			    ARRAY_SIZE(lengths));
	tcase_add_test(tests, sum_clears_its_output_first);
	tcase_add_loop_test(tests, a_repeatable_executor_follows_the_setters_and_keeps_the_offset,
			    0, ARRAY_SIZE(setters));
	tcase_add_loop_test(tests, a_setter_moves_the_tensor_before_it_refuses_a_null_executor, 0,
			    ARRAY_SIZE(setters));
	tcase_add_test(tests, init_keeps_the_shape_and_address_that_it_is_not_given);
	tcase_add_test(tests, null_pointers);
	tcase_add_test(tests, operators_refuse_what_they_cannot_compute);
	tcase_add_test(tests, a_launch_that_the_runtime_refuses_is_a_runtime_error);
	tcase_add_test(tests, the_runtime_exports_none_of_it);
}
