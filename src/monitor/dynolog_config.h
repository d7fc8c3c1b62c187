/* The KEY=value lines that the daemon passes on from `dyno`. */
#ifndef NPUINJECT_MONITOR_DYNOLOG_CONFIG_H
#define NPUINJECT_MONITOR_DYNOLOG_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

enum dyno_command {
	DYNO_NO_COMMAND,
	DYNO_TRACE,
	DYNO_MONITOR,
};

/* The texts point into the config, and are empty when it has none. */
struct dyno_config {
	enum dyno_command command;
	const char *folder;

	/* nputrace */
	int64_t start_step; /* -1: the next */
	int64_t iterations; /* 0: it goes by time */
	int64_t start_unix_ms;
	int64_t duration_ms;
	const char *activities;
	const char *ranks;
	bool has_ranks;
	bool stacks;

	/* npu-monitor */
	bool start;
	bool stop;
	int64_t interval_s; /* 0: as it is */
	uint64_t duration_ns;
	int64_t rotate_lines;
	int64_t rotate_files; /* -1: no limit */
	const char *kinds;
	const char *export_type;
	const char *filter;
};

enum dyno_complaint {
	DYNO_NOT_HONOURED, /* the rest of the command is */
	DYNO_BAD_VALUE,	   /* so it is no command */
};

typedef void dyno_complainer(enum dyno_complaint complaint, const char *key, const char *value);

/* Cuts the text into pieces. */
struct dyno_config dyno_config_parse(char *text, dyno_complainer *complain);

bool dyno_config_names_rank(const struct dyno_config *config, int32_t rank);

#endif
