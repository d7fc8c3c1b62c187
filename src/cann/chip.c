#include "cann/chip.h"

#include <string.h>

#include "base/macros.h"

static const struct {
	const char *name;
	struct chip chip;
} socs[] = {
#define SOC(name, series, architecture, l2_mib, cube_cores, vector_cores) \
	{ name, { series, (uint64_t)(l2_mib) << 20, cube_cores } },
#include "cann/socs.def"
};

bool chip_look_up(const char *soc, struct chip *chip)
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
