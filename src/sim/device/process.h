/*
 * The host's side of a device process. Each thread that runs kernels has its own, which starts with
 * its first kernel and dies with the thread.
 */
#ifndef NPUINJECT_SIM_DEVICE_PROCESS_H
#define NPUINJECT_SIM_DEVICE_PROCESS_H

#include "sim/device/mailbox.h"

/* Starts the kernel. Null when there is no process to run it. */
struct mailbox *process_start(const struct job *job);

/* Waits a little for the turn to come back, and says whose it is. A death ends the kernel. */
enum turn process_wait(void);

void process_kill(void);

#endif
