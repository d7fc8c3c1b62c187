#ifndef NPUINJECT_CANN_CHIP_H
#define NPUINJECT_CANN_CHIP_H

#include <stdbool.h>
#include <stdint.h>

struct chip {
	const char *series; /* empty when not known */
	uint64_t l2_bytes;
	uint32_t cube_cores;
	uint32_t tick_ns; /* of the counter that kernels read; 0 when they cannot */
	bool maps_host_memory;
	bool writes_values; /* on a stream */
};

/* False for a name that is newer than the table; the series is then taken from its prefix. */
bool chip_look_up(const char *soc, struct chip *chip);

#endif
