#include "sim/chip.h"

#include <string.h>

#include "base/macros.h"

enum {
	LARGE = HAS_SPLIT_CORES | HAS_VALUE_WAIT | HAS_CAPTURE | HAS_CMO | HAS_RAW_TASKS |
		HAS_BATCH_COPY | HAS_OFFSET_COPY | HAS_HUGE_STREAMS | HAS_MAPPED_MEMORY | HAS_IPC |
		HAS_IPC_EVENTS | HAS_CONDITIONS | HAS_STREAM_STOP | HAS_ERROR_DETAIL,
	LIKE_910B = LARGE | HAS_FFTS_PLUS | HAS_CORE_SYNC | HAS_RANDOM,
	LIKE_950 = LARGE | HAS_FUSION | HAS_SIMT | HAS_UNCHECKED_ELAPSED_TIME,
	LIKE_910 =
		HAS_OFFSET_COPY | HAS_HUGE_STREAMS | HAS_CORE_SYNC | HAS_TIMELINE_SLOTS | HAS_IPC,
	LIKE_310P = HAS_CAPTURE | HAS_IPC | HAS_CORE_SYNC | HAS_TIMELINE_SLOTS,
	LIKE_310B = HAS_RAW_TASKS | HAS_HUGE_STREAMS | HAS_CORE_SYNC,
};

static const struct series all_series[] = {
	{ "Ascend910", LIKE_910, 2048, 4096, 65535, 1024, 68, 1, 8, 14, 32 },
	{ "Ascend310P", LIKE_310P, 1024, 2048, 1023, 1024, 547, 1, 10, 7, 22 },
	{ "Ascend310B", LIKE_310B, 512, 2048, 65536, 2048, 1091, 20, 8, 4, 8 },
	{ "Ascend910B", LIKE_910B | HAS_MANAGED_MEMORY, 1984, 2048, 65536, 8192, 1091, 20, 8, 6,
	  64 },
	{ "Ascend910_93", LIKE_910B | HAS_FABRIC, 1984, 2048, 65536, 8192, 1091, 20, 8, 6, 64 },
	{ "Ascend950", LIKE_950, 1984, 2049, 65536, 65535, 1091, 1, 8, 6, 128 },
	{ "Ascend350", LIKE_950, 1984, 2049, 65536, 65535, 1091, 1, 8, 6, 64 },
};

/* The embedded chips document no limits, so they get no optional feature and the lowest ones. */
static const struct series embedded = { "", 0, 512, 2048, 1023, 1024, 68, 1, 8, 1, 4 };

static const struct soc {
	const char *name, *series;
	uint32_t architecture, l2_mib, cube_cores, vector_cores;
} socs[] = {
#define SOC(...) { __VA_ARGS__ },
#include "cann/socs.def"
};

static const struct series *find_series(const char *name)
{
	for (size_t at = 0; at < ARRAY_SIZE(all_series); at++)
		if (!strcmp(all_series[at].name, name))
			return &all_series[at];
	return &embedded;
}

bool chip_find(const char *name, struct chip *chip)
{
	for (const struct soc *soc = socs; soc < socs + ARRAY_SIZE(socs); soc++) {
		if (strcmp(soc->name, name) != 0)
			continue;
		*chip = (struct chip){
			.name = soc->name,
			.series = find_series(soc->series),
			.architecture = soc->architecture,
			.cube_cores = soc->cube_cores,
			.vector_cores = soc->vector_cores,
			.l2_bytes = (uint64_t)soc->l2_mib << 20,
		};
		return true;
	}
	return false;
}
