/* `check`: gives each operation to the rows of one table. */
#include "modes/check/check.h"

#include "modes/check/order.h"
#include "modes/footprint.h"
#include "modes/modes.h"
#include "modes/quiet.h"

#define ANY_CHECK (~0U)

static const struct mode footprint_hooks = {
	.on = {
		[OP_LAST_TASK] = { NULL, footprint_answer_last_task },
		[OP_LAST_ERROR] = { NULL, footprint_answer_last_error },
		[OP_DESCRIBE_LAUNCH] = { NULL, footprint_keep_description },
	},
};

static const struct mode quiet_hooks = EVERY_OPERATION(quiet_before, quiet_after);
static const struct mode order_hooks = EVERY_OPERATION(order_before, order_after);

/* Outermost first: `before` goes down the table, and `after` comes back up. */
static const struct row {
	const struct mode *hooks;
	unsigned needed_by;
} rows[] = {
	{ .hooks = &quiet_hooks, .needed_by = CHECKS_THAT_PAUSE },
	{ .hooks = &footprint_hooks, .needed_by = ANY_CHECK },
	{ .hooks = &leak_hooks, .needed_by = CHECK_LEAK },
	{ .hooks = &doorbell_hooks, .needed_by = ANY_CHECK },
	{ .hooks = &sync_hooks, .needed_by = CHECK_SYNC },
	{ .hooks = &unwritten_hooks, .needed_by = CHECK_UNINIT },
	{ .hooks = &view_hooks, .needed_by = ANY_CHECK },
	{ .hooks = &misuse_hooks, .needed_by = CHECK_MEMORY },
	{ .hooks = &memory_hooks, .needed_by = CHECK_MEMORY },
	{ .hooks = &gap_hooks, .needed_by = CHECK_MEMORY },
	{ .hooks = &guard_hooks, .needed_by = CHECKS_WITH_GUARDS },
	{ .hooks = &block_hooks, .needed_by = ANY_CHECK },
	{ .hooks = &region_hooks, .needed_by = ANY_CHECK },
	{ .hooks = &order_hooks, .needed_by = CHECK_MEMORY | CHECKS_THAT_PAUSE },
	{ .hooks = &paused_hooks, .needed_by = CHECKS_THAT_PAUSE },
};

static void before(struct call *call, const struct operation *operation)
{
	__atomic_store_n(&trace_tallies()->checks, session.options.checks, __ATOMIC_RELAXED);
	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if (checking(row->needed_by) && row->hooks->on[operation->kind].before)
			row->hooks->on[operation->kind].before(call, operation);
}

static void after(struct call *call, const struct operation *operation)
{
	if (operation->kind == OP_LAUNCH)
		footprint_launched();
	for (const struct row *row = rows + ARRAY_SIZE(rows); row-- > rows;)
		if (checking(row->needed_by) && row->hooks->on[operation->kind].after)
			row->hooks->on[operation->kind].after(call, operation);
}

static void exiting(void)
{
	for (const struct row *row = rows + ARRAY_SIZE(rows); row-- > rows;)
		if (checking(row->needed_by) && row->hooks->exiting)
			row->hooks->exiting();
}

static bool freeing_within(const struct memory_operation *memory)
{
	bool kept = false;

	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if (checking(row->needed_by) && row->hooks->freeing_within)
			kept |= row->hooks->freeing_within(memory);
	return kept;
}

/* HCCL may free, inside one of its calls, what it has allocated outside them. */
static void before_in_collective(struct call *call, const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;

	if (operation->kind == OP_MEMORY && memory->action == TRACE_FREE) {
		call->result = freeing_within(memory) ? 0 : memory->issue(memory->saved);
		call->answered = true;
	}
}

static void after_in_collective(struct call *call, const struct operation *operation)
{
	if (doorbell_hooks.on[operation->kind].after)
		doorbell_hooks.on[operation->kind].after(call, operation);
}

static const struct mode collective_hooks =
	EVERY_OPERATION(before_in_collective, after_in_collective);

const struct mode check_mode = {
	.reads_arguments = true,
	.exiting = exiting,
	.freeing_within = freeing_within,
	.in_collectives = &collective_hooks,
	.on = { [0 ... OP_COUNT - 1] = { before, after } },
};
