#include "core/collectives.h"

#include <stdlib.h>
#include <string.h>

#include "base/peek.h"
#include "cann/real.h"
#include "core/draft.h"
#include "core/record.h"

/* Never freed: a thread may still be in a call on it. */
struct communicator {
	struct trace_communicator described;
	uint64_t origin; /* what its key was made from */
	_Atomic uint64_t entered;
	struct communicator *next;
};

static struct map by_handle;
static struct communicator *newest;
static atomic_bool used;
static int32_t launcher_rank = -1, launcher_ranks = -1;

/* What collective_announce() leaves for collective_observe(). */
static __thread struct communicator *current;
static __thread uint64_t current_sequence;

void collectives_prepare(int32_t rank, int32_t ranks)
{
	launcher_rank = rank;
	launcher_ranks = ranks;
}

bool collectives_are_used(void)
{
	return used;
}

static void leave_untimed(struct call *call, const struct operation *operation)
{
	(void)operation;
	trace_slot_complete(&call->slot, &(struct trace_sample){ .outcome = OUTCOME_COLLECTIVE });
}

const struct mode *collective_stand_in(const struct mode *mode)
{
	static const struct mode untimed = { .takes_samples = true,
					     .on[OP_LAUNCH].after = leave_untimed };

	if (!mode)
		return NULL;
	return mode->takes_samples ? &untimed : mode->in_collectives;
}

static struct communicator *find(HcclComm handle)
{
	return (struct communicator *)map_get(&by_handle, (uintptr_t)handle, 0);
}

static void bind_handle(HcclComm handle, const struct communicator *communicator)
{
	registries_lock();
	map_put(&by_handle, (uintptr_t)handle, 0, (uintptr_t)communicator);
	registries_unlock();
}

/*
 * The rank in the largest communicator is the process's, unless the launcher knows of more ranks
 * than that has, or the process is several of them.
 */
static int32_t process_rank(const struct trace_communicator *latest)
{
	const struct trace_communicator *largest = latest;

	for (const struct communicator *at = newest; at; at = at->next)
		if (at->described.size >= largest->size)
			largest = &at->described;
	for (const struct communicator *at = newest; at; at = at->next)
		if (at->described.key == largest->key && at->described.rank != largest->rank)
			return launcher_rank;
	if (launcher_rank >= 0 &&
	    MAX_OF(launcher_rank + INT64_C(1), launcher_ranks) > largest->size)
		return launcher_rank;
	return (int32_t)largest->rank;
}

/* `origin` must be the same on all its ranks. One that is made again gets another key. */
static struct communicator *define(uint64_t origin, uint32_t rank, uint32_t size)
{
	struct communicator *made = rank < size && size <= INT32_MAX ? malloc(sizeof(*made)) : NULL;
	size_t earlier = 0;

	if (!made)
		return NULL;
	registries_lock();
	for (const struct communicator *at = newest; at; at = at->next)
		earlier += at->origin == origin && at->described.rank == rank;
	*made = (struct communicator){
		.described = { .id = newest ? newest->described.id + 1 : 1,
			       .key = hash_term(origin, earlier),
			       .rank = rank,
			       .size = size },
		.origin = origin,
		.next = newest,
	};
	newest = made;
	trace_define(TRACE_COMMUNICATOR, &made->described, sizeof(made->described), NULL, 0);
	trace_set_rank(process_rank(&made->described));
	registries_unlock();
	return made;
}

/* Only for a handle that HCCL has just accepted. */
static struct communicator *learn(HcclComm handle)
{
	char name[COMM_NAME_MAX_LENGTH + 1] = "";
	struct communicator *communicator;
	uint32_t rank, size;

	if (!REAL(HcclGetRankId) || REAL(HcclGetRankId)(handle, &rank) || !REAL(HcclGetRankSize) ||
	    REAL(HcclGetRankSize)(handle, &size))
		return NULL;
	if (REAL(HcclGetCommName))
		REAL(HcclGetCommName)(handle, name);
	communicator = define(hash_bytes(name, strlen(name)) + size, rank, size);
	bind_handle(handle, communicator);
	return communicator;
}

/* Before the call, since it waits for all the ranks, and one of them may never come. */
static struct communicator *foresee(const struct joining *joining)
{
	size_t member_bytes = joining->size * sizeof(*joining->members);
	const struct communicator *parent;
	HcclComm handle;

	if (joining->root && peek_bytes(NULL, joining->root, sizeof(*joining->root)))
		return define(hash_bytes(joining->root, sizeof(*joining->root)), joining->rank,
			      joining->size);
	if (joining->parent && peek_bytes(&handle, joining->parent, sizeof(handle)) &&
	    (parent = find(handle)) && peek_bytes(NULL, joining->members, member_bytes))
		return define(hash_term(parent->described.key, joining->number) +
				      hash_bytes(joining->members, member_bytes),
			      joining->rank, joining->size);
	return NULL;
}

static uint64_t element_bytes(HcclDataType type)
{
	static const uint8_t sizes[] = {
		[HCCL_DATA_TYPE_INT8] = 1,    [HCCL_DATA_TYPE_UINT8] = 1,
		[HCCL_DATA_TYPE_HIF8] = 1,    [HCCL_DATA_TYPE_FP8E4M3] = 1,
		[HCCL_DATA_TYPE_FP8E5M2] = 1, [HCCL_DATA_TYPE_FP8E8M0] = 1,
		[HCCL_DATA_TYPE_INT16] = 2,   [HCCL_DATA_TYPE_UINT16] = 2,
		[HCCL_DATA_TYPE_FP16] = 2,    [HCCL_DATA_TYPE_BFP16] = 2,
		[HCCL_DATA_TYPE_INT32] = 4,   [HCCL_DATA_TYPE_UINT32] = 4,
		[HCCL_DATA_TYPE_FP32] = 4,    [HCCL_DATA_TYPE_INT64] = 8,
		[HCCL_DATA_TYPE_UINT64] = 8,  [HCCL_DATA_TYPE_FP64] = 8,
		[HCCL_DATA_TYPE_INT128] = 16,
	};

	return (size_t)type < ARRAY_SIZE(sizes) ? sizes[type] : 0;
}

static uint64_t bytes_of(const struct collective *collective, const struct trace_communicator *on)
{
	size_t row = collective->extent == EXTENT_BY_PAIR ? (size_t)on->rank * on->size : 0;
	uint64_t element = element_bytes(collective->type), sum = 0;

	switch (collective->extent) {
	case EXTENT_COUNT:
		return collective->count * element;
	case EXTENT_PER_RANK:
		return collective->count * element * on->size;
	case EXTENT_BY_RANK:
	case EXTENT_BY_PAIR:
		for (size_t rank = 0; collective->counts && rank < on->size; rank++)
			sum += collective->counts[row + rank] * element;
		break;
	case EXTENT_ITEMS:
		for (size_t at = 0; at < collective->count; at++)
			sum += collective->items[at].count *
			       element_bytes(collective->items[at].dataType);
		break;
	}
	return sum;
}

static bool is_numbered(const struct operation *operation)
{
	return operation->kind == OP_COLLECTIVE && operation->collective.action == TRACE_COLLECT;
}

static struct trace_membership membership(const struct operation *operation)
{
	bool joins = operation->kind == OP_JOIN;

	return (struct trace_membership){
		.communicator = current ? current->described.id : 0,
		.action = joins ? TRACE_JOIN : operation->collective.action,
		.peer = joins ? NO_PEER : operation->collective.peer,
		.sequence = current_sequence,
	};
}

void collective_announce(const struct call *call, const struct operation *operation)
{
	struct trace_membership entered;

	used = true;
	if (call->thread->collective_depth)
		return;
	current = operation->kind == OP_JOIN ? foresee(&operation->joining)
					     : find(operation->collective.communicator);
	current_sequence = current && is_numbered(operation) ? ++current->entered : 0;
	entered = membership(operation);
	record_entry(call, TRACE_HCCL_ENTRY, &entered, sizeof(entered));
}

static void note_joined(const struct joining *joining)
{
	if (current)
		bind_handle(*joining->made, current);
	else
		for (uint32_t at = joining->count; at--;)
			current = learn(joining->made[at]);
}

static uint64_t note_done(const struct operation *operation)
{
	const struct collective *collective = &operation->collective;

	if (collective->action == TRACE_LEAVE) {
		/* Another thread may have been given the handle already. */
		if (find(collective->communicator) == current)
			bind_handle(collective->communicator, NULL);
		return 0;
	}
	if (!current && (current = learn(collective->communicator)) && is_numbered(operation))
		current_sequence = ++current->entered;
	return current ? bytes_of(collective, &current->described) : 0;
}

void collective_observe(struct call *call, const struct operation *operation)
{
	struct trace_collective record = { .stream = stream_id(call) };

	/* HCCL builds some of its calls from others. */
	if (call->thread->collective_depth) {
		record_plain(call);
		return;
	}
	if (call->result && current_sequence) {
		current->entered--;
		current_sequence = 0;
	} else if (!call->result && operation->kind == OP_JOIN) {
		note_joined(&operation->joining);
	} else if (!call->result) {
		record.bytes = note_done(operation);
	}
	record.in = membership(operation);
	record_collective(call, &record);
}
