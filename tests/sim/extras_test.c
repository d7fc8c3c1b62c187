/* Calls that CANN's own samples make, and that launch nothing. */
#include "fixture.h"

enum {
	CUBE,
	VECTOR,
};

static uint32_t thread_limit(int type)
{
	uint32_t cores = 0;

	OK(aclrtGetResInCurrentThread(type, &cores));
	return cores;
}

START_TEST(a_threads_core_limit_is_its_streams_or_the_devices)
{
	start();
	ck_assert(thread_limit(CUBE) == 24 && thread_limit(VECTOR) == 48);
	FAILS(aclrtSetDeviceResLimit(0, CUBE, 25), PARAM_INVALID);
	OK(aclrtSetDeviceResLimit(0, CUBE, 8));
	OK(aclrtSetStreamResLimit(stream, VECTOR, 2));
	OK(aclrtUseStreamResInCurrentThread(stream));
	ck_assert(thread_limit(CUBE) == 8 && thread_limit(VECTOR) == 2);
	OK(aclrtUnuseStreamResInCurrentThread(stream));
	OK(aclrtResetDeviceResLimit(0));
	ck_assert(thread_limit(CUBE) == 24 && thread_limit(VECTOR) == 48);
}
END_TEST

static void note_state(aclrtStream watched, aclrtStreamState state, void *states)
{
	id_of(watched);
	*(int *)states = *(int *)states * 10 + state;
}

START_TEST(a_callback_sees_streams_come_and_go)
{
	int states = 0;

	start();
	OK(aclrtRegStreamStateCallback("mine", note_state, &states));
	OK(aclrtDestroyStream(new_stream()));
	OK(aclrtRegStreamStateCallback("mine", NULL, NULL));
	new_stream();
	ck_assert_int_eq(states, 12);
}
END_TEST

START_TEST(a_reduction_adds_to_its_target)
{
	float host[4] = { 1, 2, 0.5F, 4 }, *device;

	start();
	device = new_memory(sizeof(host));
	OK(aclrtMemcpy(device, 16, host, 16, ACL_MEMCPY_HOST_TO_DEVICE));
	OK(aclrtReduceAsync(device, device + 2, 8, 10, ACL_FLOAT, stream, NULL));
	OK(aclrtSynchronizeStream(stream));
	OK(aclrtMemcpy(host, 16, device, 16, ACL_MEMCPY_DEVICE_TO_HOST));
	ck_assert(host[0] == 1.5F && host[1] == 6 && host[2] == 0.5F);
}
END_TEST

START_TEST(the_overflow_status_is_clear_and_cannot_be_captured)
{
	aclrtFloatOverflowMode mode = 2;
	void *status;

	start();
	OK(aclrtSetDeviceSatMode(0));
	OK(aclrtGetDeviceSatMode(&mode));
	ck_assert_int_eq(mode, 0);
	OK(aclrtMalloc(&status, 64, ACL_MEM_MALLOC_HUGE_FIRST));
	OK(aclrtGetOverflowStatus(status, 64, stream));
	OK(aclrtSynchronizeStream(stream));
	ck_assert_uint_eq(read_word(status), 0);
	begin_capture(stream);
	FAILS(aclrtResetOverflowStatus(stream), STREAM_CAPTURED);
	FAILS(aclrtSetStreamOverflowSwitch(stream, 1), STREAM_CAPTURED);
}
END_TEST

static void *allocate(void *object, size_t bytes)
{
	return (char *)object + bytes;
}

static void give_back(void *object, void *block)
{
	ck_assert_ptr_ne(object, block);
}

static void *address_of(void *block)
{
	return block;
}

START_TEST(a_stream_keeps_its_allocator)
{
	aclrtAllocatorDesc description, found;
	aclrtAllocatorAllocFunc allocator;

	start();
	description = aclrtAllocatorCreateDesc();
	OK(aclrtAllocatorSetObjToDesc(description, &found));
	OK(aclrtAllocatorSetAllocFuncToDesc(description, allocate));
	OK(aclrtAllocatorSetFreeFuncToDesc(description, give_back));
	ACL_REFUSES(aclrtAllocatorRegister(stream, description));
	OK(aclrtAllocatorSetGetAddrFromBlockFuncToDesc(description, address_of));
	OK(aclrtAllocatorRegister(stream, description));
	OK(aclrtAllocatorGetByStream(stream, &found, NULL, &allocator, NULL, NULL, NULL));
	ck_assert(found == description && allocator == allocate);
	OK(aclrtAllocatorUnregister(stream));
	ACL_REFUSES(aclrtAllocatorGetByStream(stream, &found, NULL, NULL, NULL, NULL, NULL));
	OK(aclrtAllocatorDestroyDesc(description));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_threads_core_limit_is_its_streams_or_the_devices);
	tcase_add_test(tests, a_callback_sees_streams_come_and_go);
	tcase_add_test(tests, a_reduction_adds_to_its_target);
	tcase_add_test(tests, the_overflow_status_is_clear_and_cannot_be_captured);
	tcase_add_test(tests, a_stream_keeps_its_allocator);
}
