/* The half of `memory` that the host can see for itself: bad arguments, copies and frees. */
#include <inttypes.h>

#include "core/stacks.h"
#include "modes/check/pointers.h"
#include "modes/check/regions.h"
#include "modes/check/traffic.h"
#include "modes/check/transfers.h"
#include "modes/quiet.h"

static __thread uint64_t own_last_launch;

static void before_launch(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	pointers_check(launch_view());
}

static void after_launch(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	own_last_launch = launch_view()->deed.serial;
}

static void after_sync(struct call *call, const struct operation *operation)
{
	if (call->stream || !operation->on_stream)
		pointers_judge_strays(call->stream, call->result);
}

static void after_sharing(struct call *call, const struct operation *operation)
{
	(void)operation;
	if (!call->result)
		pointers_allow_peers();
}

static struct deed deed_of(const struct call *call)
{
	return (struct deed){ .stream = call->stream ? call->stream->id : 0,
			      .stack = stack_capture() };
}

static uintptr_t allowed_end(const struct block *block)
{
	return block->padding_told ? block->padded_end : block->end;
}

/* A copy that ends in another region, or with the pool, may well be meant to cover several. */
static void find_bounds(const struct block *block, const struct side *side, struct buffer *bounds)
{
	uintptr_t end = side_end(side), other_start, other_end;

	bounds->start = block->start;
	bounds->end = MAX_OF(allowed_end(block), block_reach(block, end));
	if (end < bounds->end && !region_at(end - 1, &other_start, &other_end))
		region_at(side->start, &bounds->start, &bounds->end);
}

static void check_side_in(const struct call *call, const struct side *side, struct block *block,
			  bool writes)
{
	struct buffer bounds = { .block = block };
	uintptr_t first = side->start, end = side_end(side);
	bool freed = block->state == BLOCK_QUARANTINED;
	const char *where = freed		   ? "of a buffer that has been freed"
			    : first < block->start ? "before the start of a buffer"
						   : "past the end of a buffer";
	struct finding finding;
	struct deed deed;

	find_bounds(block, side, &bounds);
	if (writes && (freed || first < block->start || end > allowed_end(block)))
		block->spoiled = true;
	else if (writes && end > block->end)
		block->padding_used = true;
	if (!freed && first < bounds.start)
		end = MIN_OF(end, bounds.start);
	else if (!freed)
		first = MAX_OF(first, bounds.end);
	if (first >= end)
		return;
	deed = deed_of(call);
	finding = finding_in(freed ? FINDING_USE_AFTER_FREE : FINDING_BAD_COPY, &bounds, &deed);
	finding.offset = (int64_t)(first - bounds.start);
	finding.bytes = end - first;
	finding.identity = writes;
	finding_report(&finding, "%s %s %" PRIu64 " byte%s %s", api_name(call->api),
		       writes ? "writes" : "reads", finding.bytes, finding.bytes == 1 ? "" : "s",
		       where);
}

/* Memory that we have given back may be anyone's by now, and the runtime will judge that. */
static void check_side(const struct call *call, const struct side *side, bool writes)
{
	struct block *block = block_hold(side->start);

	if (block && block->state <= BLOCK_QUARANTINED)
		check_side_in(call, side, block, writes);
	block_let_go(block);
}

static void note_side(const struct side *side, const struct use *use)
{
	struct block *block = block_hold(side->start);

	if (!block)
		return;
	blocks_lock();
	block->users++;
	if (use->mark.tick)
		block_note_use(block, use);
	blocks_unlock();
	block_let_go(block);
}

/* The runtime has finished a copy of pageable memory by the time that it returns. */
static void note_transfers(const struct call *call, const struct operation *operation)
{
	struct transfer transfer;
	struct use use = { 0 };

	if (call->stream && !stream_defers(call->stream) && !quiet_copy_is_pageable(operation)) {
		use = (struct use){ deed_of(call), order_mark(call->stream) };
		traffic_note(call->stream, use.mark, 0);
	}
	for (size_t at = 0; transfer_at(&operation->memory, at, &transfer); at++) {
		note_side(&transfer.to, &use);
		note_side(&transfer.from, &use);
	}
	tally(TALLY_COPIES);
}

static bool is_status_buffer(const struct block *block, const struct use *use)
{
	return block->end - block->start == STATUS_BUFFER_BYTES && block->users == 1 &&
	       use->deed.kernel && use->deed.serial == own_last_launch;
}

static void check_free_in_flight(const struct call *call, const struct memory_operation *memory)
{
	struct block *block = block_hold((uintptr_t)memory->address);
	struct use use = { 0 };
	struct finding finding;
	bool excused = false;

	blocks_lock();
	if (block && block->state == BLOCK_LIVE && block->start == (uintptr_t)memory->address &&
	    block->place == memory->place && block_in_flight(block)) {
		use = *block_in_flight(block);
		excused = is_status_buffer(block, &use);
	}
	blocks_unlock();
	if (excused) {
		tally(TALLY_STATUS_BUFFER);
	} else if (use.mark.tick) {
		finding = finding_about(FINDING_FREE_IN_FLIGHT, block, &use.deed);
		finding.stacks[STACK_FREED] = stack_capture();
		finding.details = "A free waits for no stream: synchronize first";
		finding_report(&finding,
			       "%s is called while a %s that names the buffer may be unfinished",
			       api_name(call->api), use.deed.kernel ? "launch" : "copy or fill");
	}
	block_let_go(block);
}

/* Only the runtime knows all that it has handed out, so a free is bad when it says so. */
static void report_refused_free(const struct call *call, const struct memory_operation *memory)
{
	uintptr_t address = (uintptr_t)memory->address;
	struct block *block = block_hold(address);
	bool twice = block && block->state != BLOCK_LIVE && address == block->start;
	struct deed deed = deed_of(call);
	struct finding finding =
		finding_about(twice ? FINDING_DOUBLE_FREE : FINDING_INVALID_FREE, block, &deed);
	const char *what = twice    ? "a buffer that has been freed already"
			   : !block ? "an address that is no allocation"
			   : address != block->start
				   ? "an address that is not the start of its buffer"
				   : "memory of another kind";

	finding.buffer = block ? block->start : address;
	finding.offset = (int64_t)(address - finding.buffer);
	finding.bytes = finding.offset != 0;
	if (!block || block->state != BLOCK_ORPHANED)
		finding_report(&finding, "%s is given %s", api_name(call->api), what);
	block_let_go(block);
}

static bool frees_memory(const struct memory_operation *memory)
{
	return memory->action == TRACE_FREE && memory->address &&
	       memory->place != PLACE_ADDRESSES && memory->place != PLACE_PHYSICAL;
}

static void before_memory(struct call *call, const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;
	bool waits_its_turn = memory->syncs_context || call->api == API_aclrtMemPoolFreeAsync ||
			      call->api == API_rtMemPoolFreeAsync;
	struct transfer transfer;

	if (frees_memory(memory) && !waits_its_turn)
		check_free_in_flight(call, memory);
	for (size_t at = 0; transfer_at(memory, at, &transfer); at++) {
		check_side(call, &transfer.to, true);
		check_side(call, &transfer.from, false);
	}
}

static void after_memory(struct call *call, const struct operation *operation)
{
	const struct memory_operation *memory = &operation->memory;

	if (frees_memory(memory)) {
		tally(TALLY_FREES);
		if (call->result == ACL_ERROR_RT_PARAM_INVALID ||
		    call->result == ACL_ERROR_RT_DRV_INTERNAL_ERROR)
			report_refused_free(call, memory);
	} else if (!call->result &&
		   (memory->action == TRACE_COPY || memory->action == TRACE_FILL)) {
		note_transfers(call, operation);
	}
}

const struct mode misuse_hooks = {
	.on = {
		[OP_LAUNCH] = { before_launch, after_launch },
		[OP_MEMORY] = { before_memory, after_memory },
		[OP_SYNC] = { NULL, after_sync },
		[OP_SHARE] = { NULL, after_sharing },
	},
};
