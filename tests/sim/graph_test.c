/* What replays do, and when. */
#include "model.h"

static uint64_t *word;

static void start_capturing(void)
{
	start_with_kernels();
	word = new_memory(256);
	begin_capture(stream);
}

static void replay(aclmdlRI model, int times)
{
	while (times--)
		OK(aclmdlRIExecuteAsync(model, stream));
	OK(aclrtSynchronizeStream(stream));
}

START_TEST(captured_work_runs_at_each_replay_and_not_before)
{
	aclmdlRI model;
	uint32_t id;

	start_capturing();
	QUEUE(stream, "add", 1, WORD(word), 5, 10000);
	OK(aclrtRecordEvent(new_event(ACL_EVENT_TIME_LINE), stream));
	model = end_capture(stream);
	OK(aclrtSynchronizeStream(stream));
	ck_assert_uint_eq(read_word(word), 0);
	replay(model, 1000);
	ck_assert_uint_eq(read_word(word), 5000);

	OK(aclmdlRIGetId(model, &id));
	LOGGED(2, "model_execute");
	LOGGED(1, "\"kernel\":\"add\"");
	LOGGED(0, "model_wait");
	for (size_t back = 0; back < 3; back++) {
		ck_assert_uint_eq(logged_number(back, "model"), id);
		ck_assert_uint_eq(logged_number(back, "replay"), 1000);
	}
	ck_assert_uint_eq(logged_number(1, "captured_from"), id_of(stream));
	ck_assert_uint_eq(logged_number(1, "start_ns"), logged_number(2, "end_ns"));
	ck_assert_uint_eq(logged_number(0, "end_ns"), logged_number(1, "end_ns") + 200);
}
END_TEST

START_TEST(the_counter_follows_each_replay)
{
	aclmdlRI model;

	start_capturing();
	QUEUE(stream, "work", 1, 100000);
	QUEUE(stream, "stamp", 1, WORD(word));
	model = end_capture(stream);
	replay(model, 3);
	ck_assert_uint_gt(read_word(word) * 20, logged_number(1, "start_ns"));
	ck_assert_uint_lt(read_word(word) * 20, logged_number(1, "end_ns"));
}
END_TEST

START_TEST(side_streams_overlap_and_join_at_each_replay)
{
	aclrtEvent event;
	aclrtStream side;

	start_capturing();
	side = new_stream();
	event = new_event(ACL_EVENT_SYNC);
	OK(aclrtRecordEvent(event, stream));
	OK(aclrtStreamWaitEvent(side, event));
	QUEUE(stream, "work", 1, 600000);
	QUEUE(side, "add", 1, WORD(word), 1, 1000000);
	OK(aclrtRecordEvent(event, side));
	OK(aclrtStreamWaitEvent(stream, event));
	QUEUE(stream, "add", 1, WORD(word), 1, 0);
	replay(end_capture(stream), 2);
	ck_assert_uint_eq(read_word(word), 4);
	ck_assert_uint_eq(logged_number(4, "captured_from"), id_of(side));
	ck_assert_uint_gt(logged_number(1, "start_ns"), logged_number(4, "end_ns"));
	ck_assert_uint_lt(logged_ns(0), 1100000);
}
END_TEST

START_TEST(a_long_capture_goes_on_in_further_streams)
{
	uint32_t streams = 0, before, after;
	aclmdlRI model;

	start();
	word = new_memory(8);
	OK(aclrtGetStreamAvailableNum(&before));
	begin_capture(stream);
	for (int at = 0; at < 10000; at++)
		ck_assert(!launch(stream));
	OK(aclrtValueWrite(word, 7, 0, stream));
	model = end_capture(stream);
	OK(aclmdlRIGetStreams(model, NULL, &streams));
	ck_assert_uint_eq(streams, 5);
	replay(model, 2);
	ck_assert_uint_eq(read_word(word), 7);
	OK(aclmdlRIDestroy(model));
	OK(aclrtGetStreamAvailableNum(&after));
	ck_assert_uint_eq(after, before);
}
END_TEST

/* As vLLM does it: the replay is queued first, and waits inside for its update. */
START_TEST(an_update_reaches_a_replay_that_waits_for_it)
{
	aclrtStream updater;
	aclrtTaskGrp group;
	aclrtEvent updated;
	aclmdlRI model;

	start_capturing();
	updater = new_stream();
	OK(aclrtCreateEventWithFlag(&updated, ACL_EVENT_EXTERNAL));
	OK(aclrtStreamWaitEvent(stream, updated));
	OK(aclrtResetEvent(updated, stream));
	OK(aclmdlRICaptureTaskGrpBegin(stream));
	QUEUE(stream, "add", 1, WORD(word), 1, 0);
	OK(aclmdlRICaptureTaskGrpEnd(stream, &group));
	model = end_capture(stream);

	for (uint64_t amount = 10; amount <= 100; amount *= 10) {
		OK(aclmdlRIExecuteAsync(model, stream));
		ck_assert(is_held(stream));
		OK(aclmdlRICaptureTaskUpdateBegin(updater, group));
		QUEUE(updater, "add", 1, WORD(word), amount, 0);
		OK(aclmdlRICaptureTaskUpdateEnd(updater));
		OK(aclrtRecordEvent(updated, updater));
		OK(aclrtSynchronizeStream(stream));
	}
	ck_assert_uint_eq(read_word(word), 110);
	LOGGED(2, "\"nop\"");
}
END_TEST

START_TEST(op_info_stays_with_the_last_task)
{
	start_capturing();
	OK(aclrtSetStreamAttribute(stream, ACL_STREAM_ATTR_CACHE_OP_INFO,
				   &(aclrtStreamAttrValue){ 1 }));
	QUEUE(stream, "work", 1, 1);
	QUEUE(stream, "work", 1, 2);
	OK(aclrtCacheLastTaskOpInfo("ab", 2));
	replay(end_capture(stream), 1);
	LOGGED(1, "\"op_info\":\"6162\"");
	ck_assert(!strstr(logged(2), "op_info"));
}
END_TEST

START_TEST(an_added_stream_is_ordered_with_each_replay)
{
	aclrtStream added;
	aclrtNotify gate;
	aclmdlRI model;

	start_capturing();
	added = new_stream();
	OK(aclmdlRICaptureGetInfo(stream, NULL, &model));
	OK(rtStreamAddToModel(added, model));
	QUEUE(added, "add", 1, WORD(word), 1, 0);
	end_capture(stream);
	gate = hold(added);
	OK(aclmdlRIExecuteAsync(model, stream));
	ck_assert(is_held(stream));
	release(gate);
	replay(model, 2);
	ck_assert_uint_eq(read_word(word), 3);
}
END_TEST

START_TEST(a_built_model_runs_its_bound_streams)
{
	aclrtStream head, second;
	aclmdlRI model;

	start_with_kernels();
	word = new_memory(8);
	OK(aclrtCreateStreamWithConfig(&head, 0, ACL_STREAM_PERSISTENT));
	OK(aclrtCreateStreamWithConfig(&second, 0, ACL_STREAM_PERSISTENT));
	OK(aclmdlRIBuildBegin(&model, 0));
	OK(aclmdlRIBindStream(model, head, ACL_MODEL_STREAM_FLAG_HEAD));
	OK(aclmdlRIBindStream(model, second, ACL_MODEL_STREAM_FLAG_DEFAULT));
	QUEUE(second, "add", 1, WORD(word), 3, 0);
	QUEUE(head, "work", 1, 50000);
	OK(aclrtActiveStream(second, head));
	FAILS(aclmdlRIExecute(model, -1), MODEL_EXECUTE);
	OK(aclmdlRIEndTask(model, second));
	OK(aclmdlRIBuildEnd(model, NULL));
	OK(aclmdlRIExecute(model, -1));
	replay(model, 1);
	ck_assert_uint_eq(read_word(word), 6);
	ck_assert_uint_gt(logged_number(2, "start_ns"), logged_number(4, "end_ns"));
	OK(aclmdlRIDestroy(model));
	OK(aclrtDestroyStream(head));
}
END_TEST

static void read_result(void *result)
{
	*(uint64_t *)result = read_word(word);
}

START_TEST(destroying_waits_for_replays_and_calls_back)
{
	uint64_t result = 0;
	aclmdlRI model;

	start_capturing();
	QUEUE(stream, "add", 1, WORD(word), 1, 0);
	model = end_capture(stream);
	OK(aclmdlRIDestroyRegisterCallback(model, read_result, &result));
	for (int at = 0; at < 100; at++)
		OK(aclmdlRIExecuteAsync(model, stream));
	OK(aclmdlRIDestroy(model));
	ck_assert_uint_eq(result, 100);
}
END_TEST

START_TEST(an_abort_ends_a_replay_and_a_reset_ends_a_capture)
{
	aclmdlRI model;

	start_capturing();
	QUEUE(stream, "spin_until_set", 1, WORD(word));
	model = end_capture(stream);
	OK(aclmdlRIExecuteAsync(model, stream));
	ck_assert(is_held(stream));
	OK(aclrtStreamAbort(stream));
	OK(aclmdlRIDestroy(model));
	begin_capture(stream);
	OK(aclrtResetDevice(0));
}
END_TEST

static int launch_doorbell(const void *contexts, uint32_t place)
{
	rtFftsPlusSqe_t entry = { .totalContextNum = 2, .readyContextNum = 1 };

	return rtFftsPlusTaskLaunch(
		&(rtFftsPlusTaskInfo_t){ &entry, contexts, 256, .descAddrType = place }, stream);
}

START_TEST(only_a_captured_doorbell_from_the_host_advances)
{
	const rtFftsPlusWriteValueCtx_t contexts[2] = {
		[1] = { RT_CTX_TYPE_WRITE_VALUE_RDMA, .writeAddressBaseL = 4096,
			.writeValue = { 9, 65530 }, .res12 = { 0, 4 } },
	};
	aclmdlRI model;

	start_capturing();
	OK(launch_doorbell(contexts, RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_HOST));
	ck_assert_uint_eq(last_task(), 1);
	model = end_capture(stream);
	replay(model, 1);
	LOGGED(2, "\"doorbells\":[{\"context\":1,\"address\":4096,\"index\":65530}]");
	LOGGED(1, "rdma_pi_modify");
	replay(model, 2);
	LOGGED(2, "\"index\":2}");

	OK(aclrtMemcpy(word, 256, contexts, 256, ACL_MEMCPY_HOST_TO_DEVICE));
	begin_capture(stream);
	OK(launch_doorbell(word, RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_DEVICE));
	replay(end_capture(stream), 2);
	LOGGED(1, "\"index\":65530}");

	OK(launch_doorbell(contexts, RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_HOST));
	OK(aclrtSynchronizeStream(stream));
	LOGGED(0, "ffts_plus");
	OK(launch_doorbell(contexts, RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_DEVICE));
	FAILS(aclrtSynchronizeStream(stream), FFTS_PLUS_EXCEPTION);
}
END_TEST

START_TEST(an_external_record_and_wait_order_two_graphs)
{
	aclmdlRI producer, consumer;
	aclrtStream other;
	aclrtNotify gate;
	aclrtEvent event;

	start_capturing();
	other = new_stream();
	event = new_event(ACL_EVENT_SYNC);
	QUEUE(stream, "add", 1, WORD(word), 1, 0);
	OK(aclrtRecordEventWithFlag(event, stream, 1));
	producer = end_capture(stream);
	begin_capture(stream);
	OK(aclrtStreamWaitEventWithFlag(stream, event, 0, 1));
	consumer = end_capture(stream);

	gate = hold(other);
	OK(aclmdlRIExecuteAsync(producer, other));
	OK(aclmdlRIExecuteAsync(consumer, stream));
	ck_assert(is_held(stream));
	release(gate);
	OK(aclrtSynchronizeStream(stream));
	ck_assert_uint_eq(read_word(word), 1);
}
END_TEST

START_TEST(a_switch_jumps_to_the_label_that_memory_names)
{
	aclrtLabel labels[2];
	aclrtLabelList list;
	aclrtStream bound;
	aclmdlRI model;

	start_with_kernels();
	word = new_memory(128);
	OK(aclrtCreateStreamWithConfig(&bound, 0, ACL_STREAM_PERSISTENT));
	OK(aclmdlRIBuildBegin(&model, 0));
	OK(aclmdlRIBindStream(model, bound, ACL_MODEL_STREAM_FLAG_HEAD));
	OK(aclrtCreateLabel(&labels[0]));
	OK(aclrtCreateLabel(&labels[1]));
	OK(aclrtCreateLabelList(labels, 2, &list));
	FAILS(aclrtSetLabel(labels[0], stream), STREAM_MODEL);
	OK(aclrtSwitchLabelByIndex(word, 2, list, bound));
	OK(aclrtSetLabel(labels[0], bound));
	QUEUE(bound, "add", 1, WORD(word), 10, 0);
	OK(aclrtSetLabel(labels[1], bound));
	QUEUE(bound, "add", 1, WORD(word), 1, 0);
	OK(aclmdlRIEndTask(model, bound));
	OK(aclmdlRIBuildEnd(model, NULL));
	replay(model, 2);
	ck_assert_uint_eq(read_word(word), 12);
}
END_TEST

START_TEST(a_join_does_not_pass_on_the_record_of_an_earlier_replay)
{
	aclrtStream side;
	aclrtNotify gate;
	aclrtEvent event;
	aclmdlRI model;

	start_capturing();
	side = new_stream();
	event = new_event(ACL_EVENT_SYNC);
	OK(aclrtRecordEvent(event, stream));
	OK(aclrtStreamWaitEvent(side, event));
	gate = hold(side);
	OK(aclrtRecordEvent(event, side));
	OK(aclrtStreamWaitEvent(stream, event));
	OK(aclrtValueWrite(word, 1, 0, stream));
	model = end_capture(stream);
	release(gate);
	replay(model, 1);

	OK(aclrtMemset(word, 8, 0, 8));
	OK(aclmdlRIExecuteAsync(model, stream));
	ck_assert(is_held(stream));
	ck_assert_uint_eq(read_word(word), 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, captured_work_runs_at_each_replay_and_not_before);
	tcase_add_test(tests, the_counter_follows_each_replay);
	tcase_add_test(tests, side_streams_overlap_and_join_at_each_replay);
	tcase_add_test(tests, a_long_capture_goes_on_in_further_streams);
	tcase_add_test(tests, an_update_reaches_a_replay_that_waits_for_it);
	tcase_add_test(tests, op_info_stays_with_the_last_task);
	tcase_add_test(tests, an_added_stream_is_ordered_with_each_replay);
	tcase_add_test(tests, a_built_model_runs_its_bound_streams);
	tcase_add_test(tests, destroying_waits_for_replays_and_calls_back);
	tcase_add_test(tests, an_abort_ends_a_replay_and_a_reset_ends_a_capture);
	tcase_add_test(tests, only_a_captured_doorbell_from_the_host_advances);
	tcase_add_test(tests, an_external_record_and_wait_order_two_graphs);
	tcase_add_test(tests, a_switch_jumps_to_the_label_that_memory_names);
	tcase_add_test(tests, a_join_does_not_pass_on_the_record_of_an_earlier_replay);
}
