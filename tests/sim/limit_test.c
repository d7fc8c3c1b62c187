/* The simulator at its edges: exhaustion, stale handles, injected failures, rare entry points. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "model.h"

static uint64_t words[8];
static char stub;

#define RT_ARGS (&(rtArgsEx_t){ .args = words, .argsSize = 8 })

static aclrtContext context;
static atomic_int count;

static void *synchronize_device(void *unused)
{
	OK(aclrtSetCurrentContext(context));
	OK(aclrtSynchronizeDevice());
	return unused;
}

static void *create_streams(void *unused)
{
	OK(aclrtSetCurrentContext(context));
	for (; count >= 0; usleep(100)) {
		OK(aclrtDestroyStream(new_stream()));
		count++;
	}
	return unused;
}

START_TEST(a_device_synchronize_blocks_the_making_of_streams)
{
	pthread_t waiter, maker;
	aclrtNotify notify;
	int before;

	start();
	OK(aclrtGetCurrentContext(&context));
	notify = hold(stream);
	pthread_create(&maker, NULL, create_streams, NULL);
	pthread_create(&waiter, NULL, synchronize_device, NULL);
	do {
		before = count;
		usleep(20000);
	} while (count != before);
	count = INT32_MIN;
	OK(aclrtRecordNotify(notify, NULL));
	pthread_join(waiter, NULL);
	pthread_join(maker, NULL);
}
END_TEST

START_TEST(memory_runs_out_and_a_reset_returns_it)
{
	size_t available, total;
	void *memory;

	setenv("NPUSIM_MEMORY", "1048576", true);
	start();
	OK(aclrtMallocAlign32(&memory, MIB - 32, ACL_MEM_MALLOC_HUGE_FIRST));
	ck_assert_uint_ne(read_word(memory), 0);
	FAILS(aclrtMalloc(&memory, 32, ACL_MEM_MALLOC_HUGE_FIRST), MEMORY_ALLOCATION);
	OK(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
	ck_assert(available == 32 && total == MIB);
	OK(aclrtResetDevice(0));
	OK(aclrtSetDevice(0));
	FAILS(aclrtFree(memory), PARAM_INVALID);
	OK(aclrtMallocAlign32(&memory, MIB, ACL_MEM_MALLOC_HUGE_FIRST));
}
END_TEST

START_TEST(a_bad_queued_copy_fails_on_the_device)
{
	uint64_t *addresses, *data;

	start();
	OK(aclrtMemcpyAsync(new_memory(32), SIZE_MAX, new_pinned(4096), 4096, ACL_MEMCPY_DEFAULT,
			    stream));
	FAILS(aclrtSynchronizeStream(stream), SYS_DMA);

	addresses = new_memory(16);
	data = new_memory(64);
	OK(aclrtMemcpy(addresses, 16, WORDS(WORD(data), WORD(addresses)), ACL_MEMCPY_DEFAULT));
	OK(aclrtMemcpyAsyncWithOffset((void **)addresses, 64, 16, (const void **)addresses + 1, 8,
				      8, ACL_MEMCPY_INNER_DEVICE_TO_DEVICE, stream));
	OK(aclrtSynchronizeStream(stream));
	ck_assert_uint_eq(read_word(data + 2), WORD(addresses));
}
END_TEST

START_TEST(virtual_memory_keeps_its_rules)
{
	aclrtPhysicalMemProp properties = { .memAttr = ACL_HBM_MEM_HUGE,
					    .location.type = ACL_MEM_LOCATION_TYPE_DEVICE };
	aclrtDrvMemHandle physical;
	char *base;

	start_with_kernels();
	FAILS(aclrtMallocPhysical(&physical, MIB, &properties, 0), PARAM_INVALID);
	OK(aclrtMallocPhysical(&physical, 4 * MIB, &properties, 0));
	OK(aclrtReserveMemAddress((void **)&base, 6 * MIB, 0, NULL, 0));
	FAILS(aclrtMapMem(base, 2 * MIB, 0, physical, 0), PARAM_INVALID);
	FAILS(aclrtMapMem(base + 4 * MIB, 4 * MIB, 0, physical, 0), PARAM_INVALID);
	OK(aclrtMapMem(base, 4 * MIB, 0, physical, 0));
	FAILS(aclrtMapMem(base + 2 * MIB, 4 * MIB, 0, physical, 0), PARAM_INVALID);
	FAILS(aclrtReleaseMemAddress(base), PARAM_INVALID);
	OK(aclrtFreePhysical(physical));
	OK(RUN("store_directly", WORD(base + 3 * MIB), 8));
	ck_assert_uint_eq(read_word(base + 3 * MIB), 8);
	FAILS(RUN("store_directly", WORD(base + 4 * MIB), 8), VECTOR_CORE_EXCEPTION);
}
END_TEST

START_TEST(stale_handles_are_refused)
{
	aclrtEvent event;

	start();
	event = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtBinaryUnLoad(binary));
	FAILS(launch(stream), INVALID_HANDLE);
	OK(aclrtResetDevice(0));
	OK(aclrtSetDevice(0));
	FAILS(aclrtSynchronizeStream(&stub), INVALID_HANDLE);
	FAILS(aclrtSynchronizeEvent(event), INVALID_HANDLE);

	/* A record that a persistent stream still holds must not keep pointing at the stream. */
	event = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtCreateStreamWithConfig(&stream, 0, ACL_STREAM_PERSISTENT));
	OK(aclrtRecordEvent(event, stream));
	OK(aclrtDestroyStream(stream));
	ck_assert(is_complete(event));
}
END_TEST

START_TEST(a_damaged_object_loads_or_is_refused)
{
	uint64_t random = 3;
	int refused = 0;

	start();
	for (int round = 0; round < 500; round++) {
		rtDevBinary_t object = kernels_object();
		void *handle;
		int result;

		/* The headers and tables are at the two ends of the file. */
		for (int hit = 0; hit < 4; hit++) {
			uint64_t at = next_random(&random) % 3000;

			((uint8_t *)object.data)[hit % 2 ? at : object.length - 1 - at] =
				(uint8_t)next_random(&random);
		}
		result = rtBinaryLoad(&object, &handle);
		ck_assert(!result || result == ACL_ERROR_RT_PARAM_INVALID);
		if (result)
			refused++;
		else
			ck_assert(!rtBinaryUnLoad(handle));
	}
	ck_assert(refused > 0 && refused < 500);
}
END_TEST

START_TEST(injects_failures)
{
	void *memory;

	setenv("NPUSIM_FAIL",
	       "aclrtRecordEvent,rtMalloc:2:207001,aclrtLaunchKernelWithHostArgs:2+,aclrtFree:1:"
	       "100000",
	       true);
	start();
	FAILS(aclrtRecordEvent(new_event(ACL_EVENT_SYNC), stream), INTERNAL_ERROR);
	OK(aclrtRecordEvent(new_event(ACL_EVENT_SYNC), stream));
	memory = new_memory(8);
	FAILS(aclrtMalloc(&memory, 8, ACL_MEM_MALLOC_HUGE_FIRST), MEMORY_ALLOCATION);
	new_memory(8);
	OK(launch(stream));
	FAILS(launch(stream), INTERNAL_ERROR);
	FAILS(launch(stream), INTERNAL_ERROR);
	ACL_REFUSES(aclrtFree(memory));
	OK(aclrtFree(memory));
	FAILS(aclrtSetGroup(0), FEATURE_NOT_SUPPORT);
}
END_TEST

START_TEST(the_log_describes_a_launch)
{
	char expected[256];
	int32_t id;

	start_logging();
	words[0] = 0x0807060504030201;
	OK(rtKernelLaunchWithHandleV2(binary, 2, 3, RT_ARGS, NULL, stream, NULL));
	OK(aclrtSynchronizeStream(stream));
	OK(aclrtStreamGetId(stream, &id));
	snprintf(expected, sizeof(expected),
		 "{\"type\":\"kernel\",\"device\":0,\"stream\":%d,\"task\":%u,\"tid\":%d,", id,
		 last_task(), gettid());
	LOGGED(0, expected);
	LOGGED(0, "\"kernel\":\"add_2\",\"tiling_key\":2,\"blocks\":3,\"executed\":false,");
	LOGGED(0, "\"args\":\"0102030405060708\"}");

	OK(rtCpuKernelLaunchWithFlag("ops.so", "a\"b\n", 1, RT_ARGS, NULL, stream, 0));
	OK(aclrtSynchronizeStream(stream));
	LOGGED(0, "\"kernel\":\"a\\u0022b\\u000a\"");
}
END_TEST

START_TEST(the_next_kernel_takes_the_exception_info)
{
	start_logging();
	OK(rtSetExceptionExtInfo(&(rtArgsSizeInfo_t){ (void *)4096, 7 }));
	OK(aclrtRecordEvent(new_event(ACL_EVENT_SYNC), stream));
	OK(launch(stream));
	OK(launch(stream));
	OK(aclrtSynchronizeStream(stream));
	LOGGED(1, "\"exception_info\":{\"address\":4096,\"index\":7}");
	ck_assert(!strstr(logged(0), "exception_info"));
}
END_TEST

static void expect_launch(int result, const char *kernel)
{
	OK(result);
	OK(aclrtSynchronizeStream(stream));
	LOGGED(0, kernel);
	ck_assert_uint_eq(logged_number(0, "task"), last_task());
	LOGGED(0, "\"args\":\"2a00000000000000");
}

START_TEST(the_other_launch_forms_reach_the_device)
{
	aclrtBinaryLoadOption cpu = { ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE,
				      { .cpuKernelMode = 2 } };
	rtCpuKernelArgs_t cpu_args = { .baseArgs = { words, .argsSize = 8 } };
	void *on_device, *library, *cpu_function, *args;

	start_logging();
	words[0] = 42;
	on_device = new_memory(8);
	OK(aclrtMemcpy(on_device, 8, words, 8, ACL_MEMCPY_DEFAULT));
	OK(rtFunctionRegister(binary, &stub, "stub", "fused_7", 0));
	OK(aclrtBinaryLoadFromData("library", 7, &(aclrtBinaryLoadOptions){ &cpu, 1 }, &library));
	OK(aclrtRegisterCpuFunc(library, "Run", "Unique", &cpu_function));
	OK(aclrtKernelArgsInit(function, &args));
	OK(aclrtKernelArgsAppend(args, words, 8, &library));
	OK(aclrtKernelArgsFinalize(args));
	OK(rtConfigureCall(1, NULL, stream));
	OK(rtSetupArgument(words, 8, 0));

	expect_launch(rtLaunch(&stub), "fused_7");
	expect_launch(rtKernelLaunchWithFlag(&stub, 1, RT_ARGS, NULL, stream, 0), "fused_7");
	expect_launch(rtKernelLaunchWithHandle(binary, 1, 1, RT_ARGS, NULL, stream, NULL), "add_1");
	expect_launch(rtVectorCoreKernelLaunchWithHandle(binary, 2, 1, RT_ARGS, NULL, stream, NULL),
		      "add_2");
	expect_launch(aclrtLaunchKernelV2(function, 1, on_device, 8, NULL, stream), "add_1");
	expect_launch(aclrtLaunchKernelWithConfig(function, 1, stream, NULL, args, NULL), "add_1");
	expect_launch(rtsLaunchCpuKernel(cpu_function, 1, stream, NULL, &cpu_args), "Unique");
	expect_launch(
		rtAicpuKernelLaunchExWithArgs(2, "Where", 1, &cpu_args.baseArgs, NULL, stream, 0),
		"Where");
	expect_launch(rtKernelLaunchEx(on_device, 8, 0, stream), "\"kernel\":\"\"");
}
END_TEST

START_TEST(each_device_of_each_card_has_a_uuid_of_its_own)
{
	char uuid[17] = "................!";

	setenv("NPUSIM_CARD", "258", true);
	OK(aclrtDeviceGetUuid(3, (aclrtUuid *)uuid));
	ck_assert_mem_eq(uuid, "npusim\0\0\0\0\1\2\0\0\0\3!", sizeof(uuid));
	FAILS(aclrtDeviceGetUuid(4, (aclrtUuid *)uuid), INVALID_DEVICEID);
	ACL_REFUSES(aclrtDeviceGetUuid(0, NULL));
}
END_TEST

START_TEST(peer_access_is_from_the_current_device_to_another)
{
	ck_assert_int_eq(aclrtDeviceEnablePeerAccess(1, 0), ACL_ERROR_RT_CONTEXT_NULL);
	aclrtGetLastError(ACL_RT_THREAD_LEVEL);
	start();
	OK(aclrtDeviceEnablePeerAccess(1, 0));
	OK(aclrtDeviceDisablePeerAccess(1));
	ACL_REFUSES(aclrtDeviceEnablePeerAccess(0, 0));
	RESULT(aclrtDeviceEnablePeerAccess(1, 1), ACL_ERROR_FEATURE_UNSUPPORTED, 0);
	FAILS(aclrtDeviceEnablePeerAccess(4, 0), INVALID_DEVICEID);
}
END_TEST

START_TEST(the_version_is_that_of_the_runtime_package)
{
	char text[ACL_PKG_VERSION_MAX_SIZE], name[] = "runtime", other[] = "opp";
	int32_t number;

	OK(aclsysGetVersionStr(name, text));
	OK(aclsysGetVersionNum(name, &number));
	ck_assert(!strcmp(text, "9.2.0") && number == 90200000);
	RESULT(aclsysGetVersionStr(other, text), ACL_ERROR_INVALID_FILE, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, each_device_of_each_card_has_a_uuid_of_its_own);
	tcase_add_test(tests, peer_access_is_from_the_current_device_to_another);
	tcase_add_test(tests, a_device_synchronize_blocks_the_making_of_streams);
	tcase_add_test(tests, memory_runs_out_and_a_reset_returns_it);
	tcase_add_test(tests, a_bad_queued_copy_fails_on_the_device);
	tcase_add_test(tests, virtual_memory_keeps_its_rules);
	tcase_add_test(tests, stale_handles_are_refused);
	tcase_add_test(tests, a_damaged_object_loads_or_is_refused);
	tcase_add_test(tests, injects_failures);
	tcase_add_test(tests, the_log_describes_a_launch);
	tcase_add_test(tests, the_next_kernel_takes_the_exception_info);
	tcase_add_test(tests, the_other_launch_forms_reach_the_device);
	tcase_add_test(tests, the_version_is_that_of_the_runtime_package);
}
