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

#define MAX_ACCESSES 2048
#define MAX_CORES 128

enum turn {
	TURN_HOST, /* the kernel has ended */
	TURN_CORE,
	TURN_DRAIN, /* the host is to empty the list of accesses, and hand the turn back */
};

enum fault {
	FAULT_NONE,
	FAULT_ADDRESS,
	FAULT_ALIGNMENT,
	FAULT_DMA,
	FAULT_INSTRUCTION,
	FAULT_LOST, /* the process died, or never started */
};

struct job {
	struct {
		uint64_t entry; /* 0 when there is no such half */
		uint32_t cores;
	} halves[2];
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
	struct job job;
	struct outcome outcome;
	uint32_t access_count;
	struct access accesses[MAX_ACCESSES];
};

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
