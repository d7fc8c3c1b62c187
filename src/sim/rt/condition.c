/*
 * Conditional graphs. A task of a captured model reads a word of device memory, and runs one of its
 * branches, each of which is a model too.
 */
#include <stdlib.h>

#include "sim/rt/allocation.h"
#include "sim/rt/graph.h"

#define NO_BRANCH (-1)

struct condition {
	SLIST_ENTRY(condition) link;
	struct model *model;
	uint64_t address, initial;
	bool resets;
	int type;
	uint32_t count; /* 0 until it has its task */
	struct model **branches;
};

/* It takes a turn to start a branch, and another once that has ended. */
struct condition_task {
	struct task task;
	const struct condition *condition;
	int64_t running;
	uint64_t replay;
};

static int64_t branch_for(const struct condition *condition, uint64_t value)
{
	uint64_t branch = condition->type == ACL_MODEL_RI_COND_TYPE_SWITCH ? value : !value;

	return branch < condition->count ? (int64_t)branch : NO_BRANCH;
}

/* A replay that was cut short may have left the task in the middle. */
static const struct model *running_branch(const struct condition_task *choice)
{
	const struct condition *condition = choice->condition;

	if (choice->running == NO_BRANCH || choice->replay != condition->model->replays)
		return NULL;
	return condition->branches[choice->running];
}

static bool branch_has_ended(struct task *task)
{
	const struct model *branch = running_branch((struct condition_task *)task);

	return !branch || !branch->busy_streams;
}

static int run(struct task *task)
{
	struct condition_task *choice = (struct condition_task *)task;
	const struct condition *condition = choice->condition;
	const struct model *ended = running_branch(choice);
	uint64_t value;

	choice->running = NO_BRANCH;
	if (ended) {
		advance(&task->end_ns, ended->ended_ns);
		if (condition->type != ACL_MODEL_RI_COND_TYPE_WHILE)
			return 0;
		let_host_in();
	}
	REQUIRE_OR(memory_read(&value, condition->address, sizeof(value)), ACL_ERROR_RT_SYS_DMA);
	choice->running = branch_for(condition, value);
	if (choice->running == NO_BRANCH || stream_is_doomed(task->stream))
		return 0;
	choice->replay = condition->model->replays;
	model_start(condition->branches[choice->running], task->end_ns + TASK_NS);
	stream_go_to(task->stream, task->stream->held.next);
	return 0;
}

static void describe(const struct task *task, FILE *line)
{
	fprintf(line, ",\"branch\":%d", (int)((const struct condition_task *)task)->running);
}

rtError_t sim_rtModelCondHandleCreate(rtModel_t model_handle, uint32_t initial,
				      rtCondHandleFlag_t flag, rtCondHandle_t *handle)
{
	struct condition wanted = { .model = model_handle, .initial = initial, .resets = flag };
	struct condition *condition;

	TRY(handle_check(HANDLE_MODEL, wanted.model));
	REQUIRE(handle && (unsigned)flag <= ACL_MODEL_RI_COND_HANDLE_ASSIGN_DEFAULT);
	REQUIRE_OR(wanted.model->captured, ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	REQUIRE(wanted.model->capture.status == ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
	TRY(own_model(wanted.model));
	REQUIRE_FEATURE(HAS_CONDITIONS);
	TRY(runtime_block_new(wanted.model->context->device, sizeof(uint64_t), &wanted.address));
	condition = *handle = handle_new(HANDLE_CONDITION, sizeof(*condition));
	if (!condition) {
		runtime_block_free(wanted.address);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	*condition = wanted;
	SLIST_INSERT_HEAD(&wanted.model->conditions, condition, link);
	return 0;
}

rtError_t sim_rtModelCondHandleGetCondPtr(rtCondHandle_t handle, uint64_t **word)
{
	TRY(handle_check(HANDLE_CONDITION, handle));
	REQUIRE(word);
	TRY(current_context(&(struct context *){ NULL }));
	*word = (uint64_t *)((struct condition *)handle)->address;
	return 0;
}

static void destroy_branches(struct condition *condition)
{
	while (condition->count)
		model_destroy(condition->branches[--condition->count]);
	free(condition->branches);
	condition->branches = NULL;
}

static int add_task(struct condition *condition, uint32_t count, struct stream *stream)
{
	static const struct task_type type = { "condition", branch_has_ended, run,
					       .describe = describe };
	struct condition_task *task;

	condition->branches = calloc(count, sizeof(struct model *));
	REQUIRE_MEMORY(condition->branches);
	for (; condition->count < count; condition->count++) {
		struct model **branch = &condition->branches[condition->count];

		TRY(model_create(stream->context, branch));
		(*branch)->captured = true;
		(*branch)->parent = condition->model;
	}
	task = task_new(&type, sizeof(*task));
	REQUIRE_MEMORY(task);
	task->condition = condition;
	task->running = NO_BRANCH;
	return stream_submit(stream, &task->task);
}

rtError_t sim_rtStreamAddCondTask(rtCondTaskParams wanted, rtStream_t handle, uint32_t flags)
{
	static const uint32_t most_branches[] = {
		[ACL_MODEL_RI_COND_TYPE_IF] = 2,
		[ACL_MODEL_RI_COND_TYPE_WHILE] = 1,
		[ACL_MODEL_RI_COND_TYPE_SWITCH] = UINT32_MAX,
	};
	struct condition *condition = wanted.handle;
	struct stream *stream;
	int result;

	TRY(handle_check(HANDLE_CONDITION, condition));
	REQUIRE(handle && (unsigned)wanted.type < ARRAY_SIZE(most_branches) && !flags &&
		wanted.modelRIArray && !condition->count);
	TRY(own_stream(handle, &stream));
	REQUIRE_OR(stream->capture, ACL_ERROR_RT_STREAM_NOT_CAPTURED);
	REQUIRE(capture_of(stream) == condition->model);
	REQUIRE_OR(stream->capture->held.role != CAPTURE_ADDED, ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	REQUIRE(wanted.size && wanted.size <= most_branches[wanted.type]);
	condition->type = wanted.type;
	result = add_task(condition, wanted.size, stream);
	if (result)
		destroy_branches(condition);
	for (uint32_t at = 0; at < condition->count; at++)
		wanted.modelRIArray[at] = condition->branches[at];
	return result;
}

bool branches_are_complete(const struct model *model)
{
	const struct condition *each;

	SLIST_FOREACH(each, &model->conditions, link)
		for (uint32_t at = 0; at < each->count; at++)
			if (!each->branches[at]->complete)
				return false;
	return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the program has nested its branches. */
void reset_conditions(const struct model *model)
{
	const struct condition *each;

	SLIST_FOREACH(each, &model->conditions, link) {
		if (each->resets && each->count)
			memory_write(each->address, &each->initial, sizeof(each->initial));
		for (uint32_t at = 0; at < each->count; at++)
			reset_conditions(each->branches[at]);
	}
}

void destroy_conditions(struct model *model)
{
	for (struct condition *each; (each = SLIST_FIRST(&model->conditions));) {
		SLIST_REMOVE_HEAD(&model->conditions, link);
		destroy_branches(each);
		runtime_block_free(each->address);
		handle_free(HANDLE_CONDITION, each);
	}
}
