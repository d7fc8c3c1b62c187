#include "monitor/dynolog_config.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/dynolog_wire.h"
#include "base/macros.h"
#include "base/options.h"

enum key_type {
	KEY_TEXT,
	KEY_FLAG,
	KEY_NUMBER,
	KEY_SECONDS,
	KEY_MET,   /* what it asks for is done in any case, or makes no difference */
	KEY_UNMET, /* fine while it has the value that asks for nothing */
};

struct key {
	const char *name;
	enum key_type type;
	enum dyno_command command; /* that it gives away */
	size_t offset;
	int64_t least, most;
	const char *harmless;
};

#define KEY(name_, type_, field, ...)                                                              \
	{                                                                                          \
		.name = name_, .type = KEY_##type_, .offset = offsetof(struct dyno_config, field), \
		__VA_ARGS__                                                                        \
	}
#define MET(name_)                               \
	{                                        \
		.name = (name_), .type = KEY_MET \
	}
#define UNMET(name_, value)                                             \
	{                                                               \
		.name = (name_), .type = KEY_UNMET, .harmless = (value) \
	}

static const struct key keys[] = {
	KEY("ACTIVITIES_LOG_FILE", TEXT, folder, .command = DYNO_TRACE),
	KEY("PROFILE_START_STEP", NUMBER, start_step, .least = -1, .most = INT32_MAX),
	KEY("ACTIVITIES_ITERATIONS", NUMBER, iterations, .least = 1, .most = INT32_MAX),
	KEY("PROFILE_START_TIME", NUMBER, start_unix_ms, .most = INT64_C(1) << 43),
	KEY("ACTIVITIES_DURATION_MSECS", NUMBER, duration_ms, .least = 1, .most = UINT32_MAX),
	KEY("PROFILE_ACTIVITIES", TEXT, activities),
	KEY("PROFILE_WITH_STACK", FLAG, stacks),
	KEY("PROFILE_IS_RANK", FLAG, has_ranks),
	KEY("PROFILE_RANK_LIST", TEXT, ranks),

	KEY("NPU_MONITOR_START", FLAG, start, .command = DYNO_MONITOR),
	KEY("NPU_MONITOR_STOP", FLAG, stop, .command = DYNO_MONITOR),
	KEY("REPORT_INTERVAL_S", NUMBER, interval_s, .most = UINT32_MAX),
	KEY("DURATION", SECONDS, duration_ns),
	KEY("MSPTI_ACTIVITY_KIND", TEXT, kinds),
	KEY("NPU_MONITOR_LOG_FILE", TEXT, folder),
	KEY("NPU_MONITOR_EXPORT_TYPE", TEXT, export_type),
	KEY("JSONL_ROTATE_LOG_LINES", NUMBER, rotate_lines, .least = 100, .most = 500000),
	KEY("JSONL_ROTATE_LOG_FILES", NUMBER, rotate_files, .least = -1, .most = INT32_MAX),
	KEY("NPU_MONITOR_FILTER", TEXT, filter),

	MET("REQUEST_TRACE_ID"),
	MET("PROFILE_RECORD_SHAPES"),
	MET("PROFILE_REPORT_INPUT_SHAPES"),
	MET("PROFILE_MSPROF_TX"),
	MET("PROFILE_ANALYSE"),
	MET("PROFILE_ASYNC_MODE"),
	MET("PROFILE_DATA_SIMPLIFICATION"),

	UNMET("PROFILE_START_ITERATION", "0"),
	UNMET("PROFILE_START_ITERATION_ROUNDUP", "1"),
	UNMET("PROFILE_PROFILER_LEVEL", "Level0"),
	UNMET("PROFILE_AIC_METRICS", "AiCoreNone"),
	UNMET("PROFILE_EXPORT_TYPE", "Text"),
};

static char *trim(char *text)
{
	static const char spaces[] = " \t\r";
	size_t length;

	text += strspn(text, spaces);
	for (length = strlen(text); length && strchr(spaces, text[length - 1]); length--)
		text[length - 1] = '\0';
	return text;
}

static bool parse_number(const struct key *key, const char *value, int64_t *number)
{
	char *rest;

	errno = 0;
	*number = strtoll(value, &rest, 10);
	return !errno && !*rest && *number >= key->least && *number <= key->most;
}

static bool store(struct dyno_config *config, const struct key *key, const char *value)
{
	void *field = (char *)config + key->offset;

	switch (key->type) {
	case KEY_TEXT:
		*(const char **)field = value;
		return true;
	case KEY_FLAG:
		*(bool *)field = !strcasecmp(value, "true");
		return *(bool *)field || !strcasecmp(value, "false");
	case KEY_NUMBER:
		return parse_number(key, value, field);
	case KEY_SECONDS:
		return parse_seconds(value, field);
	default:
		return true;
	}
}

/* A key that we do not know, such as PROFILE_WITH_FLOPS, asks for nothing while it is off. */
static bool is_honoured(const struct key *key, const char *value)
{
	if (!key)
		return !strcasecmp(value, "false") || !strcmp(value, "None");
	return key->type != KEY_UNMET || !strcmp(value, key->harmless);
}

static const struct key *find_key(const char *name)
{
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++)
		if (!strcmp(key->name, name))
			return key;
	return NULL;
}

/* An empty value leaves the default. */
static bool take_line(struct dyno_config *config, char *line, dyno_complainer *complain)
{
	char *equals = strchr(line, '=');
	const struct key *key;
	const char *value;

	if (!equals)
		return true;
	*equals = '\0';
	line = trim(line);
	value = trim(equals + 1);
	key = find_key(line);
	if (!*value || !*line || line[strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
		return true;
	if (!is_honoured(key, value))
		complain(DYNO_NOT_HONOURED, line, value);
	if (key && key->command)
		config->command = key->command;
	if (!key || store(config, key, value))
		return true;
	complain(DYNO_BAD_VALUE, line, value);
	return false;
}

static bool check_monitor(const struct dyno_config *config, dyno_complainer *complain)
{
	if (activity_kinds(config->kinds) >> ACTIVITY_KINDS)
		complain(DYNO_NOT_HONOURED, "MSPTI_ACTIVITY_KIND", config->kinds);
	if (*config->folder && strcasecmp(config->export_type, "Jsonl") != 0)
		complain(DYNO_NOT_HONOURED, "NPU_MONITOR_EXPORT_TYPE", config->export_type);
	if (config->rotate_files == -1 || config->rotate_files >= 2)
		return true;
	complain(DYNO_BAD_VALUE, "JSONL_ROTATE_LOG_FILES", config->rotate_files ? "1" : "0");
	return false;
}

struct dyno_config dyno_config_parse(char *text, dyno_complainer *complain)
{
	struct dyno_config config = {
		.folder = "",
		.start_step = -1,
		.duration_ms = 500,
		.activities = "CPU,NPU",
		.ranks = "",
		.rotate_lines = 10000,
		.rotate_files = -1,
		.kinds = "",
		.export_type = "DB",
		.filter = "",
	};
	bool sound = true;

	for (char *line; (line = strsep(&text, "\n"));)
		sound &= take_line(&config, line, complain);
	if (!sound || (config.command == DYNO_MONITOR && !check_monitor(&config, complain)))
		config.command = DYNO_NO_COMMAND;
	return config;
}

bool dyno_config_names_rank(const struct dyno_config *config, int32_t rank)
{
	if (!config->has_ranks)
		return true;
	for (const char *at = config->ranks; *at; at += *at == ',') {
		char *rest;

		if (strtoll(at, &rest, 10) == rank && rest != at)
			return true;
		at += strcspn(at, ",");
	}
	return false;
}
