/*
 * The inside of a device process. It is a copy of a threaded program, taken without that program's
 * fork handlers, so it never allocates, locks or prints.
 */
#ifndef NPUINJECT_SIM_DEVICE_CORE_H
#define NPUINJECT_SIM_DEVICE_CORE_H

#include <stdnoreturn.h>

#include "sim/device/mailbox.h"

#define CACHE_LINES 256

struct line {
	uint8_t *address;
	uint64_t epoch;
	bool dirty;
	uint8_t bytes[NPU_CACHE_LINE];
};

/* A block that has started and not ended, with what its core holds for it. */
struct block_run {
	_Alignas(NPU_DMA_ALIGN) uint8_t local[NPU_LOCAL_BYTES];
	/* A line counts only in the current epoch, so that a new epoch empties the whole array. */
	struct line cache[CACHE_LINES];
	uint64_t epoch;
	uint64_t wave;		    /* unique in the process */
	uint64_t *work_ns;	    /* of its core, since the kernel began */
	uint64_t reads, last_reads; /* what it read since the last flush, and before that */
	uint32_t index;
	uint32_t core;
	unsigned polls;
	bool has_waited, polling; /* the second until it writes, or reads something else */
	bool dirty, local_in_use;
};

extern struct mailbox *box;
extern struct block_run *running;

/*
 * The first is called in the host, just before the copy is taken. The second lets go of the host's
 * files, heaps and stacks, and ties the life of the process to the host's.
 */
void prepare_isolation(const struct mailbox *mailbox);
void isolate(void);

/* core.c: runs the kernels that arrive in the mailbox. */
noreturn void core_main(struct mailbox *mailbox);
noreturn void core_fail(enum fault fault, uint64_t address);
void core_access(const void *address, uint32_t bytes, bool write);
void core_tell_host(enum turn turn);

/* blocks.c */
void blocks_run(const struct job *job);

/* What the blocks do is of use: none of them need sleep. */
void blocks_progress(void);

/* The running block polls memory. Lets the others run. */
void blocks_poll(void);

/* services.c */
void services_begin_block(void);

#endif
