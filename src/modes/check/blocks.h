/* The program's allocations as the checks know them, living and lately freed. */
#ifndef NPUINJECT_MODES_CHECK_BLOCKS_H
#define NPUINJECT_MODES_CHECK_BLOCKS_H

#include <sys/queue.h>

#include "core/memory.h"
#include "modes/check/check.h"
#include "modes/check/order.h"

/* A launch, or a copy when there is no kernel, as a finding would name it. */
struct deed {
	struct kernel *kernel;
	uint64_t ordinal; /* among its kernel's launches */
	uint64_t serial;  /* among all of the process's work */
	uint32_t argument;
	uint32_t stream;
	uint32_t stack;
};

struct use {
	struct deed deed;
	struct order_mark mark;
};

enum block_state {
	BLOCK_LIVE,
	BLOCK_QUARANTINED, /* the program has freed it, and we have not */
	BLOCK_RELEASED,	   /* only remembered: its addresses may be in use again */
	BLOCK_ORPHANED,	   /* its device was closed under it */
};

enum {
	ANY_DEVICE = -2,
	REMEMBERED_STREAMS = 4,
	STATUS_BUFFER_BYTES =
		8, /* which Ascend C's stubs allocate for each launch, and free at once */
};

/*
 *	base       start                end     padded_end        limit
 *	| guard    | the program's bytes | the runtime's padding | guard |
 *
 * The padding holds guard bytes too, until the program writes there. Without guards, base is start
 *and limit is end.
 */
struct block {
	uintptr_t base;
	uintptr_t start;
	uintptr_t end;
	uintptr_t padded_end;
	uintptr_t limit;
	uint64_t serial;
	uint64_t made_at;
	struct context *context;
	int32_t device; /* or HOST_MEMORY */
	enum trace_place place;
	enum api maker;
	uint32_t made_stack;

	/* The rest changes, under blocks_lock(). */
	_Atomic enum block_state state;
	uint32_t freed_stack;
	unsigned holds; /* while there are any, neither it nor memory that we keep for it goes */
	bool listed;
	bool armed;		  /* its guards, or once it is freed its bytes, hold our pattern */
	atomic_bool spoiled;	  /* by a bad copy, which has been reported as that */
	atomic_bool padding_told; /* a range query has shown the program its padding */
	atomic_bool padding_used; /* it has been written, so it shows nothing any more */
	unsigned users;		  /* launches and copies that have named it */
	uint64_t named_by;	  /* the serial of the last launch that did */
	uint64_t clean_through;	  /* no work up to this serial has damage here to answer for */
	struct deed unprobed;	  /* the last launch that named it with no reading behind it */
	struct deed first_unprobed;	     /* and the first, since it was clean */
	struct deed captured;		     /* the first launch that named it in a graph */
	bool shared_in_graphs;		     /* other kernels there name it too */
	struct use uses[REMEMBERED_STREAMS]; /* the last on each stream */
	TAILQ_ENTRY(block) in_state;
};

struct block_list {
	TAILQ_HEAD(, block) blocks;
	size_t count;
	uint64_t bytes; /* with guards */
};

/* Then the runtime knows it by its base. */
static inline bool block_has_guards(const struct block *block)
{
	return block->limit != block->end && block->state != BLOCK_RELEASED;
}

static inline bool block_is_on(const struct block *block, int32_t device)
{
	return device == ANY_DEVICE || block->device == device;
}

/* The one that a reset, a destroy or a finalize may close. Others' threads go on meanwhile. */
int32_t ending_device(const struct operation *operation);

/* Set-device calls less resets. */
int device_references(int32_t device);

/* Never held across a runtime call or a finding. */
void blocks_lock(void);
void blocks_unlock(void);

/* The block whose guards or bytes hold the address, or NULL. Let it go when done. */
struct block *block_hold(uintptr_t address);
void block_let_go(struct block *block);

/* Where the buffer that begins in it must end: mappings run on into those that follow them. */
uintptr_t block_reach(const struct block *block, uintptr_t wanted);

/* A block for what the call has allocated, as yet unlisted and unguarded. NULL without memory. */
struct block *block_new(struct call *call, const struct memory_operation *memory);
void block_list(struct block *block);

/* These want the lock. A block joins a list at its end. */
struct block_list *blocks_in(enum block_state state);
void block_note_use(struct block *block, const struct use *use);
const struct use *block_in_flight(const struct block *block); /* or NULL */
void block_requeue(struct block *block, bool first);
void block_move(struct block *block, enum block_state state);

/* A finding about the block, and about a deed unless that is NULL. */
struct finding finding_about(enum trace_finding_kind kind, const struct block *block,
			     const struct deed *deed);

#endif
