#ifndef NPUINJECT_SIM_RT_INFO_H
#define NPUINJECT_SIM_RT_INFO_H

#include <stdint.h>

/* The limits that the program has set or left, on the wall clock. 0 is no limit. */
uint64_t kernel_timeout_ns(void);
uint64_t wait_timeout_ns(void);

#endif
