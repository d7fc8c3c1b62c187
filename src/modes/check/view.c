#include "modes/check/view.h"

#include <stdlib.h>
#include <string.h>

#include "core/selection.h"
#include "core/stacks.h"
#include "core/tensors.h"
#include "modes/check/regions.h"
#include "modes/footprint.h"

static __thread struct view view;
static _Atomic uint64_t serials;

const struct view *launch_view(void)
{
	return &view;
}

uint64_t next_serial(void)
{
	return ++serials;
}

uint64_t latest_serial(void)
{
	return serials;
}

bool buffer_at(uintptr_t pointer, struct buffer *buffer)
{
	struct block *block = block_hold(pointer);
	uint64_t bytes;

	if (!block)
		return false;
	*buffer = (struct buffer){ pointer, block->start, block->end, .type = ACL_DT_UNDEFINED,
				   .block = block };
	if (block->state != BLOCK_LIVE)
		return true;
	if (region_at(pointer, &buffer->start, &buffer->end))
		buffer->bounds = BOUNDS_OF_REGION;
	if (tensor_at(pointer, &bytes, &buffer->type) &&
	    pointer + bytes <= block_reach(block, pointer + bytes)) {
		buffer->bounds = BOUNDS_OF_TENSOR;
		buffer->start = pointer;
		buffer->end = pointer + bytes;
	}
	if (buffer->bounds == BOUNDS_OF_BLOCK)
		buffer->end = block_reach(block, UINTPTR_MAX);
	return true;
}

struct finding finding_in(enum trace_finding_kind kind, const struct buffer *buffer,
			  const struct deed *deed)
{
	struct finding finding = finding_about(kind, buffer->block, deed);

	finding.buffer = buffer->start;
	finding.buffer_bytes = buffer->end - buffer->start;
	finding.argument = buffer->argument;
	return finding;
}

/* Such a slot still holds what the runtime wrote there for an earlier launch. */
static void blank_patched_slots(const struct patch_list *patches, size_t bytes)
{
	for (size_t at = 0; at < patches->count; at++)
		if (patches->pairs[2 * at] + sizeof(uint64_t) <= bytes)
			memset((uint8_t *)view.reach.words + patches->pairs[2 * at], 0,
			       sizeof(uint64_t));
}

/* Fetching arguments from the device would block, and they may not have arrived there yet. */
static void read_words(const struct launch *launch)
{
	const struct arguments *arguments = &launch->arguments;
	struct kernel *kernel = view.deed.kernel;
	bool asks_runtime = arguments->form == ARGUMENTS_ARRAY;
	size_t size = 0, seen;

	if (asks_runtime)
		footprint_begin();
	if (kernel && arguments_are_readable(kernel, launch))
		size = arguments_read(kernel, launch, (uint8_t *)view.reach.words);
	if (asks_runtime)
		footprint_end();
	seen = MIN_OF(size, (size_t)SEEN_ARGUMENT_BYTES);
	for (size_t list = 0; list < ARRAY_SIZE(arguments->patches) && size; list++)
		blank_patched_slots(&arguments->patches[list], seen);
	view.reach.count = seen / sizeof(view.reach.words[0]);
	view.reach.complete = size == seen && (size || arguments->form == ARGUMENTS_ARRAY);
}

static void find_buffers(void)
{
	view.count = 0;
	view.buffers = malloc((view.reach.count + 1) * sizeof(*view.buffers));
	view.reach.complete &= view.buffers != NULL;
	for (uint32_t at = 0; view.buffers && at < view.reach.count; at++)
		if (buffer_at(view.reach.words[at], &view.buffers[view.count]))
			view.buffers[view.count++].argument = at + 1;
}

static void drop_buffers(void)
{
	while (view.count)
		block_let_go(view.buffers[--view.count].block);
	free(view.buffers);
}

void view_fetch_arguments(const struct launch *launch)
{
	if (launch->arguments.form != ARGUMENTS_UNSEEN || !view.deed.kernel)
		return;
	drop_buffers();
	reach_read(&view.reach, view.deed.kernel, launch);
	find_buffers();
}

static void before_launch(struct call *call, const struct operation *operation)
{
	struct kernel *kernel = surround_subject(operation);

	if (context_learn(call->thread) && operation->on_stream)
		call->stream = stream_find(call->thread, operation->stream);
	view.stream = call->stream;
	view.refusal = why_not(call, operation, kernel);
	if (view.refusal == NO_REFUSAL && !selection_take_turn(kernel))
		view.refusal = OUTCOME_NOT_SELECTED;
	view.deed = (struct deed){
		.kernel = kernel,
		.ordinal = kernel ? ++kernel->ordinal : 0,
		.serial = next_serial(),
		.stream = call->stream ? call->stream->id : 0,
		.stack = stack_capture(),
	};
	view.reach.count = 0;
	view.reach.complete = false;
	if (operation->kind == OP_LAUNCH)
		read_words(&operation->launch);
	find_buffers();
}

static void after_launch(struct call *call, const struct operation *operation)
{
	enum trace_outcome refusal =
		call->result && view.refusal == NO_REFUSAL ? OUTCOME_LAUNCH_FAILED : view.refusal;

	if (refusal != NO_REFUSAL && operation->kind == OP_LAUNCH)
		__atomic_fetch_add(&trace_tallies()->passed_over[refusal], 1, __ATOMIC_RELAXED);
	if (call->result && view.refusal == NO_REFUSAL)
		selection_return_turn(view.deed.kernel);
	/* It can raise a flag there, which the host polls. The checks have marked it by now. */
	if (view.stream && reach_has_host_memory(&view.reach))
		order_publish(view.stream);
	drop_buffers();
}

const struct mode view_hooks = {
	.on = {
		[OP_LAUNCH] = { before_launch, after_launch },
		[OP_RUN_GRAPH] = { before_launch, after_launch },
	},
};
