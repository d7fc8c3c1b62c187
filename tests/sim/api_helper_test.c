/* Questions that need no work from a device, and the refusals of the rarer tasks. */
#include <math.h>

#include "fixture.h"

START_TEST(every_finite_half_survives_a_round_trip)
{
	for (uint32_t half = 0; half <= UINT16_MAX; half++)
		if ((half & 0x7c00) != 0x7c00 && aclFloatToFloat16(aclFloat16ToFloat(half)) != half)
			ck_abort_msg("%#x", half);
	ck_assert(aclFloat16ToFloat(0x3e80) == 1.625F && aclFloat16ToFloat(0x8001) == -0x1p-24F);
}
END_TEST

START_TEST(a_float_rounds_to_the_nearest_half_and_saturates)
{
	ck_assert_uint_eq(aclFloatToFloat16(1 + 0x1p-11F), 0x3c00);
	ck_assert_uint_eq(aclFloatToFloat16(1 + 0x3p-11F), 0x3c02);
	ck_assert_uint_eq(aclFloatToFloat16(0x3p-25F), 2);
	ck_assert_uint_eq(aclFloatToFloat16(1e6F), 0x7bff);
	ck_assert_uint_eq(aclFloatToFloat16(-INFINITY), 0xfbff);
}
END_TEST

START_TEST(types_have_sizes_and_buffers_keep_theirs)
{
	static const struct {
		aclDataType type;
		size_t bytes;
	} sizes[] = {
		{ ACL_FLOAT, 4 },	{ ACL_BF16, 2 },   { ACL_INT4, 1 },
		{ ACL_COMPLEX128, 16 }, { ACL_STRING, 0 }, { ACL_DT_UNDEFINED, 0 },
		{ ACL_FLOAT4_E2M1, 8 }, { 5, 8 },
	};
	aclDataBuffer *buffer = aclCreateDataBuffer(&stream, 3);

	for (size_t at = 0; at < ARRAY_SIZE(sizes); at++)
		ck_assert_uint_eq(aclDataTypeSize(sizes[at].type), sizes[at].bytes);
	ck_assert(aclGetDataBufferAddr(buffer) == &stream && aclGetDataBufferSizeV2(buffer) == 3);
	ck_assert(!aclGetDataBufferAddr(NULL) && !aclGetDataBufferSizeV2(NULL));
	OK(aclDestroyDataBuffer(buffer));
	ACL_REFUSES(aclDestroyDataBuffer(NULL));
}
END_TEST

START_TEST(a_healthy_device_says_so)
{
	aclrtErrorInfo error = { 1, 1, 1, { 0 } };
	aclrtUtilizationInfo rates = { 0 };
	aclrtDeviceStatus status = -1;
	int32_t least, greatest;

	start();
	OK(aclrtQueryDeviceStatus(0, &status));
	OK(aclrtGetErrorVerbose(0, &error));
	OK(aclrtDeviceGetStreamPriorityRange(&least, &greatest));
	OK(aclrtGetDeviceUtilizationRate(0, &rates));
	ck_assert_int_eq(status, ACL_RT_DEVICE_STATUS_NORMAL);
	ck_assert(!error.tryRepair && !error.hasDetail && error.errorType == ACL_RT_NO_ERROR);
	ck_assert(least == 7 && greatest == 0 && rates.memoryUtilization == -1);

	FAILS(aclrtQueryDeviceStatus(64, &status), INVALID_DEVICEID);
	FAILS(aclrtGetErrorVerbose(64, &error), INVALID_DEVICEID);
	FAILS_QUIETLY(aclrtGetDeviceCapability(0, 2, &least), PARAM_INVALID);
	rates.utilizationExtend = (aclrtUtilizationExtendInfo *)&error;
	ACL_REFUSES(aclrtGetDeviceUtilizationRate(0, &rates));
}
END_TEST

START_TEST(a_fill_reaches_ordinary_host_memory)
{
	char text[] = "abcd";

	start();
	OK(aclrtMemset(text, sizeof(text), 'x', 2));
	ck_assert_str_eq(text, "xxcd");
}
END_TEST

START_TEST(a_switch_is_between_bound_streams)
{
	aclrtStream bound, other;
	aclmdlRI model;
	void *word;

	start();
	word = new_memory(8);
	OK(aclrtCreateStreamWithConfig(&bound, 0, ACL_STREAM_PERSISTENT));
	OK(aclrtCreateStreamWithConfig(&other, 0, ACL_STREAM_PERSISTENT));
	OK(aclmdlRIBuildBegin(&model, 0));
	OK(aclmdlRIBindStream(model, bound, ACL_MODEL_STREAM_FLAG_HEAD));
	FAILS(aclrtSwitchStream(word, 0, word, 0, other, NULL, bound), STREAM_MODEL);
	OK(aclmdlRIBindStream(model, other, ACL_MODEL_STREAM_FLAG_DEFAULT));
	ACL_REFUSES(aclrtSwitchStream(word, 0, word, 0, other, other, bound));
	FAILS(aclrtSwitchStream(word, 6, word, 0, other, NULL, bound), PARAM_INVALID);
	FAILS(aclrtSwitchStream(word, 0, word, 2, other, NULL, bound), PARAM_INVALID);
	FAILS(aclrtStreamStop(NULL), PARAM_INVALID);
	FAILS(aclrtStreamStop(bound), INTERNAL_ERROR);
}
END_TEST

START_TEST(a_condition_belongs_to_an_open_capture)
{
	aclmdlRI model, built, branches[3];
	aclmdlRICondTaskParams task = { .size = 2, .modelRIArray = branches };
	aclrtStream other;

	start();
	other = new_stream();
	OK(aclmdlRIBuildBegin(&built, 0));
	FAILS(aclmdlRICondHandleCreate(built, 0, 0, &task.handle), FEATURE_NOT_SUPPORT);
	begin_capture(stream);
	OK(aclmdlRICaptureGetInfo(stream, NULL, &model));
	FAILS(aclmdlRICondHandleCreate(model, 0, 2, &task.handle), PARAM_INVALID);
	OK(aclmdlRICondHandleCreate(model, 0, 0, &task.handle));
	FAILS(aclmdlRIAddCondTask(task, other, 0), STREAM_NOT_CAPTURED);
	FAILS(aclmdlRIAddCondTask(task, stream, 1), PARAM_INVALID);
	task.type = ACL_MODEL_RI_COND_TYPE_WHILE;
	FAILS(aclmdlRIAddCondTask(task, stream, 0), PARAM_INVALID);
	task.type = ACL_MODEL_RI_COND_TYPE_IF;
	OK(aclmdlRIAddCondTask(task, stream, 0));
	FAILS(aclmdlRIAddCondTask(task, stream, 0), PARAM_INVALID);

	FAILS(aclmdlRICaptureToModelRIBegin(other, model, 0), PARAM_INVALID);
	OK(aclmdlRICaptureToModelRIBegin(other, branches[0], 0));
	ck_assert_ptr_eq(end_capture(other), branches[0]);
	FAILS(aclmdlRICaptureToModelRIBegin(other, branches[0], 0), MODEL_CAPTURED);
	FAILS_QUIETLY(aclmdlRIExecuteAsync(branches[0], other), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclmdlRIDestroy(branches[0]), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclmdlRIGetStreams(branches[0], NULL, &(uint32_t){ 0 }), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclmdlRIDestroyRegisterCallback(branches[0], free, NULL),
		      FEATURE_NOT_SUPPORT);
	FAILS(aclmdlRICaptureEnd(stream, &model), SUB_ACLGRAPH_IS_CAPTURING);
}
END_TEST

START_TEST(random_numbers_have_their_rules)
{
	const aclrtRandomParaInfo word = { .size = 8 }, real = { .size = 4 };
	aclrtRandomNumTaskInfo good, task;

	start();
	good = (aclrtRandomNumTaskInfo){
		ACL_FLOAT,
		{ ACL_RT_RANDOM_NUM_FUNC_TYPE_NORMAL_DIS, { .normalDisInfo = { real, real } } },
		.randomResultAddr = new_memory(64),
		.randomCounterAddr = new_memory(16),
		word,
		word,
	};
	task = good;
	OK(aclrtRandomNumAsync(&task, stream, NULL));
	ck_assert_int_eq(task.dataType, RT_RANDOM_NUM_DATATYPE_FP32);
	ACL_REFUSES(aclrtRandomNumAsync(&task, stream, NULL));
	task.dataType = ACL_INT32;
	FAILS(aclrtRandomNumAsync(&task, stream, NULL), PARAM_INVALID);
	task.dataType = ACL_FLOAT16;
	FAILS(aclrtRandomNumAsync(&task, stream, NULL), PARAM_INVALID);
	task = good;
	task.randomCounterAddr = NULL;
	FAILS(aclrtRandomNumAsync(&task, stream, NULL), PARAM_INVALID);
}
END_TEST

START_TEST(only_an_ipc_event_has_a_handle)
{
	aclrtIpcEventHandle handle;
	aclrtEvent event;

	start();
	FAILS(aclrtCreateEventWithFlag(&event, ACL_EVENT_IPC), PARAM_INVALID);
	FAILS(aclrtIpcGetEventHandle(new_event(ACL_EVENT_SYNC), &handle), PARAM_INVALID);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, every_finite_half_survives_a_round_trip);
	tcase_add_test(tests, a_float_rounds_to_the_nearest_half_and_saturates);
	tcase_add_test(tests, types_have_sizes_and_buffers_keep_theirs);
	tcase_add_test(tests, a_healthy_device_says_so);
	tcase_add_test(tests, a_fill_reaches_ordinary_host_memory);
	tcase_add_test(tests, a_switch_is_between_bound_streams);
	tcase_add_test(tests, a_condition_belongs_to_an_open_capture);
	tcase_add_test(tests, random_numbers_have_their_rules);
	tcase_add_test(tests, only_an_ipc_event_has_a_handle);
}
