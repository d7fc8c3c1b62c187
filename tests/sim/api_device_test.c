#include "fixture.h"

static aclrtContext shared_context;
static aclrtEvent shared_event;
static aclrtNotify shared_notify;
static void *shared_memory;

static aclrtContext current(void)
{
	aclrtContext context = NULL;

	aclrtGetCurrentContext(&context);
	return context;
}

START_TEST(init_and_finalize_count)
{
	start();
	RESULT(aclInit(NULL), ACL_ERROR_REPEAT_INITIALIZE, 0);
	OK(aclFinalize());
	RESULT(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE, 0);
	OK(launch(stream));
	OK(aclrtSynchronizeStream(stream));
	OK(aclInit(NULL));
}
END_TEST

START_TEST(describes_the_chip)
{
	int64_t value;
	char name[4];

	start();
	ck_assert_str_eq(aclrtGetSocName(), "Ascend910B1");
	OK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_L2_CACHE_SIZE, &value));
	ck_assert_int_eq(value, 192 << 20);
	OK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_AICORE_CORE_NUM, &value));
	ck_assert_int_eq(value, 24);
	OK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &value));
	ck_assert_int_eq(value, 48);
	FAILS(aclrtGetDeviceInfo(0, 9999, &value), PARAM_INVALID);
	FAILS(aclrtGetDeviceInfo(99, ACL_DEV_ATTR_L2_CACHE_SIZE, &value), PARAM_INVALID);
	FAILS(rtGetSocVersion(name, sizeof(name)), INTERNAL_ERROR);
	FAILS(aclrtSetDevice(99), INVALID_DEVICEID);
	FAILS(aclrtSetDevice(-1), INVALID_DEVICEID);
}
END_TEST

static void use_without_context(void)
{
	uint32_t task, stream_id;
	int32_t id;
	void *any;
	float ms;

	FAILS_QUIETLY(aclrtGetCurrentContext(&any), CONTEXT_NULL);
	FAILS_QUIETLY(aclrtGetDevice(&id), CONTEXT_NULL);
	FAILS(aclrtStreamGetId(NULL, &id), CONTEXT_NULL);
	FAILS(aclrtCtxGetCurrentDefaultStream(&any), CONTEXT_NULL);
	FAILS(aclrtCreateStream(&any), CONTEXT_NULL);
	FAILS(aclrtCreateEvent(&any), CONTEXT_NULL);
	FAILS(aclrtMalloc(&any, 64, ACL_MEM_MALLOC_HUGE_FIRST), CONTEXT_NULL);
	FAILS(aclrtMallocHost(&any, 64), CONTEXT_NULL);
	FAILS(aclrtRecordEvent(shared_event, stream), CONTEXT_NULL);
	FAILS(aclrtDestroyNotify(shared_notify), CONTEXT_NULL);
	FAILS(aclrtBinaryGetFunction(binary, "add_1", &any), PARAM_INVALID);
	FAILS(launch(stream), CONTEXT_NULL);
	FAILS(aclrtSynchronizeStream(stream), CONTEXT_NULL);
	FAILS(aclrtSynchronizeDevice(), CONTEXT_NULL);
	FAILS(aclrtStreamGetFlags(stream, &task), CONTEXT_NULL);
	FAILS(aclrtMemset(shared_memory, 8, 0, 8), CONTEXT_NULL);
	FAILS_QUIETLY(aclrtCreateNotify(&any, 0), CONTEXT_NULL);

	OK(aclrtStreamGetId(stream, &id));
	OK(aclmdlRICaptureGetInfo(stream, &(aclmdlRICaptureStatus){ 0 }, NULL));
	OK(aclrtFree(shared_memory));
	OK(rtGetTaskIdAndStreamID(&task, &stream_id));
	ck_assert(task == UINT32_MAX && stream_id == UINT16_MAX);
	poll_until_complete(shared_event);
	OK(aclrtEventElapsedTime(&ms, shared_event, shared_event));
	OK(aclrtDestroyEvent(shared_event));

	OK(aclrtSetCurrentContext(shared_context));
	OK(launch(stream));
}

START_TEST(a_new_thread_has_no_context)
{
	start();
	shared_context = current();
	shared_memory = new_memory(64);
	shared_event = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtCreateNotify(&shared_notify, 0));
	OK(aclrtRecordEvent(shared_event, stream));
	in_thread(use_without_context);
}
END_TEST

START_TEST(only_the_last_reset_counts)
{
	aclrtContext primary;

	start();
	primary = current();
	OK(aclrtSetDeviceWithoutTsdVXX(0));
	OK(aclrtResetDevice(0));
	OK(launch(stream));
	OK(aclrtResetDevice(0));
	ck_assert_ptr_null(current());
	FAILS(aclrtResetDevice(0), CONTEXT_RELEASE_ERROR);
	FAILS(aclrtSetCurrentContext(primary), PARAM_INVALID);

	OK(aclrtSetDevice(0));
	OK(aclrtSetDevice(0));
	ck_assert_ptr_eq(current(), primary);
	OK(aclrtResetDeviceForce(0));
	ck_assert_ptr_null(current());
}
END_TEST

START_TEST(a_reset_unbinds_the_thread_from_another_device)
{
	start();
	OK(aclrtSetDevice(1));
	OK(aclrtResetDevice(0));
	ck_assert_ptr_null(current());
}
END_TEST

START_TEST(a_created_context_has_its_own_life)
{
	aclrtContext primary, created;
	aclrtStream own;

	start();
	primary = current();
	OK(aclrtCreateContext(&created, 0));
	own = new_stream();
	FAILS(launch(stream), STREAM_CONTEXT);
	OK(aclrtSynchronizeStream(stream));
	ck_assert(is_idle(stream));
	FAILS(aclrtDestroyStream(stream), STREAM_CONTEXT);
	FAILS(aclrtDestroyContext(primary), CONTEXT_NULL);
	OK(aclrtResetDeviceForce(0));
	ck_assert_ptr_eq(current(), created);
	OK(launch(own));
	OK(aclrtDestroyContext(created));
	ck_assert_ptr_null(current());
	ACL_REFUSES(aclrtSetCurrentContext(NULL));
}
END_TEST

START_TEST(code_is_resident_per_device_until_a_reset)
{
	start();
	OK(aclrtSetDevice(1));
	FAILS_QUIETLY(launch(NULL), INVALID_HANDLE);
	ck_assert_ptr_eq(function_named("add_1"), function);
	OK(launch(NULL));

	OK(aclrtResetDevice(1));
	OK(aclrtSetDevice(1));
	FAILS_QUIETLY(launch(NULL), INVALID_HANDLE);
	ck_assert_ptr_eq(function_named("add_1"), function);
	OK(launch(NULL));
}
END_TEST

static void expect_no_last_error(void)
{
	ck_assert_int_eq(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), 0);
}

START_TEST(the_last_error_stays_until_it_is_taken)
{
	start();
	aclrtSetDevice(99);
	ck_assert_int_eq(launch(stream), 0);
	ck_assert_int_eq(aclrtFree(NULL), ACL_ERROR_INVALID_PARAM);
	in_thread(expect_no_last_error);
	ck_assert_int_eq(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_INVALID_DEVICEID);
	aclrtResetDevice(1);
	ck_assert_int_eq(aclrtGetLastError(ACL_RT_THREAD_LEVEL),
			 ACL_ERROR_RT_CONTEXT_RELEASE_ERROR);
	expect_no_last_error();
	ck_assert_ptr_nonnull(aclGetRecentErrMsg());
	ck_assert_ptr_null(aclGetRecentErrMsg());
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, init_and_finalize_count);
	tcase_add_test(tests, describes_the_chip);
	tcase_add_test(tests, a_new_thread_has_no_context);
	tcase_add_test(tests, only_the_last_reset_counts);
	tcase_add_test(tests, a_reset_unbinds_the_thread_from_another_device);
	tcase_add_test(tests, a_created_context_has_its_own_life);
	tcase_add_test(tests, code_is_resident_per_device_until_a_reset);
	tcase_add_test(tests, the_last_error_stays_until_it_is_taken);
}
