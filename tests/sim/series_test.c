/* What the simulator does differently from one series of chips to the next. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "model.h"

static uint64_t words[8];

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
	tcase_add_loop_test(tests, each_series_has_its_features_and_no_others, 0,
			    ARRAY_SIZE(chips));
	tcase_add_loop_test(tests, each_series_has_its_limits, 0, ARRAY_SIZE(chips));
	tcase_add_test(tests, the_310p_has_few_events_and_timeline_slots);
	tcase_add_test(tests, the_950_does_not_check_an_elapsed_time);
	tcase_add_loop_test(tests, the_910b_has_what_the_910_lacks, 0, 2);
	tcase_add_test(tests, a_chip_is_compatible_with_those_of_its_architecture);
}
