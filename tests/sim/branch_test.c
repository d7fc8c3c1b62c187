/* Models that choose what they run: conditional graphs, and switches between streams. */
#include <stdio.h>

#include "model.h"

static uint64_t *total;

struct choice {
	uint64_t *word;
	aclmdlRI branches[3];
};

static void begin(void)
{
	start_with_kernels();
	total = new_memory(64);
}

static void set(void *word, int64_t value)
{
	OK(aclrtMemcpy(word, 8, &value, 8, ACL_MEMCPY_HOST_TO_DEVICE));
}

static struct choice add_choice(aclrtStream on, int type, uint32_t count, uint32_t initial)
{
	aclmdlRICondHandle handle;
	struct choice choice;
	aclmdlRI model;

	OK(aclmdlRICaptureGetInfo(on, NULL, &model));
	OK(aclmdlRICondHandleCreate(model, initial, initial > 0, &handle));
	OK(aclmdlRICondHandleGetCondPtr(handle, &choice.word));
	OK(aclmdlRIAddCondTask((aclmdlRICondTaskParams){ handle, type, count, choice.branches }, on,
			       0));
	return choice;
}

static aclrtStream enter(aclmdlRI branch)
{
	aclrtStream inner = new_stream();

	OK(aclmdlRICaptureToModelRIBegin(inner, branch, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	return inner;
}

static uint64_t total_after(aclmdlRI model)
{
	set(total, 0);
	OK(aclmdlRIExecuteAsync(model, stream));
	OK(aclrtSynchronizeStream(stream));
	return read_word(total);
}

/* Branch n adds n + 1. */
static const struct {
	int type;
	uint32_t count;
	uint64_t totals[4];
} choices[] = {
	{ ACL_MODEL_RI_COND_TYPE_IF, 1, { 0, 1, 1, 1 } },
	{ ACL_MODEL_RI_COND_TYPE_IF, 2, { 2, 1, 1, 1 } },
	{ ACL_MODEL_RI_COND_TYPE_SWITCH, 3, { 1, 2, 3, 0 } },
};

START_TEST(the_word_chooses_the_branch_and_the_rest_waits_for_it)
{
	struct choice choice;
	aclmdlRI model;

	begin();
	begin_capture(stream);
	choice = add_choice(stream, choices[_i].type, choices[_i].count, 0);
	QUEUE(stream, "work", 1, 1);
	for (uint32_t at = 0; at < choices[_i].count; at++) {
		aclrtStream inner = enter(choice.branches[at]);

		QUEUE(inner, "add", 1, WORD(total), at + 1, 50000);
		end_capture(inner);
	}
	model = end_capture(stream);
	for (int value = 3; value >= 0; value--) {
		set(choice.word, value);
		ck_assert_uint_eq(total_after(model), choices[_i].totals[value]);
		if (choices[_i].totals[value])
			ck_assert_uint_gt(logged_number(1, "start_ns"), logged_number(3, "end_ns"));
	}
	OK(aclmdlRIDestroy(model));
	FAILS(aclrtMemset(choice.word, 8, 0, 8), PARAM_INVALID);
}
END_TEST

START_TEST(loops_nest_and_each_execution_starts_from_the_defaults)
{
	aclrtStream body, inner_body;
	struct choice outer, inner;
	aclmdlRI model;

	begin();
	begin_capture(stream);
	outer = add_choice(stream, ACL_MODEL_RI_COND_TYPE_WHILE, 1, 3);
	body = enter(outer.branches[0]);
	inner = add_choice(body, ACL_MODEL_RI_COND_TYPE_WHILE, 1, 5);
	inner_body = enter(inner.branches[0]);
	QUEUE(inner_body, "add", 1, WORD(total), 1, 0);
	QUEUE(inner_body, "add", 1, WORD(inner.word), -1, 0);
	end_capture(inner_body);
	QUEUE(body, "store", 1, WORD(inner.word), 2, 1);
	QUEUE(body, "add", 1, WORD(outer.word), -1, 0);
	end_capture(body);
	model = end_capture(stream);
	set(outer.word, 0);
	ck_assert_uint_eq(total_after(model), 5 + 2 + 2);
	ck_assert_uint_eq(total_after(model), 5 + 2 + 2);
}
END_TEST

START_TEST(a_loop_ends_when_the_host_says_so_or_when_it_fails)
{
	struct choice loop, fault;
	aclrtStream body, inner;
	aclmdlRI model;

	begin();
	begin_capture(stream);
	loop = add_choice(stream, ACL_MODEL_RI_COND_TYPE_WHILE, 1, 1);
	QUEUE(stream, "add", 1, WORD(total), 1, 0);
	body = enter(loop.branches[0]);
	fault = add_choice(body, ACL_MODEL_RI_COND_TYPE_IF, 1, 0);
	inner = enter(fault.branches[0]);
	QUEUE(inner, "trap", 1, 0);
	end_capture(inner);
	end_capture(body);
	model = end_capture(stream);
	set(total, 0);

	set(fault.word, 1);
	OK(aclmdlRIExecuteAsync(model, stream));
	FAILS(aclrtSynchronizeStream(stream), MODEL_EXECUTE);
	ck_assert_uint_eq(read_word(total), 0);

	set(fault.word, 0);
	OK(aclmdlRIExecuteAsync(model, stream));
	ck_assert(is_held(stream));
	set(loop.word, 0);
	OK(aclrtSynchronizeStream(stream));
	ck_assert_uint_eq(read_word(total), 1);
}
END_TEST

static aclrtStream bound_to(aclmdlRI model, uint32_t flag)
{
	aclrtStream bound;

	OK(aclrtCreateStreamWithConfig(&bound, 0, ACL_STREAM_PERSISTENT));
	OK(aclmdlRIBindStream(model, bound, flag));
	return bound;
}

/* For each condition, whether it holds for less, equal and greater. */
static const char *const truths[] = { "010", "101", "001", "011", "100", "110" };

START_TEST(a_switch_that_is_taken_leaves_its_stream)
{
	aclrtStream first, taken;
	uint64_t *left, *right;
	aclmdlRI model;

	begin();
	left = new_memory(8);
	right = new_memory(8);
	OK(aclmdlRIBuildBegin(&model, 0));
	first = bound_to(model, ACL_MODEL_STREAM_FLAG_HEAD);
	taken = bound_to(model, ACL_MODEL_STREAM_FLAG_DEFAULT);
	OK(aclrtSwitchStream(left, _i, right, ACL_RT_SWITCH_INT32, taken, NULL, first));
	QUEUE(first, "add", 1, WORD(total), '0', 0);
	QUEUE(taken, "add", 1, WORD(total), '1', 0);
	OK(aclmdlRIEndTask(model, taken));
	OK(aclmdlRIBuildEnd(model, NULL));
	set(right, INT64_C(7) << 32);
	for (int value = -1; value <= 1; value++) {
		set(left, value);
		ck_assert_uint_eq(total_after(model), truths[_i][value + 1]);
	}
}
END_TEST

START_TEST(a_stream_loops_by_switching_to_itself)
{
	aclrtStream only;
	aclmdlRI model;

	begin();
	set(total + 4, INT64_C(5) << 32);
	OK(aclmdlRIBuildBegin(&model, 0));
	only = bound_to(model, ACL_MODEL_STREAM_FLAG_HEAD);
	QUEUE(only, "add", 1, WORD(total), INT64_C(1) << 32, 0);
	OK(aclrtSwitchStream(total, ACL_RT_LESS, total + 4, ACL_RT_SWITCH_INT64, only, NULL, only));
	OK(aclmdlRIEndTask(model, only));
	OK(aclmdlRIBuildEnd(model, NULL));
	ck_assert_uint_eq(total_after(model), INT64_C(5) << 32);
}
END_TEST

START_TEST(a_model_prints_its_tasks)
{
	char path[32], text[1024] = "";
	FILE *file = tmpfile();
	aclmdlRI model;

	begin();
	begin_capture(stream);
	QUEUE(stream, "add", 1, WORD(total), 1, 0);
	OK(aclrtMemsetAsync(total, 8, 0, 8, stream));
	model = end_capture(stream);
	snprintf(path, sizeof(path), "/dev/fd/%d", fileno(file));
	OK(aclmdlRIDebugJsonPrint(model, path, 0));
	ck_assert(fread(text, 1, sizeof(text) - 1, file) && !fclose(file));
	ck_assert(strstr(text, "\"name\":\"add\"") && strstr(text, "\"kernel\"}},\n{") &&
		  strstr(text, "\"Task Id\":1,\"Task Type\":\"fill\"}}\n]"));
	FAILS(aclmdlRIDebugJsonPrint(model, "/", 0), PARAM_INVALID);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, the_word_chooses_the_branch_and_the_rest_waits_for_it, 0,
			    ARRAY_SIZE(choices));
	tcase_add_test(tests, loops_nest_and_each_execution_starts_from_the_defaults);
	tcase_add_test(tests, a_loop_ends_when_the_host_says_so_or_when_it_fails);
	tcase_add_loop_test(tests, a_switch_that_is_taken_leaves_its_stream, 0, ARRAY_SIZE(truths));
	tcase_add_test(tests, a_stream_loops_by_switching_to_itself);
	tcase_add_test(tests, a_model_prints_its_tasks);
}
