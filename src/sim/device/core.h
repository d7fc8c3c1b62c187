/*
 * The inside of a device process. It is a copy of a threaded program, taken without that program's
 * fork handlers, so it never allocates, locks or prints.
 */
#ifndef NPUINJECT_SIM_DEVICE_CORE_H
#define NPUINJECT_SIM_DEVICE_CORE_H

#include <stdnoreturn.h>

#include "sim/device/mailbox.h"

/*
 * The first is called in the host, just before the copy is taken. The second lets go of the host's
 * files, heaps and stacks, and ties the life of the process to the host's.
 */
void prepare_isolation(const struct mailbox *mailbox);
void isolate(void);

/* Runs the kernels that arrive in the mailbox. */
noreturn void core_main(struct mailbox *mailbox);

/* For the services that kernels call. */
noreturn void core_fail(enum fault fault, uint64_t address);
void core_access(const void *address, uint32_t bytes, bool write);

void services_begin_kernel(void);
void services_begin_block(uint32_t wave);

#endif
