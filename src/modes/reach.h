/* Which memory a replay of a launch has to save. */
#ifndef NPUINJECT_MODES_REACH_H
#define NPUINJECT_MODES_REACH_H

#include "core/arguments.h"
#include "inject/snapshot.h"

/* The arguments as words, any of which may be an address. */
struct reach {
	uint64_t words[SEEN_ARGUMENT_BYTES / sizeof(uint64_t) + 1];
	size_t count;
	bool complete;
};

/* As arguments_read(), for arguments that lie in the device's memory. 0 for any others. */
size_t fetch_device_arguments(const struct arguments *arguments,
			      uint8_t bytes[static SEEN_ARGUMENT_BYTES]);

/* The device must be idle, since the arguments may lie in its memory. */
void reach_read(struct reach *reach, struct kernel *kernel, const struct launch *launch);

bool reach_has_host_memory(const struct reach *reach);

/* Saves all of the device's memory if that fits, else what is reached. Says which, or none. */
enum trace_snapshot reach_save(const struct reach *reach, int32_t device,
			       struct snapshot *snapshot);

#endif
