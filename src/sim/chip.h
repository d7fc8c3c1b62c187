/* What each chip has, and how much of it. */
#ifndef NPUINJECT_SIM_CHIP_H
#define NPUINJECT_SIM_CHIP_H

#include <stdbool.h>
#include <stdint.h>

enum feature {
	HAS_SPLIT_CORES = 1 << 0, /* cube and vector cores are separate */
	HAS_VALUE_WAIT = 1 << 1,
	HAS_CAPTURE = 1 << 2,
	HAS_FFTS_PLUS = 1 << 3, /* and the hardware sync address that comes with it */
	HAS_CMO = 1 << 4,
	HAS_FUSION = 1 << 5, /* and CCU tasks */
	HAS_SIMT = 1 << 6,
	HAS_RAW_TASKS = 1 << 7,
	HAS_BATCH_COPY = 1 << 8,
	HAS_OFFSET_COPY = 1 << 9,
	HAS_HUGE_STREAMS = 1 << 10,
	HAS_CORE_SYNC = 1 << 11,
	HAS_UNCHECKED_ELAPSED_TIME = 1 << 12,
	HAS_TIMELINE_SLOTS = 1 << 13,
	HAS_MAPPED_MEMORY = 1 << 14,
	HAS_IPC = 1 << 15,
	HAS_IPC_EVENTS = 1 << 16,
	HAS_CONDITIONS = 1 << 17,
	HAS_STREAM_STOP = 1 << 18,
	HAS_ERROR_DETAIL = 1 << 19,
	HAS_RANDOM = 1 << 20,
	HAS_MANAGED_MEMORY = 1 << 21,
	HAS_FABRIC = 1 << 22, /* memory can be exported to other servers */
};

struct series {
	const char *name;
	uint32_t features;
	uint32_t streams, queue_depth, events, notifies;
	uint32_t kernel_timeout_s;
	uint32_t tick_ns; /* of the counter that kernels read */
	uint32_t prefetch_tasks;
	uint32_t cpu_cores;
	uint32_t memory_gib;
};

struct chip {
	const char *name;
	const struct series *series;
	uint32_t architecture;
	uint32_t cube_cores, vector_cores;
	uint64_t l2_bytes;
};

bool chip_find(const char *name, struct chip *chip);

#endif
