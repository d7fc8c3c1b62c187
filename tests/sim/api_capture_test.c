/* What a capture accepts and refuses. */
#include "fixture.h"

#define FAILS_AS(call, code) RESULT(call, code, code)

static aclrtContext context;
static void *memory;
static aclmdlRI model;

static void start_capturing(void)
{
	start();
	memory = new_memory(64);
	OK(aclrtGetCurrentContext(&context));
	begin_capture(stream);
}

static aclmdlRICaptureStatus status_of(aclrtStream queried)
{
	aclmdlRICaptureStatus status = ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED;

	OK(aclmdlRICaptureGetInfo(queried, &status, NULL));
	return status;
}

static void link_streams(aclrtStream from, aclrtStream to)
{
	aclrtEvent event = new_event(ACL_EVENT_SYNC);

	OK(aclrtRecordEvent(event, from));
	OK(aclrtStreamWaitEvent(to, event));
}

START_TEST(opens_and_closes)
{
	aclrtStream other, default_stream;
	aclmdlRI open;

	start_capturing();
	other = new_stream();
	OK(aclrtCtxGetCurrentDefaultStream(&default_stream));
	ACL_REFUSES(aclmdlRICaptureBegin(NULL, 0));
	ACL_REFUSES(aclmdlRICaptureGetInfo(NULL, NULL, &open));
	FAILS(aclmdlRICaptureBegin(default_stream, 0), FEATURE_NOT_SUPPORT);
	FAILS(aclmdlRICaptureBegin(other, 3), PARAM_INVALID);
	FAILS(aclmdlRICaptureBegin(stream, 0), STREAM_CAPTURED);
	FAILS(aclmdlRICaptureEnd(other, &model), STREAM_NOT_CAPTURED);
	ck_assert_int_eq(status_of(other), ACL_MODEL_RI_CAPTURE_STATUS_NONE);

	OK(aclmdlRICaptureGetInfo(stream, NULL, &open));
	FAILS(aclmdlRIExecuteAsync(open, other), MODEL_CAPTURED);
	FAILS(aclmdlRIDestroy(open), MODEL_CAPTURED);
	OK(launch(stream));
	ck_assert_ptr_eq(end_capture(stream), open);
	ck_assert_int_eq(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_NONE);

	FAILS(aclmdlRIExecute(open, -1), PARAM_INVALID);
	begin_capture(stream);
	FAILS(aclmdlRIExecuteAsync(open, stream), STREAM_CAPTURED);
	OK(aclmdlRIDestroy(open));
	FAILS(aclmdlRIExecuteAsync(open, other), INVALID_HANDLE);
}
END_TEST

START_TEST(refusals_leave_the_capture_active)
{
	aclrtEvent before, inside, plain;
	aclrtEventRecordedStatus recorded;
	aclrtStreamStatus idle;
	aclrtStream other;
	uint64_t word = 0;
	float ms;

	start_capturing();
	other = new_stream();
	before = new_event(ACL_EVENT_SYNC);
	inside = new_event(ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE);
	OK(aclrtCreateEvent(&plain));
	OK(aclrtRecordEvent(before, other));
	OK(aclrtRecordEvent(inside, stream));

	FAILS(aclrtSynchronizeStream(stream), STREAM_CAPTURED);
	FAILS(aclrtStreamQuery(stream, &idle), STREAM_CAPTURED);
	FAILS(aclrtDestroyStream(stream), STREAM_CAPTURED);
	FAILS(aclrtSynchronizeDevice(), STREAM_CAPTURED);
	FAILS(aclrtFreeWithDevSync(memory), STREAM_CAPTURED);
	FAILS(aclrtSetStreamAttribute(stream, ACL_STREAM_ATTR_USER_CUSTOM_TAG,
				      &(aclrtStreamAttrValue){ 1 }),
	      STREAM_CAPTURED);
	FAILS(aclrtSynchronizeEvent(inside), EVENT_CAPTURED);
	FAILS(aclrtQueryEventStatus(inside, &recorded), EVENT_CAPTURED);
	FAILS(aclrtEventElapsedTime(&ms, inside, inside), EVENT_CAPTURED);
	FAILS_QUIETLY(aclrtRecordEvent(plain, stream), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclrtStreamWaitEvent(stream, plain), FEATURE_NOT_SUPPORT);
	FAILS(aclrtStreamWaitEvent(stream, before), CAPTURE_DEPENDENCY);
	FAILS(aclrtStreamWaitEvent(NULL, inside), STREAM_CAPTURE_IMPLICIT);
	FAILS(aclrtMemcpyAsync(memory, 8, &word, 8, ACL_MEMCPY_HOST_TO_DEVICE, stream),
	      PARAM_INVALID);
	FAILS(aclrtMemcpyAsync(memory, 8, &word, 8, ACL_MEMCPY_HOST_TO_DEVICE, other),
	      CAPTURE_MODE_BLOCK_ASYNC);
	FAILS(aclrtMemset(memory, 8, 0, 8), CAPTURE_MODE_NOT_SUPPORT);

	OK(aclrtSynchronizeStream(other));
	OK(aclrtFree(memory));
	ck_assert_int_eq(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
	OK(aclmdlRIExecuteAsync(end_capture(stream), stream));
	OK(aclrtSynchronizeStream(stream));
	FAILS(aclrtEventElapsedTime(&ms, inside, inside), INTERNAL_ERROR);
}
END_TEST

/* For each mode of the capture: a letter for each mode of the thread, 'y' where it may copy. */
static const struct {
	const char *capturing, *other;
} may_copy[] = { { "nny", "nyy" }, { "nny", "yyy" }, { "yyy", "yyy" } };
static const char *answers;

static void try_each_thread_mode(void)
{
	uint64_t word;

	OK(aclrtSetCurrentContext(context));
	for (unsigned wanted = 0; wanted <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED; wanted++) {
		aclmdlRICaptureMode mode = wanted;
		int result = answers[wanted] == 'y' ? 0 : ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT;

		OK(aclmdlRICaptureThreadExchangeMode(&mode));
		ck_assert_uint_eq(mode, wanted ? wanted - 1 : 0);
		FAILS_AS(aclrtMemcpy(&word, 8, memory, 8, ACL_MEMCPY_DEVICE_TO_HOST), result);
	}
}

START_TEST(the_modes_decide_who_may_copy)
{
	start_capturing();
	end_capture(stream);
	OK(aclmdlRICaptureBegin(stream, _i));
	answers = may_copy[_i].other;
	in_thread(try_each_thread_mode);
	answers = may_copy[_i].capturing;
	try_each_thread_mode();
}
END_TEST

static void end_wrongly(void)
{
	OK(aclrtSetCurrentContext(context));
	FAILS(aclmdlRICaptureEnd(stream, &model), STREAM_CAPTURE_WRONG_THREAD);
}

static void end_rightly(void)
{
	OK(aclrtSetCurrentContext(context));
	end_capture(stream);
}

START_TEST(only_a_relaxed_capture_ends_on_another_thread)
{
	start_capturing();
	in_thread(end_wrongly);
	OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
	in_thread(end_rightly);
}
END_TEST

START_TEST(a_side_stream_must_end_in_its_join)
{
	aclrtStream side;

	start_capturing();
	side = new_stream();
	link_streams(stream, side);
	ck_assert_int_eq(status_of(side), ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
	FAILS(aclmdlRICaptureEnd(side, &model), STREAM_CAPTURE_UNMATCHED);
	FAILS(aclmdlRICaptureEnd(stream, &model), STREAM_UNJOINED);
	ck_assert_int_eq(status_of(side), ACL_MODEL_RI_CAPTURE_STATUS_NONE);

	begin_capture(stream);
	link_streams(stream, side);
	link_streams(side, stream);
	OK(launch(side));
	FAILS(aclmdlRICaptureEnd(stream, &model), STREAM_UNJOINED);

	begin_capture(stream);
	link_streams(stream, side);
	link_streams(side, stream);
	end_capture(stream);
}
END_TEST

START_TEST(an_event_between_two_captures_spoils_both)
{
	aclrtStream other;
	aclrtEvent event;

	start_capturing();
	other = new_stream();
	event = new_event(ACL_EVENT_SYNC);
	begin_capture(other);
	OK(aclrtRecordEvent(event, stream));
	FAILS_AS(aclrtStreamWaitEvent(other, event), ACL_ERROR_STREAM_CAPTURE_CONFLICT);
	ck_assert_int_eq(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
	FAILS(aclmdlRICaptureEnd(stream, &model), STREAM_CAPTURE_INVALIDATED);
	FAILS(aclmdlRICaptureEnd(other, &model), STREAM_CAPTURE_INVALIDATED);
	OK(aclrtSynchronizeDevice());
}
END_TEST

START_TEST(a_group_takes_only_kernels_of_its_own_stream)
{
	aclrtTaskGrp group;
	aclrtStream side;

	start_capturing();
	side = new_stream();
	FAILS(aclmdlRICaptureTaskGrpBegin(side), STREAM_NOT_CAPTURED);
	FAILS_AS(aclmdlRICaptureTaskGrpEnd(stream, &group), ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	OK(aclmdlRICaptureTaskGrpBegin(stream));
	FAILS_AS(aclmdlRICaptureTaskGrpBegin(stream), ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	OK(aclrtRecordEvent(new_event(ACL_EVENT_TIME_LINE), stream));
	FAILS(aclrtRecordEvent(new_event(ACL_EVENT_SYNC), stream), TASK_TYPE_NOT_SUPPORT);
	FAILS(aclmdlRICaptureTaskGrpEnd(stream, &group), TASK_TYPE_NOT_SUPPORT);
	FAILS(aclmdlRICaptureEnd(stream, &model), STREAM_CAPTURE_INVALIDATED);

	begin_capture(stream);
	link_streams(stream, side);
	OK(aclmdlRICaptureTaskGrpBegin(stream));
	FAILS_AS(launch(side), ACL_ERROR_STREAM_TASK_GROUP_INTR);
	FAILS(aclmdlRICaptureEnd(stream, &model), STREAM_CAPTURE_INVALIDATED);

	/* The stream never leaves the group that was open when its capture ended. */
	begin_capture(stream);
	FAILS_AS(aclmdlRICaptureTaskGrpBegin(stream), ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	FAILS(aclmdlRICaptureTaskGrpEnd(stream, &group), INTERNAL_ERROR);

	begin_capture(side);
	OK(aclmdlRICaptureTaskGrpBegin(side));
	FAILS_AS(aclmdlRICaptureEnd(side, &model), ACL_ERROR_STREAM_TASK_GROUP_STATUS);
}
END_TEST

START_TEST(an_update_takes_as_many_kernels_as_the_group)
{
	aclrtTaskGrp group;

	start_capturing();
	OK(aclmdlRICaptureTaskGrpBegin(stream));
	OK(launch(stream));
	OK(aclmdlRICaptureTaskGrpEnd(stream, &group));
	FAILS(aclmdlRICaptureTaskUpdateBegin(stream, group), STREAM_CAPTURED);
	end_capture(stream);

	OK(aclmdlRICaptureTaskUpdateBegin(stream, group));
	FAILS_AS(aclmdlRICaptureTaskUpdateBegin(new_stream(), group),
		 ACL_ERROR_STREAM_TASK_GROUP_STATUS);
	ck_assert_int_eq(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_NONE);
	FAILS(aclrtRecordEvent(new_event(ACL_EVENT_TIME_LINE), stream), TASK_TYPE_NOT_SUPPORT);
	FAILS(aclmdlRICaptureTaskUpdateEnd(stream), INTERNAL_ERROR);

	OK(aclmdlRICaptureTaskUpdateBegin(stream, group));
	OK(launch(stream));
	FAILS(launch(stream), INTERNAL_ERROR);
	OK(aclmdlRICaptureTaskUpdateEnd(stream));
	FAILS_AS(aclmdlRICaptureTaskUpdateEnd(stream), ACL_ERROR_STREAM_TASK_GROUP_STATUS);
}
END_TEST

START_TEST(the_last_task_is_on_a_stream_of_the_capture)
{
	aclrtStreamAttrValue value = { .cacheOpInfoSwitch = 1 };
	uint32_t task, inner;
	aclrtStream other;

	start_capturing();
	other = new_stream();
	OK(launch(stream));
	OK(rtGetTaskIdAndStreamID(&task, &inner));
	ck_assert_int_ne(inner, id_of(stream));
	FAILS(aclrtCacheLastTaskOpInfo("x", 1), INTERNAL_ERROR);
	OK(aclrtSetStreamAttribute(stream, ACL_STREAM_ATTR_CACHE_OP_INFO, &value));
	OK(aclrtCacheLastTaskOpInfo("x", 1));
	OK(launch(other));
	FAILS(aclrtCacheLastTaskOpInfo("x", 1), INTERNAL_ERROR);
	OK(launch(stream));
	end_capture(stream);
	FAILS(aclrtCacheLastTaskOpInfo("x", 1), INTERNAL_ERROR);
	OK(aclrtGetStreamAttribute(stream, ACL_STREAM_ATTR_CACHE_OP_INFO, &value));
	ck_assert_uint_eq(value.cacheOpInfoSwitch, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, opens_and_closes);
	tcase_add_test(tests, refusals_leave_the_capture_active);
	tcase_add_loop_test(tests, the_modes_decide_who_may_copy, 0, ARRAY_SIZE(may_copy));
	tcase_add_test(tests, only_a_relaxed_capture_ends_on_another_thread);
	tcase_add_test(tests, a_side_stream_must_end_in_its_join);
	tcase_add_test(tests, an_event_between_two_captures_spoils_both);
	tcase_add_test(tests, a_group_takes_only_kernels_of_its_own_stream);
	tcase_add_test(tests, an_update_takes_as_many_kernels_as_the_group);
	tcase_add_test(tests, the_last_task_is_on_a_stream_of_the_capture);
}
