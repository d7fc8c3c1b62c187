#include "modes/check/guards.h"

#include <stdlib.h>
#include <string.h>

#include "cann/calls.h"
#include "core/stacks.h"
#include "modes/check/probes.h"
#include "modes/check/view.h"
#include "modes/footprint.h"

enum {
	SMALL_PAGE = 4096,
	ADDED_BYTES = SMALL_PAGE + GUARD_BYTES,
	MOST_QUARANTINED = 1024,

	READ_ONLY = 0x100000,	 /* in every kind of policy */
	POLICY_GIGANTIC = 0x6,	 /* both bits: pages of 1 GiB */
	TYPE_GIGANTIC = 0x30000, /* rtMalloc says it with either of these */
	TYPE_SPECIAL = 0xe8,	 /* memory of the scheduler, the host or a core */
	TYPE_ALIGNMENT_SHIFT = 27,
};

static __thread bool is_guardable; /* from an allocation's `before` to its `after` */

/* All of these take where to put the pointer, the size, and a policy or a type, in that order. */
static bool can_guard(enum api api, const void *const *saved)
{
	bool typed = api == API_rtMalloc;
	uint32_t policy;

	if (!typed && api != API_aclrtMalloc && api != API_aclrtMallocAlign32 &&
	    api != API_aclrtMallocWithCfg && api != API_rtMemAlloc && api != API_rtsMalloc)
		return false;
	policy = *(const uint32_t *)saved[2];
	if (typed)
		return !(policy & (READ_ONLY | TYPE_GIGANTIC | TYPE_SPECIAL)) &&
		       !(policy >> TYPE_ALIGNMENT_SHIFT);
	return !(policy & READ_ONLY) && (policy & POLICY_GIGANTIC) != POLICY_GIGANTIC;
}

static bool adds_padding(enum api api)
{
	return api == API_aclrtMalloc && !strstr(soc_name(), "Ascend950") &&
	       !strstr(soc_name(), "Ascend350");
}

static struct block *take_from_quarantine(int32_t device, uint64_t most_bytes, struct watch *watch,
					  size_t *count)
{
	const struct block_list *kept = blocks_in(BLOCK_QUARANTINED);
	struct block *block = NULL;

	blocks_lock();
	if (kept->bytes > most_bytes || kept->count > MOST_QUARANTINED)
		block = TAILQ_FIRST(&kept->blocks);
	while (block && (block->holds || !block_is_on(block, device)))
		block = TAILQ_NEXT(block, in_state);
	if (block) {
		*count = watches_of(block, 0, SIZE_MAX, watch);
		block->holds++;
		block_move(block, BLOCK_RELEASED);
	}
	blocks_unlock();
	return block;
}

bool quarantine_trim(int32_t device, uint64_t most_bytes)
{
	struct watch watch;
	struct block *block;
	bool any = false;
	size_t count;

	for (; (block = take_from_quarantine(device, most_bytes, &watch, &count)); any = true) {
		watches_read(&watch, count);
		footprint_begin();
		cann_free((void *)block->base);
		footprint_end();
		block_let_go(block);
	}
	return any;
}

/* An export needs its pointer aligned to the page, so only on small pages can the start move. */
static void lay_out(struct block *block, uintptr_t base, uint64_t bytes)
{
	aclrtPtrAttributes where;
	bool known = !cann_describe_pointer((void *)base, &where);

	if (known && where.location.type == ACL_MEM_LOCATION_TYPE_DEVICE)
		block->device = (int32_t)where.location.id;
	block->base = base;
	block->start = base + (known && where.pageSize == SMALL_PAGE ? SMALL_PAGE : 0);
	block->end = block->start + bytes;
	block->padded_end = padded(block->end, adds_padding(block->maker));
	block->limit = (block->end + GUARD_BYTES) / GUARD_LINE * GUARD_LINE;
}

/* The failure of a first try is none of the program's business. */
static bool try_allocation(const struct memory_operation *memory)
{
	int error;

	do {
		footprint_begin();
		error = memory->issue(memory->saved);
		footprint_end();
	} while (error == ACL_ERROR_RT_MEMORY_ALLOCATION && quarantine_trim(ANY_DEVICE, 0));
	return !error;
}

/* `saved` holds copies, so the program's own call can still follow as it was. */
static bool allocate_with_room(const struct memory_operation *memory, struct block *block)
{
	void *base = NULL;

	*(void ***)memory->saved[0] = &base;
	*(uint64_t *)memory->saved[1] = memory->bytes + ADDED_BYTES;
	if (!try_allocation(memory))
		return false;
	footprint_begin();
	lay_out(block, (uintptr_t)base, memory->bytes);
	footprint_end();
	return true;
}

static bool arm(struct block *block)
{
	struct watch watches[WATCHES_PER_BLOCK];
	size_t count;

	blocks_lock();
	block->armed = true;
	count = watches_of(block, 0, SIZE_MAX, watches);
	blocks_unlock();
	watches[0].span.kept = 0;
	/* Work that is still running has had no way to learn this address. */
	block->clean_through = latest_serial();
	return watches_paint(watches, count);
}

static bool allocate_guarded(struct call *call, const struct memory_operation *memory)
{
	void **out = *(void **const *)memory->saved[0];
	struct block *block = out && memory->bytes && memory->bytes < SIZE_MAX / 2
				      ? block_new(call, memory)
				      : NULL;

	if (!block || !allocate_with_room(memory, block)) {
		free(block);
		return false;
	}
	if (!arm(block)) {
		footprint_begin();
		cann_free((void *)block->base);
		footprint_end();
		free(block);
		return false;
	}
	*out = (void *)block->start;
	block_list(block);
	return true;
}

static void answer(struct call *call, int result)
{
	call->answered = true;
	call->result = result;
}

/* When memory is short the quarantine gives way first, and then the guards. */
static void before_allocation(struct call *call, const struct memory_operation *memory)
{
	is_guardable = can_guard(call->api, memory->saved);
	if (memory->place == PLACE_HOST || memory->place == PLACE_ADDRESSES ||
	    memory->place == PLACE_MAPPING)
		return;
	probes_collect();
	if (is_guardable ? allocate_guarded(call, memory)
			 : checking(CHECK_MEMORY) && try_allocation(memory))
		answer(call, 0);
}

/* With the blocks locked, and one hold of the caller's. A queued reading also writes the guards. */
static bool is_in_use(const struct block *block)
{
	return checking(CHECK_MEMORY) && block->state == BLOCK_LIVE && block->holds > 1;
}

/* Straight to the runtime, under the address that it knows. False if its guards may yet be read. */
static bool free_now(struct call *call, const struct memory_operation *memory, struct block *block)
{
	enum block_state before;
	bool in_use;

	blocks_lock();
	before = block->state;
	in_use = is_in_use(block);
	if (!in_use)
		block_move(block, BLOCK_RELEASED);
	blocks_unlock();
	if (in_use)
		return false;
	*(void **)memory->saved[0] = (void *)block->base;
	answer(call, memory->issue(memory->saved));
	blocks_lock();
	if (call->result)
		block_move(block, before);
	blocks_unlock();
	return true;
}

/* A reading that is still pending holds the block, and will say what its launch did. */
static void read_guards(struct block *block)
{
	struct watch watches[WATCHES_PER_BLOCK];
	size_t count;

	probes_collect();
	blocks_lock();
	count = block->holds == 1 ? watches_of(block, 0, 0, watches) : 0;
	blocks_unlock();
	if (checking(CHECK_MEMORY))
		watches_read(watches, count);
}

/* Poison would change what unfinished work reads, and be blamed on what that work writes. */
static bool may_poison(const struct block *block, bool after_sync)
{
	bool status_in_graph =
		block->captured.kernel && block->end - block->start == STATUS_BUFFER_BYTES;

	return (after_sync || !block_in_flight(block)) && block->holds == 1 && !status_in_graph &&
	       block->limit - block->base <= session.options.quarantine;
}

/* False when another thread has freed it first. */
static bool quarantine(struct block *block, bool after_sync)
{
	struct watch watch;
	bool live;
	size_t count = 0;

	blocks_lock();
	live = block->state == BLOCK_LIVE && block->listed;
	if (live) {
		block_move(block, BLOCK_QUARANTINED);
		block->armed = may_poison(block, after_sync);
		count = watches_of(block, 0, SIZE_MAX, &watch);
		block->armed = false;
	}
	blocks_unlock();
	if (count && watches_paint(&watch, count)) {
		blocks_lock();
		block->armed = true;
		block->spoiled = false;
		block->clean_through = latest_serial();
		blocks_unlock();
	}
	return live;
}

static void refuse(struct call *call)
{
	answer(call, ACL_ERROR_RT_PARAM_INVALID);
	footprint_owe_error(call->result);
}

static void free_guarded(struct call *call, const struct memory_operation *memory,
			 struct block *block)
{
	/* The runtime frees for a thread with no context, but copies nothing for it. */
	bool reachable = block->state != BLOCK_ORPHANED && context_learn(call->thread);
	bool keeps = reachable && checking(CHECK_MEMORY) &&
		     block->limit - block->base <= session.options.quarantine;

	block->freed_stack = stack_capture();
	answer(call, memory->syncs_context ? cann_synchronize_device() : 0);
	if (call->result)
		return;
	if (reachable)
		read_guards(block);
	if (reachable && !keeps && checking(CHECK_MEMORY))
		tally(TALLY_UNQUARANTINED);
	if ((keeps || !free_now(call, memory, block)) && !quarantine(block, memory->syncs_context))
		refuse(call);
}

static void before_free(struct call *call, const struct memory_operation *memory)
{
	uintptr_t address = (uintptr_t)memory->address;
	struct block *block = memory->place == PLACE_DEVICE ? block_hold(address) : NULL;

	if (block && block_has_guards(block)) {
		if (address != block->start || block->state == BLOCK_QUARANTINED)
			refuse(call);
		else
			free_guarded(call, memory, block);
	}
	block_let_go(block);
	if (call->answered && !call->result)
		quarantine_trim(ANY_DEVICE, session.options.quarantine);
}

static void before_memory(struct call *call, const struct operation *operation)
{
	if (operation->memory.action == TRACE_ALLOCATE)
		before_allocation(call, &operation->memory);
	else if (operation->memory.action == TRACE_FREE)
		before_free(call, &operation->memory);
}

static void after_memory(struct call *call, const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;
	struct block *block = memory->action == TRACE_ALLOCATE && !call->result
				      ? block_hold((uintptr_t)memory->address)
				      : NULL;

	if (block && block_has_guards(block)) {
		tally(TALLY_GUARDED);
		if (block->base == block->start)
			tally(TALLY_NO_FRONT_GUARD);
	} else if (block && block->place != PLACE_HOST) {
		tally(is_guardable ? TALLY_NO_ROOM : TALLY_UNGUARDABLE);
	}
	block_let_go(block);
}

static void after_range_query(struct call *call, const struct operation *operation)
{
	const struct range_query *query = &operation->range;
	struct block *block = call->result ? NULL : block_hold((uintptr_t)query->address);

	if (block && block_has_guards(block)) {
		block->padding_told = true;
		if (query->base)
			*query->base = (void *)block->start;
		if (query->bytes)
			*query->bytes = block->padded_end - block->start;
	}
	block_let_go(block);
}

/* Our own frees come here too where ACL reaches rt through us, but their blocks are released. */
static bool freeing_within(const struct memory_operation *memory)
{
	struct block *block =
		memory->place == PLACE_DEVICE ? block_hold((uintptr_t)memory->address) : NULL;
	bool kept = false;

	blocks_lock();
	if (block && block_has_guards(block) && block->state != BLOCK_QUARANTINED &&
	    block->start == (uintptr_t)memory->address) {
		kept = is_in_use(block) && !memory->syncs_context;
		*(void **)memory->saved[0] = (void *)block->base;
		block_move(block, kept ? BLOCK_QUARANTINED : BLOCK_RELEASED);
	}
	blocks_unlock();
	block_let_go(block);
	return kept;
}

const struct mode guard_hooks = {
	.freeing_within = freeing_within,
	.on = {
		[OP_MEMORY] = { before_memory, after_memory },
		[OP_ADDRESS_RANGE] = { NULL, after_range_query },
	},
};
