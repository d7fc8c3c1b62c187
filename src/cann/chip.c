#include "cann/chip.h"

#include <string.h>

#include "base/macros.h"

static const struct {
	const char *name;
	struct chip chip;
} socs[] = {
#define SOC(name, series, architecture, l2_mib, cube_cores, vector_cores) \
	{ name, { series, (uint64_t)(l2_mib) << 20, cube_cores, .tick_ns = 0 } },
#include "cann/socs.def"
};

static const struct chip abilities[] = {
	{ "Ascend910B", .tick_ns = 20, .maps_host_memory = true, .writes_values = true },
	{ "Ascend910_93", .tick_ns = 20, .maps_host_memory = true, .writes_values = true },
	{ "Ascend950", .tick_ns = 1, .maps_host_memory = true, .writes_values = true },
	{ "Ascend350", .tick_ns = 1, .maps_host_memory = true, .writes_values = true },
};

static bool find_soc(const char *soc, struct chip *chip)
{
	*chip = (struct chip){ .series = "" };
	for (size_t at = 0; at < ARRAY_SIZE(socs); at++) {
		const char *series = socs[at].chip.series;

		if (!strcmp(socs[at].name, soc)) {
			*chip = socs[at].chip;
			return true;
		}
		if (!strncmp(soc, series, strlen(series)) && strlen(series) > strlen(chip->series))
			chip->series = series;
	}
	return false;
}

bool chip_look_up(const char *soc, struct chip *chip)
{
	bool known = find_soc(soc, chip);

	for (const struct chip *series = abilities; series < abilities + ARRAY_SIZE(abilities);
	     series++)
		if (!strcmp(series->series, chip->series)) {
			chip->tick_ns = series->tick_ns;
			chip->maps_host_memory = series->maps_host_memory;
			chip->writes_values = series->writes_values;
		}
	return known;
}
