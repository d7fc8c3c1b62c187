#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "fixture.h"

static aclrtContext context;
static atomic_int count;

START_TEST(a_hold_stops_one_stream_only)
{
	aclrtNotify notify;

	start();
	notify = hold(stream);
	OK(launch(stream));
	OK(launch(NULL));
	OK(aclrtSynchronizeStream(NULL));
	ck_assert(is_held(stream));
	FAILS(aclrtSynchronizeStreamWithTimeout(stream, 20), STREAM_SYNC_TIMEOUT);
	FAILS(aclrtSynchronizeDeviceWithTimeout(20), STREAM_SYNC_TIMEOUT);
	release(notify);
	OK(aclrtSynchronizeDevice());
	ck_assert(is_idle(stream));
}
END_TEST

START_TEST(refuses_bad_timeouts_and_flags)
{
	void *any;

	start();
	FAILS(aclrtSynchronizeStreamWithTimeout(stream, 0), PARAM_INVALID);
	FAILS_QUIETLY(aclrtSynchronizeStreamWithTimeout(stream, -2), PARAM_INVALID);
	FAILS(aclrtCreateNotify(&any, 2), PARAM_INVALID);
	FAILS(aclrtCreateStreamWithConfig(&any, 0,
					  ACL_STREAM_DEVICE_USE_ONLY | ACL_STREAM_FAST_SYNC),
	      PARAM_INVALID);
	ACL_REFUSES(aclrtDestroyStream(NULL));
	ACL_REFUSES(aclrtCreateStream(NULL));
	OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
	FAILS_QUIETLY(aclrtSetStreamFailureMode(stream, ACL_CONTINUE_ON_FAILURE),
		      FEATURE_NOT_SUPPORT);
}
END_TEST

static void *fill_the_queue(void *unused)
{
	OK(aclrtSetCurrentContext(context));
	for (; count < 3000; count++)
		ck_assert(!launch(stream));
	return unused;
}

START_TEST(a_full_queue_blocks_the_caller)
{
	aclrtNotify notify;
	aclrtStream side;
	pthread_t thread;

	start();
	OK(aclrtGetCurrentContext(&context));
	side = new_stream();
	notify = hold(stream);
	pthread_create(&thread, NULL, fill_the_queue, NULL);
	while (count < 2046)
		usleep(1000);
	usleep(50000);
	ck_assert_int_eq(count, 2046);
	OK(aclrtRecordNotify(notify, side));
	pthread_join(thread, NULL);
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

START_TEST(a_notify_is_one_bit)
{
	aclrtNotify notify;

	start();
	OK(aclrtCreateNotify(&notify, 0));
	OK(aclrtRecordNotify(notify, NULL));
	OK(aclrtRecordNotify(notify, NULL));
	OK(aclrtSynchronizeStream(NULL));
	OK(aclrtWaitAndResetNotify(notify, stream, 0));
	OK(aclrtSynchronizeStream(stream));
	OK(aclrtWaitAndResetNotify(notify, stream, 0));
	ck_assert(is_held(stream));
	release(notify);
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

START_TEST(a_wait_that_expires_fails_one_synchronize)
{
	aclrtNotify notify;

	start();
	OK(aclrtCreateNotify(&notify, 0));
	OK(aclrtWaitAndResetNotify(notify, stream, 1));
	FAILS(aclrtSynchronizeStream(stream), TASK_TIMEOUT);
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

START_TEST(waits_for_values)
{
	uint64_t *word, host = 7;

	start();
	word = new_memory(64);
	OK(aclrtValueWait(word, 5, ACL_STREAM_WAIT_VALUE_GEQ, stream));
	OK(aclrtValueWrite(word, 4, 0, NULL));
	ck_assert(is_held(stream));
	OK(aclrtValueWrite(word, 6, 0, NULL));
	OK(aclrtSynchronizeStream(stream));

	OK(aclrtValueWait(word, host, ACL_STREAM_WAIT_VALUE_EQ, stream));
	ck_assert(is_held(stream));
	OK(aclrtMemcpy(word, 8, &host, 8, ACL_MEMCPY_HOST_TO_DEVICE));
	OK(aclrtSynchronizeStream(stream));

	FAILS(aclrtValueWait(word, 0, 4, stream), PARAM_INVALID);
	FAILS(aclrtValueWrite(word, 0, 1, stream), PARAM_INVALID);
	FAILS(aclrtValueWait(&host, 0, 0, stream), PARAM_INVALID);
}
END_TEST

static void add(void *amount)
{
	usleep(10000);
	count += (int)(intptr_t)amount;
}

START_TEST(a_host_function_runs_in_stream_order)
{
	aclrtNotify notify;

	start();
	notify = hold(stream);
	OK(aclrtLaunchHostFunc(stream, add, (void *)3));
	ck_assert(is_held(stream) && !count);
	release(notify);
	OK(aclrtSynchronizeStream(stream));
	ck_assert_int_eq(count, 3);
	FAILS(aclrtLaunchHostFunc(stream, NULL, NULL), PARAM_INVALID);
}
END_TEST

START_TEST(a_callback_runs_on_its_subscriber)
{
	start();
	FAILS(aclrtLaunchCallback(add, NULL, ACL_CALLBACK_BLOCK, stream), STREAM_NO_CB_REG);
	FAILS(aclrtProcessReport(10), THREAD_SUBSCRIBE);
	OK(aclrtSubscribeReport(pthread_self(), stream));
	FAILS(aclrtLaunchHostFunc(stream, add, NULL), STREAM_SUBSCRIBE);
	FAILS(aclrtProcessReport(10), REPORT_TIMEOUT);
	OK(aclrtLaunchCallback(add, (void *)5, ACL_CALLBACK_BLOCK, stream));
	ck_assert(is_held(stream) && !count);
	OK(aclrtProcessReport(-1));
	OK(aclrtSynchronizeStream(stream));
	ck_assert_int_eq(count, 5);
	OK(aclrtUnSubscribeReport(pthread_self(), stream));
}
END_TEST

START_TEST(a_persistent_stream_keeps_its_tasks)
{
	aclrtStream persistent;
	uint32_t flags;
	aclmdlRI model;
	int result = 0;

	start();
	OK(aclrtCreateStreamWithConfig(&persistent, 0, ACL_STREAM_PERSISTENT));
	OK(aclrtStreamGetFlags(persistent, &flags));
	ck_assert_int_eq(flags, ACL_STREAM_PERSISTENT);
	OK(aclmdlRIBuildBegin(&model, 0));
	OK(aclmdlRIBindStream(model, persistent, 0));
	FAILS_QUIETLY(aclrtRecordEvent(new_event(ACL_EVENT_TIME_LINE), persistent),
		      FEATURE_NOT_SUPPORT);
	hold(persistent);
	OK(aclrtSynchronizeStream(persistent));
	ck_assert(is_idle(persistent));
	for (int at = 0; at < 3000 && !result; at++)
		result = launch(persistent);
	FAILS(result, STREAM_TASK_FULL);
	FAILS(aclrtDestroyStream(persistent), STREAM_MODEL);
	FAILS(aclmdlRIUnbindStream(model, stream), STREAM_MODEL);
	OK(aclmdlRIUnbindStream(model, persistent));
	OK(aclmdlRIDestroy(model));
	OK(aclrtDestroyStream(persistent));
}
END_TEST

START_TEST(destroying_a_stream_waits_for_it)
{
	start();
	OK(aclrtLaunchHostFunc(stream, add, (void *)1));
	OK(aclrtDestroyStream(stream));
	ck_assert_int_eq(count, 1);
}
END_TEST

START_TEST(every_task_becomes_the_last_task)
{
	uint32_t first, task, stream_id;
	int32_t id;

	start();
	OK(launch(stream));
	first = last_task();
	OK(aclrtRecordEvent(new_event(ACL_EVENT_TIME_LINE), stream));
	OK(rtGetTaskIdAndStreamID(&task, &stream_id));
	OK(aclrtStreamGetId(stream, &id));
	ck_assert_int_eq(task, first + 1);
	ck_assert_int_eq(stream_id, id);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_hold_stops_one_stream_only);
	tcase_add_test(tests, refuses_bad_timeouts_and_flags);
	tcase_add_test(tests, a_full_queue_blocks_the_caller);
	tcase_add_test(tests, a_notify_is_one_bit);
	tcase_add_test(tests, a_wait_that_expires_fails_one_synchronize);
	tcase_add_test(tests, waits_for_values);
	tcase_add_test(tests, a_host_function_runs_in_stream_order);
	tcase_add_test(tests, a_callback_runs_on_its_subscriber);
	tcase_add_test(tests, a_persistent_stream_keeps_its_tasks);
	tcase_add_test(tests, destroying_a_stream_waits_for_it);
	tcase_add_test(tests, every_task_becomes_the_last_task);
}
