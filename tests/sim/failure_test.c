/* Callbacks for failed tasks: what they are told, on which thread, and when. */
#include <stdatomic.h>
#include <unistd.h>

#include "model.h"

static struct {
	uint32_t task, stream, thread, device, code, args_size;
	int args_result, called_on;
	uint64_t first_argument;
	aclrtFuncHandle function;
} seen;
static atomic_int calls, other_calls;

static void note(aclrtExceptionInfo *info)
{
	void *args;

	seen.task = aclrtGetTaskIdFromExceptionInfo(info);
	seen.stream = aclrtGetStreamIdFromExceptionInfo(info);
	seen.thread = aclrtGetThreadIdFromExceptionInfo(info);
	seen.device = aclrtGetDeviceIdFromExceptionInfo(info);
	seen.code = aclrtGetErrorCodeFromExceptionInfo(info);
	seen.args_result = aclrtGetArgsFromExceptionInfo(info, &args, &seen.args_size);
	if (!seen.args_result) {
		seen.first_argument = read_word(args);
		OK(aclrtGetFuncHandleFromExceptionInfo(info, &seen.function));
	}
	seen.called_on = gettid();
	calls++;
}

static void count(aclrtExceptionInfo *info)
{
	(void)info;
	other_calls++;
}

static void start_noting(void)
{
	start_with_kernels();
	OK(aclrtSetExceptionInfoCallback(note));
}

static void expect_last_task(uint32_t task, uint32_t stream_id, const char *kernel,
			     uint64_t argument)
{
	ck_assert_int_eq(calls, 1);
	ck_assert(seen.task == task && seen.stream == stream_id && seen.device == 0);
	ck_assert_uint_eq(seen.thread, gettid());
	ck_assert_ptr_eq(seen.function, function_named(kernel));
	ck_assert_uint_eq(seen.first_argument, argument);
}

START_TEST(the_synchronizing_thread_is_told_everything)
{
	start_noting();
	QUEUE(stream, "work", 1, 1);
	FAILS(RUN("store", 0x1230, 1, 1), VECTOR_CORE_EXCEPTION);
	expect_last_task(last_task(), id_of(stream), "store", 0x1230);
	ck_assert(seen.code == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION && seen.args_size == 24);
	ck_assert_int_eq(seen.called_on, gettid());
}
END_TEST

START_TEST(the_stream_halts_until_the_runtime_looks_by_itself)
{
	uint64_t *word;

	start_noting();
	word = new_memory(8);
	QUEUE(stream, "trap", 1, 0);
	QUEUE(stream, "store", 1, WORD(word), 1, 1);
	while (!read_word(word))
		usleep(5000);
	ck_assert_int_eq(calls, 1);
	ck_assert_int_ne(seen.called_on, gettid());
	FAILS(aclrtSynchronizeStream(stream), VECTOR_CORE_EXCEPTION);
}
END_TEST

START_TEST(a_query_runs_the_callback_before_later_events_complete)
{
	aclrtEvent after;

	start_noting();
	after = new_event(ACL_EVENT_TIME_LINE);
	QUEUE(stream, "trap", 1, 0);
	OK(aclrtRecordEvent(after, stream));
	poll_until_complete(after);
	ck_assert_int_eq(calls, 1);
	ck_assert_int_eq(seen.called_on, gettid());
}
END_TEST

static void count_with(aclrtExceptionInfo *info, void *amount)
{
	(void)info;
	other_calls += *(int *)amount;
}

START_TEST(each_module_has_one_callback)
{
	start_noting();
	OK(aclrtSetExceptionInfoCallback(count));
	OK(rtRegTaskFailCallbackByModule("mine", count));
	OK(aclrtExceptionInfoCallbackRegister(count));
	OK(aclrtExceptionInfoCallbackRegister(count));
	OK(aclrtBinarySetExceptionCallback(binary, count_with, &(int){ 100 }));
	FAILS(RUN("trap", 0), VECTOR_CORE_EXCEPTION);
	ck_assert(!calls && other_calls == 103);

	OK(aclrtSetExceptionInfoCallback(NULL));
	OK(aclrtExceptionInfoCallbackUnregister(count));
	FAILS(RUN("trap", 0), VECTOR_CORE_EXCEPTION);
	ck_assert_int_eq(other_calls, 204);
}
END_TEST

START_TEST(time_outs_are_failures_too)
{
	uint64_t *word;

	start_noting();
	word = new_memory(8);
	OK(aclrtSetOpExecuteTimeOutWithMs(30));
	FAILS(RUN("spin_until_set", WORD(word)), VECTOR_CORE_TIMEOUT);
	expect_last_task(last_task(), id_of(stream), "spin_until_set", WORD(word));
	ck_assert_uint_eq(seen.code, ACL_ERROR_RT_VECTOR_CORE_TIMEOUT);
}
END_TEST

START_TEST(another_task_has_no_arguments)
{
	uint64_t *word;
	aclrtNotify gate;

	start_noting();
	word = new_memory(8);
	gate = hold(stream);
	OK(aclrtMemsetAsync(word, 8, 0, 8, stream));
	OK(aclrtFree(word));
	release(gate);
	FAILS(aclrtSynchronizeStream(stream), SYS_DMA);
	ck_assert(calls == 1 && seen.code == ACL_ERROR_RT_SYS_DMA && seen.args_result == -1);
}
END_TEST

START_TEST(a_replay_stops_at_the_failure_and_names_the_task_inside)
{
	uint32_t task, inner;
	uint64_t *word;
	aclmdlRI model;

	start_noting();
	word = new_memory(128);
	begin_capture(stream);
	QUEUE(stream, "add", 1, WORD(word), 1, 0);
	QUEUE(stream, "trap", 1, 77);
	OK(rtGetTaskIdAndStreamID(&task, &inner));
	QUEUE(stream, "add", 1, WORD(word), 100, 0);
	model = end_capture(stream);
	OK(aclmdlRIExecuteAsync(model, stream));
	FAILS(aclrtSynchronizeStream(stream), MODEL_EXECUTE);
	expect_last_task(task, inner, "trap", 77);
	ck_assert_uint_eq(seen.code, ACL_ERROR_RT_MODEL_EXECUTE);

	OK(aclmdlRIExecuteAsync(model, stream));
	FAILS(aclrtSynchronizeStream(stream), MODEL_EXECUTE);
	ck_assert_uint_eq(read_word(word), 2);
}
END_TEST

static void synchronize(aclrtExceptionInfo *info)
{
	FAILS(aclrtSynchronizeStream(stream), INTERNAL_ERROR);
	count(info);
}

START_TEST(a_callback_cannot_wait_for_the_failed_stream)
{
	start_with_kernels();
	OK(aclrtSetExceptionInfoCallback(synchronize));
	FAILS(RUN("trap", 0), VECTOR_CORE_EXCEPTION);
	ck_assert_int_eq(other_calls, 1);
}
END_TEST

START_TEST(a_fault_leaves_the_device_abnormal_until_its_reset)
{
	aclrtDeviceStatus status;

	start_with_kernels();
	FAILS(RUN("trap", 0), VECTOR_CORE_EXCEPTION);
	OK(aclrtQueryDeviceStatus(0, &status));
	ck_assert_int_eq(status, ACL_RT_DEVICE_STATUS_ABNORMAL);
	OK(aclrtResetDevice(0));
	OK(aclrtSetDevice(0));
	OK(aclrtQueryDeviceStatus(0, &status));
	ck_assert_int_eq(status, ACL_RT_DEVICE_STATUS_NORMAL);
}
END_TEST

START_TEST(a_stopped_stream_keeps_its_tasks_until_it_is_aborted)
{
	uint64_t *words;

	start_with_kernels();
	words = new_memory(256);
	QUEUE(stream, "spin_until_set", 1, WORD(words));
	QUEUE(stream, "add", 1, WORD(words + 16), 1, 0);
	ck_assert(is_held(stream));
	OK(aclrtStreamStop(stream));
	OK(aclrtMemset(words, 1, 1, 1));
	ck_assert(is_held(stream));
	OK(aclrtStreamAbort(stream));
	ck_assert(is_idle(stream));
	ck_assert_uint_eq(read_word(words + 16), 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_synchronizing_thread_is_told_everything);
	tcase_add_test(tests, the_stream_halts_until_the_runtime_looks_by_itself);
	tcase_add_test(tests, a_query_runs_the_callback_before_later_events_complete);
	tcase_add_test(tests, each_module_has_one_callback);
	tcase_add_test(tests, time_outs_are_failures_too);
	tcase_add_test(tests, another_task_has_no_arguments);
	tcase_add_test(tests, a_replay_stops_at_the_failure_and_names_the_task_inside);
	tcase_add_test(tests, a_callback_cannot_wait_for_the_failed_stream);
	tcase_add_test(tests, a_fault_leaves_the_device_abnormal_until_its_reset);
	tcase_add_test(tests, a_stopped_stream_keeps_its_tasks_until_it_is_aborted);
}
