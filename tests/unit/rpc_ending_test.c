/* What a reset does to a channel, when another thread gets in between two of its steps. */
#include "rpc/channel.h"
#include "rpc/rpc.h"
#include "rpc/server.h"
#include "unit.h"

static struct context context = { .references = 2 };
static struct channel channel = { .context = &context };
static bool closed_meanwhile;
static enum channel_order first_order;

struct channel *channels_first(void)
{
	return &channel;
}

bool server_catch_up(void)
{
	if (first_order == CHANNEL_STAY)
		first_order = channel.order;
	return false;
}

void server_rouse(void)
{
}

/* A reset lists the contexts after it has seen that the channel is open. */
struct context *list_contexts(void) __asm__("__wrap_contexts_first");
struct context *list_contexts(void)
{
	if (closed_meanwhile)
		channel.context = NULL;
	return &context;
}

static void begin_reset(void)
{
	const struct operation reset = { .kind = OP_RESET };

	resets_count(&reset, 1);
	rpc_listener.on[OP_RESET].before(NULL, &reset);
}

START_TEST(a_reset_that_is_not_the_last_neither_closes_nor_reopens_the_channel)
{
	closed_meanwhile = _i;
	begin_reset();
	ck_assert_ptr_eq(channel.context, closed_meanwhile ? NULL : &context);
	ck_assert_int_eq(first_order, CHANNEL_STAY);
}

START_TEST(an_order_to_close_is_not_softened_by_a_later_one)
{
	context.references = 1;
	channel.order = CHANNEL_CLOSE;
	begin_reset();
	ck_assert_int_eq(first_order, CHANNEL_CLOSE);
}

void add_tests(TCase *tests)
{
	tcase_add_loop_test(
		tests, a_reset_that_is_not_the_last_neither_closes_nor_reopens_the_channel, 0, 2);
	tcase_add_test(tests, an_order_to_close_is_not_softened_by_a_later_one);
}
