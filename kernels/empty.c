/* Timed like any other kernel, it gives the floor of a measurement. */
#include <npuinject/kernel.h>

/* The runtime refuses a launch that has no argument. */
NPU_KERNEL void npuinject_empty(uint64_t unused)
{
	(void)unused;
}
NPU_PARAMETERS(npuinject_empty, 1);
