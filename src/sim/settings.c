#include "sim/settings.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/environment.h"
#include "base/options.h"
#include "cann/errors.h"

struct failure {
	struct failure *next;
	const char *name;
	uint64_t first, last, calls;
	uint64_t code;
};

struct settings settings;
static struct failure *failures;
static int calls_file = -1;

static const char *const entry_names[] = {
#define ENTRY(type, name, parameters, effect) #name,
#include "cann/entry_points.def"
};

static bool take_number(const char **text, uint64_t minimum, uint64_t maximum, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*number = strtoull(*text, &end, 10);
	*text = end;
	return !errno && *number >= minimum && *number <= maximum;
}

static bool take(const char **text, char wanted)
{
	bool there = **text == wanted;

	*text += there;
	return there;
}

static bool read_number(const char *variable, uint64_t minimum, uint64_t maximum, uint64_t *number)
{
	const char *text = environment_get(variable), *rest = text;

	if (!text || (take_number(&rest, minimum, maximum, number) && !*rest))
		return true;
	say("%s=%s: expected a whole number from %" PRIu64 " to %" PRIu64, variable, text, minimum,
	    maximum);
	return false;
}

static const char *take_entry_name(const char **text)
{
	size_t length = strcspn(*text, ":,");

	for (size_t at = 0; at < ARRAY_SIZE(entry_names); at++) {
		if (!strncmp(entry_names[at], *text, length) && !entry_names[at][length]) {
			*text += length;
			return entry_names[at];
		}
	}
	return NULL;
}

/* name[:nth[+][:code]] */
static bool take_failure(const char **text, struct failure *failure)
{
	*failure = (struct failure){ .first = 1, .last = 1, .code = ACL_ERROR_RT_INTERNAL_ERROR };
	failure->name = take_entry_name(text);
	if (!failure->name)
		return false;
	if (take(text, ':')) {
		if (!take_number(text, 1, UINT64_MAX, &failure->first))
			return false;
		failure->last = take(text, '+') ? UINT64_MAX : failure->first;
		if (take(text, ':') && !take_number(text, 1, INT32_MAX, &failure->code))
			return false;
	}
	return !**text || take(text, ',');
}

static bool read_failures(void)
{
	const char *rest = environment_get("NPUSIM_FAIL");

	while (rest && *rest) {
		const char *item = rest;
		struct failure *failure = malloc(sizeof(*failure));

		if (!failure || !take_failure(&rest, failure)) {
			say("NPUSIM_FAIL: '%.*s' is not name[:nth[+][:code]] with an entry point's "
			    "name",
			    (int)strcspn(item, ","), item);
			free(failure);
			return false;
		}
		failure->next = failures;
		failures = failure;
	}
	return true;
}

static bool read_breakages(void)
{
	static const char *const names[] = {
		[BROKEN_L2] = "l2",
		[BROKEN_NOTIFY] = "notify",
		[BROKEN_CLOCK] = "clock",
		[BROKEN_WRITE_BACK] = "write-back",
		[BROKEN_INVALIDATE] = "invalidate",
		[BROKEN_MAPPING] = "mapping",
		[BROKEN_ORDER] = "order",
	};

	for (const char *rest = environment_get("NPUSIM_BREAK"); rest && *rest; take(&rest, ',')) {
		size_t length = strcspn(rest, ","), at = 0;

		while (at < ARRAY_SIZE(names) &&
		       (strncmp(names[at], rest, length) != 0 || names[at][length]))
			at++;
		if (at == ARRAY_SIZE(names)) {
			say("NPUSIM_BREAK: '%.*s' is not l2, notify, clock, write-back, "
			    "invalidate, "
			    "mapping or order",
			    (int)length, rest);
			return false;
		}
		settings.broken |= 1U << at;
		rest += length;
	}
	return true;
}

static bool open_calls_file(void)
{
	const char *path = environment_get("NPUSIM_CALLS");

	if (!path)
		return true;
	calls_file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
	if (calls_file < 0)
		say("NPUSIM_CALLS: cannot write %s: %s", path, strerror(errno));
	return calls_file >= 0;
}

int injected_failure(const char *name)
{
	int code = 0;

	for (struct failure *failure = failures; failure; failure = failure->next) {
		if (strcmp(failure->name, name) != 0)
			continue;
		failure->calls++;
		if (failure->calls >= failure->first && failure->calls <= failure->last)
			code = (int)failure->code;
	}
	if (calls_file >= 0)
		dprintf(calls_file, "%s %d\n", name, code);
	return code;
}

bool settings_read(void)
{
	const char *soc = environment_get(VARIABLE_SIM_SOC);
	const char *log = environment_get("NPUSIM_LOG");
	const char *cpu_path = environment_get("NPUSIM_AICPU_PATH");

	if (!chip_find(soc ? soc : DEFAULT_SIM_SOC, &settings.chip)) {
		say(VARIABLE_SIM_SOC
		    "=%s: no such chip; names are those of aclrtGetSocName, such as "
		    "Ascend910B1, Ascend910_9391, Ascend310P3 or Ascend950PR_9599",
		    soc);
		return false;
	}
	settings.devices = 4;
	settings.memory_bytes = (uint64_t)settings.chip.series->memory_gib << 30;
	settings.log = log ? strdup(log) : NULL;
	settings.cpu_path = cpu_path ? strdup(cpu_path) : NULL;

	return read_number("NPUSIM_DEVICES", 0, MAX_DEVICES, &settings.devices) &&
	       read_number("NPUSIM_MEMORY", 1, UINT64_C(1) << 39, &settings.memory_bytes) &&
	       read_number("NPUSIM_LAUNCH_US", 0, 1000000000, &settings.launch_us) &&
	       read_number("NPUSIM_NOISE", 0, 100, &settings.noise_percent) &&
	       read_number("NPUSIM_CARD", 0, UINT32_MAX, &settings.card) &&
	       read_number("NPUSIM_SEED", 0, UINT64_MAX, &settings.seed) && read_failures() &&
	       read_breakages() && open_calls_file();
}
