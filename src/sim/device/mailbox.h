/* The memory through which the host hands kernels to a device process. */
#ifndef NPUINJECT_SIM_DEVICE_MAILBOX_H
#define NPUINJECT_SIM_DEVICE_MAILBOX_H

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "npuinject/kernel.h"
#include "sim/device/range.h"
#include "sim/settings.h"

#define MAX_ACCESSES 2048
#define MAX_CORES 128
#define RECENT_STORES 4096

enum turn {
	TURN_HOST, /* the kernel has ended */
	TURN_CORE,
	TURN_DRAIN, /* the host is to empty the list of accesses, and hand the turn back */
	TURN_WAIT,  /* the same, and the kernel waits for something outside itself */
};

enum fault {
	FAULT_NONE,
	FAULT_ADDRESS,
	FAULT_ALIGNMENT,
	FAULT_DMA,
	FAULT_INSTRUCTION,
	FAULT_RESULT, /* an AI CPU kernel returned an error */
	FAULT_NO_SYMBOL,
	FAULT_LOST, /* the process died, or never started */
};

struct half {
	uint64_t entry; /* 0 when there is no such half */
	uint32_t first_core, cores;
};

struct job {
	struct half halves[2];
	bool has_result;
	uint32_t launch; /* how often the kernel has run before */
	int device;
	uint32_t blocks;
	uint32_t tick_ns;
	uint64_t start_ns;
	uint64_t parameters[NPU_MAX_PARAMETERS];
};

struct outcome {
	enum fault fault;
	uint32_t block;
	uint64_t address;
	uint64_t work_ns; /* of the busiest core */
};

struct access {
	struct range range;
	bool write;
};

struct mailbox {
	_Atomic uint32_t turn;
	pid_t process;
	struct job job;
	struct outcome outcome;
	uint32_t access_count;
	struct access accesses[MAX_ACCESSES];
};

/* What all device processes share. */
struct board {
	_Atomic pid_t cores[MAX_DEVICES][MAX_CORES]; /* the process that has a block there */
	/*
	 * When lines were last written, on the virtual clock, for the kernels that wait for that.
	 */
	struct recent_store {
		_Atomic uint64_t address, ns;
		_Atomic bool after_waiting;
	} stores[RECENT_STORES];
};

extern struct board *board;

static inline void mailbox_pass(struct mailbox *mailbox, enum turn turn)
{
	mailbox->turn = turn;
	syscall(SYS_futex, &mailbox->turn, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* Sleeps while it is that turn. May return early. */
static inline void mailbox_doze(struct mailbox *mailbox, enum turn turn,
				const struct timespec *limit)
{
	syscall(SYS_futex, &mailbox->turn, FUTEX_WAIT, turn, limit, NULL, 0);
}

#endif
