#include "core/cooperation.h"

#include <string.h>

#include "core/kernels.h"
#include "core/record.h"
#include "core/streams.h"

static atomic_int open_groups;

static __thread struct {
	enum membership now;
	struct trace_cooperation record;
} group;

enum membership cooperation_membership(void)
{
	return group.now;
}

bool any_group_is_open(void)
{
	return open_groups > 0;
}

static bool waits_for_workers(const struct kernel *kernel)
{
	return kernel &&
	       (!strcmp(kernel->name, PYPTO_FUNCTION) || !strcmp(kernel->name, PYPTO_KERNEL));
}

static void before_launch(struct call *call, const struct operation *operation)
{
	uint32_t *count = &group.record.count;

	(void)call;
	if (!waits_for_workers(kernel_find(&operation->launch.kernel))) {
		group.now = *count ? LAST_MEMBER : NO_MEMBER;
		return;
	}
	open_groups += !*count;
	*count %= TRACE_MOST_MEMBERS - 1; /* the workers of the one before never came */
	group.now = *count ? MIDDLE_MEMBER : FIRST_MEMBER;
}

static void add_member(const struct call *call, const struct launch *launch)
{
	struct trace_cooperation *record = &group.record;
	struct kernel *kernel = kernel_find(&launch->kernel);
	struct call whole = *call;

	if (group.now == FIRST_MEMBER)
		*record = (struct trace_cooperation){ .call.start = call->start };
	record->members[record->count++] = (struct trace_member){
		.kernel = kernel ? kernel_id(kernel) : 0,
		.stream = call->stream ? call->stream->id : 0,
		.blocks = launch->blocks,
	};
	if (group.now != LAST_MEMBER)
		return;
	whole.start = record->call.start;
	record_whole(&whole, TRACE_COOPERATION, &record->call, sizeof(*record));
}

/* PyPTO gives up on an operator when one of its launches is refused. */
static void after_launch(struct call *call, const struct operation *operation)
{
	if (group.now == NO_MEMBER)
		return;
	if (!call->result)
		add_member(call, &operation->launch);
	if (call->result || group.now == LAST_MEMBER) {
		group.record.count = 0;
		open_groups--;
	}
	group.now = NO_MEMBER;
}

void cooperation_expect(void)
{
	static const struct mode listener = { .on[OP_LAUNCH] = { before_launch, after_launch } };

	if (!session.listeners[LISTENER_COOPERATION])
		session_listen(LISTENER_COOPERATION, &listener);
}
