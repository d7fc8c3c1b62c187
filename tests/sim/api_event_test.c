#include <unistd.h>

#include "fixture.h"

static aclrtEvent old_event(uint32_t flags)
{
	aclrtEvent event = NULL;

	OK(aclrtCreateEventWithFlag(&event, flags));
	return event;
}

START_TEST(refuses_bad_flags)
{
	aclrtEvent event;

	start();
	FAILS(aclrtCreateEventWithFlag(&event, 0), PARAM_INVALID);
	FAILS(aclrtCreateEventExWithFlag(&event, 0), PARAM_INVALID);
	FAILS(aclrtCreateEventExWithFlag(&event, 0x100), PARAM_INVALID);
	FAILS(aclrtCreateEventExWithFlag(&event, ACL_EVENT_IPC | ACL_EVENT_SYNC), PARAM_INVALID);
	FAILS(aclrtSynchronizeEventWithTimeout(new_event(ACL_EVENT_SYNC), 0), PARAM_INVALID);
}
END_TEST

START_TEST(an_event_that_was_never_recorded)
{
	aclrtEvent ex, old;
	aclrtEventStatus status;
	uint64_t us;
	float ms;

	start();
	ex = new_event(ACL_EVENT_TIME_LINE | ACL_EVENT_SYNC);
	old = old_event(ACL_EVENT_TIME_LINE);
	ck_assert(is_complete(ex) && !is_complete(old));
	OK(aclrtSynchronizeEvent(old));
	FAILS(aclrtEventElapsedTime(&ms, ex, old), INTERNAL_ERROR);
	FAILS(aclrtEventGetTimestamp(ex, &us), INTERNAL_ERROR);
	OK(aclrtQueryEvent(old, &status));
	ck_assert_int_eq(status, ACL_EVENT_STATUS_COMPLETE);
	OK(aclrtCreateEvent(&old));
	FAILS(aclrtStreamWaitEvent(stream, old), PARAM_INVALID);
	OK(aclrtStreamWaitEvent(stream, ex));
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

START_TEST(each_kind_has_its_refusals)
{
	aclrtEventStatus status;

	start();
	FAILS_QUIETLY(aclrtStreamWaitEvent(stream, new_event(ACL_EVENT_TIME_LINE)),
		      FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclrtResetEvent(new_event(ACL_EVENT_SYNC), stream), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclrtResetEvent(old_event(ACL_EVENT_TIME_LINE), stream), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclrtQueryEvent(new_event(ACL_EVENT_SYNC), &status), FEATURE_NOT_SUPPORT);
}
END_TEST

START_TEST(the_host_learns_of_an_event_only_by_asking)
{
	aclrtEvent first, second;
	uint64_t first_us, second_us;
	float ms, reversed;

	start();
	first = new_event(ACL_EVENT_TIME_LINE);
	second = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtRecordEvent(first, stream));
	OK(launch(stream));
	OK(aclrtRecordEvent(second, stream));
	usleep(20000);
	FAILS(aclrtEventElapsedTime(&ms, first, second), EVENT_TIMESTAMP_INVALID);
	FAILS(aclrtEventGetTimestamp(second, &second_us), EVENT_TIMESTAMP_INVALID);
	ck_assert(!is_complete(second));
	poll_until_complete(second);

	OK(aclrtEventElapsedTime(&ms, first, second));
	OK(aclrtEventElapsedTime(&reversed, second, first));
	ck_assert(ms > 0 && reversed == -ms);
	OK(aclrtEventGetTimestamp(first, &first_us));
	OK(aclrtEventGetTimestamp(second, &second_us));
	ck_assert_double_eq_tol((double)(second_us - first_us), ms * 1000, 1.01);
}
END_TEST

START_TEST(a_plain_event_completes_without_a_time)
{
	aclrtEvent event;
	float ms;

	start();
	event = new_event(ACL_EVENT_SYNC);
	OK(aclrtRecordEvent(event, stream));
	poll_until_complete(event);
	FAILS(aclrtEventElapsedTime(&ms, event, event), EVENT_TIMESTAMP_INVALID);
}
END_TEST

START_TEST(a_new_record_clears_the_old_time)
{
	aclrtNotify notify;
	aclrtEvent event;
	float ms;

	start();
	event = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtRecordEvent(event, stream));
	OK(aclrtSynchronizeEvent(event));
	OK(aclrtEventElapsedTime(&ms, event, event));
	notify = hold(stream);
	OK(aclrtRecordEvent(event, stream));
	ck_assert(!is_complete(event));
	FAILS(aclrtEventElapsedTime(&ms, event, event), EVENT_TIMESTAMP_INVALID);
	FAILS(aclrtSynchronizeEventWithTimeout(event, 20), EVENT_SYNC_TIMEOUT);
	OK(aclrtDestroyEvent(event));
	release(notify);
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

START_TEST(a_wait_binds_to_the_record_before_it)
{
	aclrtStream waiting;
	aclrtNotify notify;
	aclrtEvent event;

	start();
	waiting = new_stream();
	event = new_event(ACL_EVENT_SYNC);
	notify = hold(stream);
	OK(aclrtRecordEvent(event, stream));
	OK(aclrtStreamWaitEvent(waiting, event));
	OK(aclrtRecordEvent(event, NULL));
	ck_assert(is_held(waiting));
	release(notify);
	OK(aclrtSynchronizeStream(waiting));
}
END_TEST

START_TEST(a_wait_may_precede_the_record_of_an_event_with_an_id)
{
	aclrtEvent event;

	start();
	event = old_event(ACL_EVENT_SYNC);
	for (int round = 0; round < 2; round++) {
		OK(aclrtStreamWaitEvent(stream, event));
		ck_assert(is_held(stream));
		OK(aclrtRecordEvent(event, NULL));
		OK(aclrtResetEvent(event, stream));
		OK(aclrtSynchronizeStream(stream));
	}
}
END_TEST

START_TEST(an_event_outlives_its_stream)
{
	aclrtEvent event;
	uint64_t us = 0;

	start();
	event = new_event(ACL_EVENT_TIME_LINE);
	OK(aclrtRecordEvent(event, stream));
	OK(aclrtDestroyStream(stream));
	poll_until_complete(event);
	OK(aclrtEventGetTimestamp(event, &us));
	ck_assert_uint_gt(us, 0);

	stream = new_stream();
	hold(stream);
	OK(aclrtRecordEvent(event, stream));
	OK(aclrtDestroyStreamForce(stream));
	poll_until_complete(event);
	OK(aclrtEventGetTimestamp(event, &us));
	ck_assert_uint_eq(us, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, refuses_bad_flags);
	tcase_add_test(tests, an_event_that_was_never_recorded);
	tcase_add_test(tests, each_kind_has_its_refusals);
	tcase_add_test(tests, the_host_learns_of_an_event_only_by_asking);
	tcase_add_test(tests, a_plain_event_completes_without_a_time);
	tcase_add_test(tests, a_new_record_clears_the_old_time);
	tcase_add_test(tests, a_wait_binds_to_the_record_before_it);
	tcase_add_test(tests, a_wait_may_precede_the_record_of_an_event_with_an_id);
	tcase_add_test(tests, an_event_outlives_its_stream);
}
