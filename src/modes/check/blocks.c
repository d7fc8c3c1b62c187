#include "modes/check/blocks.h"

#include <search.h>
#include <stdlib.h>

#include "core/stacks.h"

enum {
	MOST_RELEASED = 4096
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree; /* in which blocks that overlap are equal */

#define EMPTY(state) [state].blocks = TAILQ_HEAD_INITIALIZER(lists[state].blocks)
static struct block_list lists[] = { EMPTY(BLOCK_LIVE), EMPTY(BLOCK_QUARANTINED),
				     EMPTY(BLOCK_RELEASED), EMPTY(BLOCK_ORPHANED) };

void blocks_lock(void)
{
	pthread_mutex_lock(&lock);
}

void blocks_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

struct block_list *blocks_in(enum block_state state)
{
	return &lists[state];
}

static int compare(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return a->limit <= b->base ? -1 : a->base >= b->limit;
}

static struct block *find(uintptr_t base, uintptr_t limit)
{
	static struct block key;
	struct block **node;

	key.base = base;
	key.limit = limit;
	node = base < limit ? tfind(&key, &tree, compare) : NULL;
	return node ? *node : NULL;
}

static void join_list(struct block *block, bool first)
{
	struct block_list *list = &lists[block->state];

	if (first)
		TAILQ_INSERT_HEAD(&list->blocks, block, in_state);
	else
		TAILQ_INSERT_TAIL(&list->blocks, block, in_state);
	list->count++;
	list->bytes += block->limit - block->base;
}

static void leave_list(struct block *block)
{
	struct block_list *list = &lists[block->state];

	TAILQ_REMOVE(&list->blocks, block, in_state);
	list->count--;
	list->bytes -= block->limit - block->base;
}

static void forget(struct block *block)
{
	leave_list(block);
	tdelete(block, &tree, compare);
	block->listed = block->armed = false;
	if (!block->holds)
		free(block);
}

void block_requeue(struct block *block, bool first)
{
	if (!block->listed)
		return;
	leave_list(block);
	join_list(block, first);
}

/* It takes the place of its stream's last, or else of the oldest. */
void block_note_use(struct block *block, const struct use *use)
{
	struct use *place = block->uses;

	for (struct use *other = place;
	     other < block->uses + REMEMBERED_STREAMS && place->mark.lane != use->mark.lane;
	     other++)
		if (other->mark.lane == use->mark.lane || other->mark.tick < place->mark.tick)
			place = other;
	*place = *use;
}

const struct use *block_in_flight(const struct block *block)
{
	for (const struct use *use = block->uses; use < block->uses + REMEMBERED_STREAMS; use++)
		if (use->mark.tick && !order_host_has_seen(use->mark))
			return use;
	return NULL;
}

void block_move(struct block *block, enum block_state state)
{
	if (!block->listed)
		return;
	leave_list(block);
	block->state = state;
	block->armed &= state == BLOCK_LIVE;
	join_list(block, false);
}

struct block *block_hold(uintptr_t address)
{
	struct block *block;

	blocks_lock();
	block = find(address, address + 1);
	if (block)
		block->holds++;
	blocks_unlock();
	return block;
}

void block_let_go(struct block *block)
{
	if (!block)
		return;
	blocks_lock();
	if (!--block->holds && !block->listed)
		free(block);
	blocks_unlock();
}

uintptr_t block_reach(const struct block *block, uintptr_t wanted)
{
	uintptr_t end = block->end;

	blocks_lock();
	while (block->place == PLACE_MAPPING && end < wanted && (block = find(end, end + 1)) &&
	       block->place == PLACE_MAPPING && block->state == BLOCK_LIVE)
		end = block->end;
	blocks_unlock();
	return end;
}

struct block *block_new(struct call *call, const struct memory_operation *memory)
{
	static _Atomic uint64_t made;
	struct context *context = context_learn(call->thread);
	struct block *block = context ? malloc(sizeof(*block)) : NULL;
	uintptr_t start = (uintptr_t)memory->address, end = start + memory->bytes;

	if (block)
		*block = (struct block){
			.base = start,
			.start = start,
			.end = end,
			.padded_end = end,
			.limit = end,
			.serial = ++made,
			.context = context,
			.device = memory->on_host || memory->place == PLACE_HOST ? HOST_MEMORY
										 : context->device,
			.place = memory->place,
			.maker = call->api,
			.made_stack = stack_capture(),
		};
	return block;
}

void block_list(struct block *block)
{
	blocks_lock();
	if (lists[BLOCK_RELEASED].count > MOST_RELEASED)
		forget(TAILQ_FIRST(&lists[BLOCK_RELEASED].blocks));
	for (struct block *stale; (stale = find(block->base, block->limit));)
		forget(stale);
	block->made_at = clock_ticks();
	block->listed = tsearch(block, &tree, compare);
	if (block->listed)
		join_list(block, false);
	else
		free(block);
	blocks_unlock();
}

struct finding finding_about(enum trace_finding_kind kind, const struct block *block,
			     const struct deed *deed)
{
	struct finding finding = { .kind = kind };

	if (block) {
		finding.buffer = block->start;
		finding.buffer_bytes = block->end - block->start;
		finding.stacks[STACK_MADE] = block->made_stack;
		finding.stacks[STACK_FREED] = block->state == BLOCK_LIVE ? 0 : block->freed_stack;
	}
	if (deed) {
		finding.kernel = deed->kernel;
		finding.launch = deed->ordinal;
		finding.argument = deed->argument;
		finding.stream = deed->stream;
		finding.stacks[STACK_CULPRIT] = deed->stack;
	}
	return finding;
}

/* Of imported memory and the device's view of the host's, we know neither size nor lifetime. */
static void note_allocation(struct call *call, const struct memory_operation *memory)
{
	uintptr_t start = (uintptr_t)memory->address;
	bool followed = memory->bytes && !(memory->on_host && memory->place == PLACE_MAPPING);
	struct block *block;
	bool has_guards;

	blocks_lock();
	block = find(start, start + 1);
	has_guards =
		block && call->answered && block->state == BLOCK_LIVE && block_has_guards(block);
	if (block && block->state >= BLOCK_RELEASED)
		forget(block);
	blocks_unlock();
	if (followed && !has_guards && (block = block_new(call, memory)))
		block_list(block);
}

/* Another thread may have been given the address already. */
static void note_free(const struct call *call, const struct memory_operation *memory)
{
	uintptr_t start = (uintptr_t)memory->address;
	uint32_t stack = stack_capture();
	struct block *block;

	blocks_lock();
	block = find(start, start + 1);
	if (block && block->state == BLOCK_LIVE && block->made_at < call->start &&
	    (block->place == PLACE_MAPPING) == (memory->place == PLACE_MAPPING)) {
		block->freed_stack = stack;
		block_move(block, BLOCK_RELEASED);
	}
	blocks_unlock();
}

static void after_memory(struct call *call, const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;

	if (call->result || !memory->address || memory->place == PLACE_ADDRESSES ||
	    memory->place == PLACE_PHYSICAL)
		return;
	if (memory->action == TRACE_ALLOCATE)
		note_allocation(call, memory);
	else if (memory->action == TRACE_FREE && !call->answered)
		note_free(call, memory);
}

int32_t ending_device(const struct operation *operation)
{
	if (operation->kind == OP_RESET)
		return operation->reset.device;
	for (const struct context *context = contexts_first(); context; context = context->next)
		if (operation->kind == OP_DESTROY_CONTEXT && operation_ends(operation, context))
			return context->device;
	return ANY_DEVICE;
}

int device_references(int32_t device)
{
	int references = 0;

	for (const struct context *context = contexts_first(); context; context = context->next)
		references += context->device == device ? context->references : 0;
	return references;
}

static void after_ending(struct call *call, const struct operation *operation)
{
	int32_t device = ending_device(operation);

	if (device_references(device) > 0 && device_closed_at(device) < call->start)
		return;
	blocks_lock();
	for (struct block *block = TAILQ_FIRST(&lists[BLOCK_LIVE].blocks), *next; block;
	     block = next) {
		next = TAILQ_NEXT(block, in_state);
		if (block->made_at < device_closed_at(block->device))
			block_move(block, BLOCK_ORPHANED);
	}
	/* What could not be freed beforehand may be gone now, so it never is. */
	for (struct block *block = TAILQ_FIRST(&lists[BLOCK_QUARANTINED].blocks), *next; block;
	     block = next) {
		next = TAILQ_NEXT(block, in_state);
		if (block_is_on(block, device))
			block_move(block, BLOCK_RELEASED);
	}
	blocks_unlock();
}

const struct mode block_hooks = {
	.on = {
		[OP_MEMORY] = { NULL, after_memory },
		[OP_DESTROY_CONTEXT] = { NULL, after_ending },
		[OP_RESET] = { NULL, after_ending },
		[OP_FINALIZE] = { NULL, after_ending },
	},
};
