#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "model.h"

static uint64_t words[8];
static char stub;

#define RT_ARGS (&(rtArgsEx_t){ .args = words, .argsSize = 8 })

static int ffts_plus(void)
{
	static const uint8_t context[128];
	rtFftsPlusSqe_t entry = { .totalContextNum = 1, .readyContextNum = 1 };

	return rtFftsPlusTaskLaunch(&(rtFftsPlusTaskInfo_t){ &entry, context, .descBufLen = 128 },
				    stream);
}

static int fusion(void)
{
	rtLaunchAttribute_t blocks = { RT_LAUNCH_ATTRIBUTE_BLOCKDIM, { .blockDim = 6 } };
	rtFunsionTaskInfo_t info = {
		2, { { .type = RT_FUSION_AICPU }, { .type = RT_FUSION_AICORE } }
	};

	info.subTask[1].task.aicoreInfo =
		(rtAicoreFusionInfo_t){ binary, 2, &(rtLaunchConfig_t){ &blocks, 1 }, NULL };
	return rtFusionLaunch(&info, stream, &(rtFusionArgsEx_t){ words, .argsSize = 8 });
}

static int simt(void)
{
	dim3 grid = { 2, 3, 1 };

	return aclrtLaunchSIMTKernelWithHostArgs(function_named("simt_3"), grid, grid, 0, stream,
						 NULL, words, 8, NULL, 0);
}

static int raw_entry(void)
{
	return rtStarsTaskLaunch((uint8_t[64]){ 12 }, 64, stream);
}

static int value_write(void)
{
	return aclrtValueWrite(new_memory(8), 1, 0, stream);
}

static int prefetch(void)
{
	return aclrtCmoAsync(new_memory(8), 8, ACL_RT_CMO_TYPE_PREFETCH, stream);
}

static int batch_copy(void)
{
	void *to = new_memory(8), *from = new_pinned(8);
	size_t size = 8, first = 0;

	return aclrtMemcpyBatchAsyncV2(&to, &size, &from, &size, 1, &(aclrtMemcpyBatchAttr){ 0 },
				       &first, 1, stream);
}

static const struct {
	int (*use)(void);
	const char *logged;
} features[] = {
	{ ffts_plus, "\"ffts_plus\"" },
	{ fusion, "\"kernel\":\"add_2\",\"tiling_key\":2,\"blocks\":6" },
	{ simt, "\"kernel\":\"simt_3\",\"tiling_key\":3,\"blocks\":6" },
	{ raw_entry, "\"stars\"" },
	{ value_write, "\"value_write\"" },
	{ prefetch, "\"prefetch\"" },
	{ batch_copy, "\"copy\"" },
};

static const struct {
	const char *soc, *features; /* a mark for each of the above */
	uint32_t streams, notifies;
	size_t padding;
} chips[] = {
	{ "Ascend910A", "-------", 2048, 1024, 32 },
	{ "Ascend310P3", "-------", 1024, 1024, 32 },
	{ "Ascend310B1", "---+---", 512, 2048, 32 },
	{ "Ascend910B1", "+--++++", 1984, 8192, 32 },
	{ "Ascend910_9391", "+--++++", 1984, 8192, 32 },
	{ "Ascend950PR_9599", "-++++++", 1984, 65535, 0 },
};

START_TEST(each_series_has_its_features_and_no_others)
{
	setenv("NPUSIM_SOC", chips[_i].soc, true);
	start_logging();
	for (size_t at = 0; at < ARRAY_SIZE(features); at++) {
		bool works = !features[at].use();

		ck_assert_msg(works == (chips[_i].features[at] == '+'), "%s", features[at].logged);
		aclrtGetLastError(ACL_RT_THREAD_LEVEL);
		OK(aclrtSynchronizeStream(stream));
		if (works)
			LOGGED(0, features[at].logged);
	}
}
END_TEST

START_TEST(each_series_has_its_limits)
{
	uint32_t streams = 2, notifies = 0;
	size_t size;
	void *any;

	start_on(chips[_i].soc);
	OK(aclrtMemGetAddressRange(new_memory(33), &any, &size));
	ck_assert_uint_eq(size, 64 + chips[_i].padding);
	while (!aclrtCreateStream(&any))
		streams++;
	FAILS(aclrtCreateStream(&any), NO_STREAM_RESOURCE);
	while (!aclrtCreateNotify(&any, 0))
		notifies++;
	FAILS(aclrtCreateNotify(&any, 0), NO_NOTIFY_RESOURCE);
	ck_assert(streams == chips[_i].streams && notifies == chips[_i].notifies);
	OK(aclrtDestroyNotify(any));
	OK(aclrtCreateNotify(&any, 0));
	OK(aclrtDestroyStream(stream));
	OK(aclrtCreateStream(&any));
}
END_TEST

static aclrtContext context;
static atomic_int count;

static void *record_many(void *unused)
{
	OK(aclrtSetCurrentContext(context));
	for (; count < 600; count++)
		OK(aclrtRecordEvent(new_event(ACL_EVENT_TIME_LINE), stream));
	return unused;
}

START_TEST(the_310p_has_few_events_and_timeline_slots)
{
	aclrtNotify notify;
	aclrtEvent event;
	pthread_t thread;

	start_on("Ascend310P3");
	for (int at = 0; at < 1023; at++)
		ck_assert(!aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC));
	FAILS(aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC), NO_EVENT_RESOURCE);

	OK(aclrtGetCurrentContext(&context));
	notify = hold(stream);
	pthread_create(&thread, NULL, record_many, NULL);
	while (count < 512)
		usleep(1000);
	ck_assert(is_held(stream) && count == 512);
	release(notify);
	pthread_join(thread, NULL);
}
END_TEST

START_TEST(the_950_does_not_check_an_elapsed_time)
{
	aclrtEvent early, late;
	float ms;

	start_on("Ascend950PR_9599");
	early = new_event(ACL_EVENT_TIME_LINE);
	late = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtRecordEvent(early, stream));
	OK(aclrtSynchronizeEvent(early));
	hold(stream);
	OK(aclrtRecordEvent(late, stream));
	OK(aclrtEventElapsedTime(&ms, early, late));
	ck_assert(ms > 1e9);
}
END_TEST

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

START_TEST(the_910b_has_what_the_910_lacks)
{
	const aclCannAttr *attributes;
	int32_t bfloat16, updates;
	aclrtErrorInfo error;
	size_t listed;
	void *made;
	int refusal = _i ? 0 : ACL_ERROR_RT_FEATURE_NOT_SUPPORT;

	start_on(_i ? "Ascend910B1" : "Ascend910A");
	OK(aclGetCannAttributeList(&attributes, &listed));
	OK(aclGetCannAttribute(ACL_CANN_ATTR_BF16, &bfloat16));
	OK(aclrtGetDeviceCapability(0, ACL_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV, &updates));
	ck_assert(listed == (_i ? 3 : 1) && attributes[listed - 1] == ACL_CANN_ATTR_JIT_COMPILE);
	ck_assert(bfloat16 == _i && updates == _i);
	RESULT(aclrtGetErrorVerbose(0, &error), refusal, refusal);
	RESULT(aclrtMemAllocManaged(&made, 8, ACL_RT_MEM_ATTACH_GLOBAL), refusal, refusal);
	RESULT(aclrtCreateEventExWithFlag(&made, ACL_EVENT_IPC), refusal, 0);
	RESULT(aclrtStreamStop(stream), refusal, refusal);
}
END_TEST

START_TEST(a_chip_is_compatible_with_those_of_its_architecture)
{
	int32_t compatible;

	start();
	OK(aclrtCheckArchCompatibility("Ascend910B3", &compatible));
	ck_assert_int_eq(compatible, 1);
	OK(aclrtCheckArchCompatibility("Ascend310P3", &compatible));
	ck_assert_int_eq(compatible, 0);
	FAILS(aclrtCheckArchCompatibility("Ascend1", &compatible), PARAM_INVALID);
	FAILS(aclrtCheckArchCompatibility(NULL, &compatible), PARAM_INVALID);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, each_device_of_each_card_has_a_uuid_of_its_own);
	tcase_add_test(tests, peer_access_is_from_the_current_device_to_another);
	tcase_add_loop_test(tests, each_series_has_its_features_and_no_others, 0,
			    ARRAY_SIZE(chips));
	tcase_add_loop_test(tests, each_series_has_its_limits, 0, ARRAY_SIZE(chips));
	tcase_add_test(tests, the_310p_has_few_events_and_timeline_slots);
	tcase_add_test(tests, the_950_does_not_check_an_elapsed_time);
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
	tcase_add_loop_test(tests, the_910b_has_what_the_910_lacks, 0, 2);
	tcase_add_test(tests, a_chip_is_compatible_with_those_of_its_architecture);
}
