/* The NPUSIM_ variables, read at the first call. */
#ifndef NPUINJECT_SIM_SETTINGS_H
#define NPUINJECT_SIM_SETTINGS_H

#include "base/log.h"
#include "sim/chip.h"

#define MAX_DEVICES 64

#define say(...) log_message("simulator: " __VA_ARGS__)
#define say_once(...) log_once("simulator: " __VA_ARGS__)

/* What NPUSIM_BREAK can take away from the device, for tests of the tests. */
enum breakage {
	BROKEN_L2,
	BROKEN_NOTIFY,
	BROKEN_CLOCK,
	BROKEN_WRITE_BACK,
	BROKEN_INVALIDATE,
	BROKEN_MAPPING,
	BROKEN_ORDER,
};

struct settings {
	struct chip chip;
	uint64_t devices;
	uint64_t memory_bytes;
	uint64_t launch_us;
	uint64_t noise_percent;
	uint64_t seed;
	uint64_t card;
	uint32_t broken;
	char *log, *cpu_path;
};

extern struct settings settings;

/* Says what is wrong when it fails. */
bool settings_read(void);

/* Counts a call of the entry point, and gives the code that NPUSIM_FAIL has for it, or 0. */
int injected_failure(const char *name);

static inline bool is_broken(enum breakage part)
{
	return settings.broken >> part & 1;
}

static inline bool chip_has(enum feature feature)
{
	return settings.chip.series->features & feature;
}

#endif
