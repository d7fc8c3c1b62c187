/* What the end of a context takes with it, when another thread's calls get in between. */
#include "modes/check/blocks.h"
#include "runtime_fixture.h"
#include "unit.h"

/* The runtime's contexts. The first two are their devices' default ones. */
static struct place {
	int32_t device;
} places[] = { { 0 }, { 1 }, { 0 } };

static struct memory_operation allocation = { .action = TRACE_ALLOCATE,
					      .address = (void *)0x12c040081000,
					      .bytes = 96 };

/* Some counters are slower than these tests' steps. */
static uint64_t next_tick(void)
{
	uint64_t last = clock_ticks();

	while (clock_ticks() == last)
		;
	return clock_ticks();
}

static void enter(struct place *place)
{
	struct operation operation = { OP_SWITCH_CONTEXT, .switched = BY_SETTING_DEVICE };

	if (place == &places[2])
		operation.switched = BY_CREATING;
	current = place;
	current_device = place->device;
	context_observe(&(struct call){ .thread = &thread }, &operation);
}

static void finish_ending(struct operation operation, uint64_t started)
{
	struct call call = { .thread = &thread, .start = started };

	current = NULL;
	context_observe(&call, &operation);
	block_hooks.on[operation.kind].after(&call, &operation);
}

static void reset(int32_t device)
{
	finish_ending((struct operation){ OP_RESET, .reset.device = device }, next_tick());
}

/* A guarded block is listed before its call ends, and only then does the core hear of it. */
static const struct block *begin_allocation(void)
{
	struct block *block = block_new(&(struct call){ .thread = &thread }, &allocation);

	block_list(block);
	return block;
}

static const struct {
	int allocates_in, resets;
	enum block_state state;
} cases[] = {
	{ .allocates_in = 0, .resets = 1, BLOCK_LIVE },
	{ .allocates_in = 2, .resets = 0, BLOCK_LIVE },
	{ .allocates_in = 0, .resets = 0, BLOCK_ORPHANED },
};

START_TEST(a_block_is_lost_only_when_its_own_device_closes)
{
	const struct block *block;

	enter(&places[cases[_i].allocates_in]);
	block = begin_allocation();
	if (cases[_i].resets != cases[_i].allocates_in)
		enter(&places[cases[_i].resets]);
	reset(cases[_i].resets);
	ck_assert_int_eq(block->state, cases[_i].state);
}

static void allocate(void)
{
	memory_observe(&allocation, 0, clock_ticks());
	next_tick();
}

/* A reset asks twice for the caller's context, the second time to see that the device is closed. */
START_TEST(memory_of_a_device_that_was_opened_again_meanwhile_is_not_forgotten)
{
	struct allocation found;

	enter(&places[0]);
	meanwhile = allocate;
	answers_until_then = 1 + _i;
	reset(0);
	ck_assert_int_eq(memory_find((uintptr_t)allocation.address, &found), _i);
}

static void open_again(void)
{
	enter(&places[0]);
	thread.context = NULL;
	current = NULL;
}

START_TEST(a_reset_that_is_noted_late_spares_the_next_opening)
{
	const struct context *context;

	enter(&places[0]);
	context = thread.context;
	meanwhile = open_again;
	answers_until_then = 1;
	reset(0);
	ck_assert_int_eq(context->references, 1);
	ck_assert(context->default_stream->alive);
	ck_assert_uint_eq(device_closed_at(0), 0);
}

/* The other reference's reset may be tearing the caller's context down. */
START_TEST(a_reset_that_is_not_the_last_asks_the_runtime_nothing)
{
	enter(&places[2]);
	finish_ending((struct operation){ OP_DESTROY_CONTEXT, .context = &places[2] }, next_tick());
	enter(&places[0]);
	enter(&places[0]);
	answers_until_then = -1;
	reset(0);
	ck_assert_int_eq(answers_until_then, -1);
}

static int last_error;

static aclError refuse_default_stream(aclrtStream *stream)
{
	(void)stream;
	return last_error = ACL_ERROR_RT_CONTEXT_NULL;
}

static aclError refuse_context_quietly(aclrtContext *context)
{
	(void)context;
	return ACL_ERROR_RT_CONTEXT_NULL;
}

static aclError peek_at_error(aclrtLastErrLevel level)
{
	(void)level;
	return last_error;
}

static aclError take_error(aclrtLastErrLevel level)
{
	aclError error = peek_at_error(level);

	last_error = 0;
	return error;
}

START_TEST(the_lack_of_a_context_is_a_last_error_only_if_it_was_the_programs)
{
	real_functions[API_aclrtPeekAtLastError] = peek_at_error;
	real_functions[API_aclrtGetLastError] = take_error;
	real_functions[API_aclrtCtxGetCurrentDefaultStream] = refuse_default_stream;
	enter(&places[0]);
	ck_assert_int_eq(last_error, 0);

	real_functions[API_aclrtGetCurrentContext] = refuse_context_quietly;
	last_error = ACL_ERROR_RT_CONTEXT_NULL;
	reset(0);
	ck_assert_int_eq(last_error, ACL_ERROR_RT_CONTEXT_NULL);
}

START_TEST(a_destroy_that_is_noted_late_spares_the_next_context_with_that_handle)
{
	const struct context *context;
	const struct block *block;
	uint64_t started;

	enter(&places[2]);
	started = next_tick();
	places[2].device = _i;
	enter(&places[2]);
	context = thread.context;
	block = begin_allocation();
	next_tick();
	finish_ending((struct operation){ OP_DESTROY_CONTEXT, .context = &places[2] }, started);

	ck_assert(context_is_open(context) && context->default_stream->alive);
	ck_assert_int_eq(context->device, _i);
	ck_assert_uint_eq(context->endings, 1);
	ck_assert_int_eq(block->state, BLOCK_LIVE);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, stand_in_for_runtime, NULL);
	tcase_add_test(tests, a_reset_that_is_not_the_last_asks_the_runtime_nothing);
	tcase_add_test(tests, a_reset_that_is_noted_late_spares_the_next_opening);
	tcase_add_test(tests, the_lack_of_a_context_is_a_last_error_only_if_it_was_the_programs);
	tcase_add_loop_test(tests, a_block_is_lost_only_when_its_own_device_closes, 0,
			    ARRAY_SIZE(cases));
	tcase_add_loop_test(
		tests, memory_of_a_device_that_was_opened_again_meanwhile_is_not_forgotten, 0, 2);
	tcase_add_loop_test(
		tests, a_destroy_that_is_noted_late_spares_the_next_context_with_that_handle, 0, 2);
}
