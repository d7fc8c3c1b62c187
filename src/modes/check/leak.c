/* `leak`: what the program made and never gave back, grouped by where it was made. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "core/stacks.h"
#include "modes/check/check.h"

/* Memory goes by its place. */
enum {
	THING_EVENT = PLACE_PHYSICAL + 1,
	THING_STREAM,
	THING_KINDS
};

static const char *const nouns[THING_KINDS][2] = {
	[PLACE_DEVICE] = { "device allocation", "device allocations" },
	[PLACE_HOST] = { "pinned allocation", "pinned allocations" },
	[PLACE_ADDRESSES] = { "reserved address range", "reserved address ranges" },
	[PLACE_PHYSICAL] = { "physical allocation", "physical allocations" },
	[THING_EVENT] = { "event", "events" },
	[THING_STREAM] = { "stream", "streams" },
};

/* The things of one kind that were made under one stack, and are still there. */
struct group {
	unsigned kind;
	uint32_t stack;
	uint64_t count;
	uint64_t bytes;
	struct group *next;
};

struct thing {
	unsigned kind;
	const void *handle;
	uint64_t bytes;
	struct group *group;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *things;
static struct map groups; /* by kind and stack */
static struct group *first_group, **last_group = &first_group;
static bool unfollowed[THING_KINDS]; /* one was given back by a call that does not say which */
static __thread struct thing *going;

static int compare(const void *left, const void *right)
{
	const struct thing *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->handle > b->handle) - (a->handle < b->handle);
}

static struct group *group_of(unsigned kind, uint32_t stack)
{
	struct group *group = (struct group *)map_get(&groups, kind + 1, stack);

	if (!group && (group = calloc(1, sizeof(*group)))) {
		*group = (struct group){ kind, stack, .next = NULL };
		*last_group = group;
		last_group = &group->next;
		map_put(&groups, kind + 1, stack, (uintptr_t)group);
	}
	return group;
}

/* A reset frees handles for use again. What had one before stays counted in its group. */
static void keep(struct thing *thing)
{
	struct thing **node = tsearch(thing, &things, compare);

	if (node && *node != thing) {
		free(*node);
		*node = thing;
	}
	if (!node) {
		free(thing);
		return;
	}
	thing->group->count++;
	thing->group->bytes += thing->bytes;
}

static struct thing subject_of(const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;

	if (operation->kind == OP_CREATE_EVENT || operation->kind == OP_DESTROY_EVENT)
		return (struct thing){ THING_EVENT, .handle = operation->event };
	if (operation->kind != OP_MEMORY)
		return (struct thing){ THING_STREAM, .handle = operation->stream };
	return (struct thing){ memory->place <= PLACE_PHYSICAL ? memory->place : THING_KINDS,
			       memory->address, .bytes = memory->bytes };
}

static void after_making(struct call *call, const struct operation *operation)
{
	struct thing subject = subject_of(operation), *thing;
	uint32_t stack;

	if (call->result || subject.kind == THING_KINDS)
		return;
	stack = stack_capture();
	pthread_mutex_lock(&lock);
	subject.group = group_of(subject.kind, stack);
	if (subject.group && (thing = malloc(sizeof(*thing)))) {
		*thing = subject;
		keep(thing);
	}
	pthread_mutex_unlock(&lock);
}

static struct thing *take(struct thing subject)
{
	struct thing **node, *thing;

	pthread_mutex_lock(&lock);
	node = tfind(&subject, &things, compare);
	thing = node ? *node : NULL;
	if (thing) {
		tdelete(thing, &things, compare);
		thing->group->count--;
		thing->group->bytes -= thing->bytes;
	}
	pthread_mutex_unlock(&lock);
	return thing;
}

/* Beforehand, since another thread can be given the handle as soon as the runtime has it back. */
static void before_giving_back(struct call *call, const struct operation *operation)
{
	(void)call;
	going = take(subject_of(operation));
}

static bool freeing_within(const struct memory_operation *memory)
{
	free(take(subject_of(&(struct operation){ .kind = OP_MEMORY, .memory = *memory })));
	return false;
}

static void after_giving_back(struct call *call, const struct operation *operation)
{
	struct thing subject = subject_of(operation);

	pthread_mutex_lock(&lock);
	if (!call->result && !subject.handle && subject.kind < THING_KINDS)
		unfollowed[subject.kind] = true;
	if (going && call->result)
		keep(going);
	else
		free(going);
	pthread_mutex_unlock(&lock);
}

static void before_memory(struct call *call, const struct operation *operation)
{
	if (operation->memory.action == TRACE_FREE)
		before_giving_back(call, operation);
}

static void after_memory(struct call *call, const struct operation *operation)
{
	if (operation->memory.action == TRACE_ALLOCATE)
		after_making(call, operation);
	else if (operation->memory.action == TRACE_FREE)
		after_giving_back(call, operation);
}

static void report_group(const struct group *group)
{
	struct finding finding = { .kind = FINDING_LEAK,
				   .buffer_bytes = group->bytes,
				   .stacks[STACK_MADE] = group->stack,
				   .times = (uint32_t)MIN_OF(group->count, (uint64_t)UINT32_MAX),
				   .identity = group->kind };
	const char *noun = nouns[group->kind][group->count > 1];
	const char *verb = group->count > 1 ? "were" : "was";

	if (group->bytes)
		finding_report(&finding, "%" PRIu64 " %s of %" PRIu64 " bytes%s %s never freed",
			       group->count, noun, group->bytes, group->count > 1 ? " in all" : "",
			       verb);
	else
		finding_report(&finding, "%" PRIu64 " %s %s never destroyed", group->count, noun,
			       verb);
}

static void report(int status, void *unused)
{
	(void)status, (void)unused;
	pthread_mutex_lock(&lock);
	for (const struct group *group = first_group; group; group = group->next)
		if (group->count && !unfollowed[group->kind])
			report_group(group);
	pthread_mutex_unlock(&lock);
}

static bool report_is_due;

static void exiting(void)
{
	report_is_due = true;
}

/*
 * Static destructors, the program's and its libraries', still give things back after our exit
 * handler. A handler that is registered while the loader runs destructors comes after them all.
 */
__attribute__((destructor)) static void report_last(void)
{
	if (report_is_due && on_exit(report, NULL))
		report(0, NULL);
}

const struct mode leak_hooks = {
	.exiting = exiting,
	.freeing_within = freeing_within,
	.on = {
		[OP_MEMORY] = { before_memory, after_memory },
		[OP_CREATE_EVENT] = { NULL, after_making },
		[OP_DESTROY_EVENT] = { before_giving_back, after_giving_back },
		[OP_CREATE_STREAM] = { NULL, after_making },
		[OP_DESTROY_STREAM] = { before_giving_back, after_giving_back },
	},
};
