#include "monitor/dynolog_commands.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/log.h"
#include "core/steps.h"
#include "monitor/dynolog_config.h"
#include "monitor/errand.h"
#include "monitor/keeper.h"
#include "trace/folder.h"

#define TRACE_RUN_ID "nputrace-"

enum {
	NS_PER_MS = 1000000,
	DEFAULT_INTERVAL_S = 60,
	/* The ranks hear of one command at their own polls, and nothing in it tells them so. */
	SAME_COMMAND_S = 10,
	MOST_RUNS_IN_A_FOLDER = 10000,
	WORD_SIZE = 48,
};

static void write_timeline(const char *trace);
static void relay_piece(const char *piece);

static struct window_owner tracing = { .deliver = write_timeline },
			   monitoring = { .deliver = relay_piece };

/* What npu-monitor was last told; the texts are ready as words for `npuinject relay`. */
static struct {
	char kinds[DYNO_LARGEST_PAYLOAD];
	char filter[DYNO_LARGEST_PAYLOAD];
	char target[PATH_MAX + WORD_SIZE];
	char lines[WORD_SIZE];
	char files[WORD_SIZE];
	char since[WORD_SIZE];
	char last_piece[PATH_MAX];
	uint64_t ends_ns; /* 0: never */
	bool timed;
	bool to_start; /* once the window before has closed */
} monitor;

/* Once for each key, and for only so many keys. */
static void complain(enum dyno_complaint complaint, const char *key, const char *value)
{
	static uint64_t said[64];
	static size_t count;
	uint64_t hash = hash_bytes(key, strlen(key)) + complaint;

	for (size_t at = 0; at < count; at++)
		if (said[at] == hash)
			return;
	if (count == ARRAY_SIZE(said))
		return;
	said[count++] = hash;
	log_message(complaint == DYNO_BAD_VALUE
			    ? "dynolog: bad value in %.80s=%.200s; such a command is ignored"
			    : "dynolog: cannot honour %.80s=%.200s; the rest of the command is "
			      "carried out",
		    key, value);
}

static void write_timeline(const char *trace)
{
	char output[PATH_MAX + WORD_SIZE];

	snprintf(output, sizeof(output), "--output=%.*s.json",
		 (int)(strlen(trace) - strlen(TRACE_SUFFIX)), trace);
	errand_run((const char *[]){ "npuinject", "export", "--format=perfetto", output, trace,
				     NULL });
}

/* Whether the run there was begun just now, by another process. If so, gives its id. */
static bool is_joinable(const char *folder, uint64_t now_s, char id[static RUN_ID_SIZE])
{
	struct run_manifest manifest;
	uint64_t begun_s;

	if (run_manifest_read(folder, &manifest) ||
	    strncmp(manifest.id, TRACE_RUN_ID, strlen(TRACE_RUN_ID)) != 0)
		return false;
	begun_s = strtoull(manifest.id + strlen(TRACE_RUN_ID), NULL, 10);
	if (begun_s + SAME_COMMAND_S < now_s || now_s + SAME_COMMAND_S < begun_s)
		return false;
	memcpy(id, manifest.id, RUN_ID_SIZE);
	return true;
}

/*
 * The folder itself; when an earlier run is there, the first of run-2, run-3... in it that will do.
 */
static int claim_run(const char *wanted, struct window_request *request)
{
	static uint64_t last_folder, last_number;
	uint64_t now_s = clock_ns(CLOCK_REALTIME) / NS_PER_SECOND,
		 hash = hash_bytes(wanted, strlen(wanted));
	int status = run_folder_path(wanted, request->folder);
	size_t length = strlen(request->folder);

	if (status)
		return status;
	if (hash != last_folder || access(request->folder, F_OK))
		last_number = 0;
	last_folder = hash;
	do {
		if (++last_number > 1)
			snprintf(request->folder + length, PATH_MAX - length, "/run-%" PRIu64,
				 last_number);
		snprintf(request->run_id, sizeof(request->run_id),
			 TRACE_RUN_ID "%" PRIu64 "-%d-%" PRIu64, now_s, (int)getpid(), last_number);
		status = run_folder_claim(request->folder, request->run_id, false);
	} while (status == -EEXIST && !is_joinable(request->folder, now_s, request->run_id) &&
		 last_number < MOST_RUNS_IN_A_FOLDER);
	return status == -EEXIST ? 0 : status;
}

static struct window_request trace_request(const struct dyno_config *config)
{
	uint64_t starts_ns = (uint64_t)config->start_unix_ms * NS_PER_MS,
		 now_ns = clock_ns(CLOCK_REALTIME);
	struct window_request request = {
		.first_step = config->start_step < 0 ? NO_STEP : config->start_step,
		.steps = (uint64_t)config->iterations,
		.timed = strstr(config->activities, "NPU") && !session.runtime_inherited,
		.stacks = config->stacks,
	};

	if (!request.steps) {
		request.delay_ns = starts_ns - MIN_OF(starts_ns, now_ns);
		request.duration_ns = (uint64_t)config->duration_ms * NS_PER_MS;
	}
	return request;
}

static void trace(const struct dyno_config *config)
{
	struct window_request request = trace_request(config);
	struct option_error refusal;
	int status = 0;

	if (!dyno_config_names_rank(config, trace_rank()))
		return;
	if (!keeper_can_start(&request, &refusal) ||
	    (status = claim_run(config->folder, &request)) ||
	    !keeper_start(&request, &tracing, &refusal))
		log_message("dynolog: process %d refused nputrace to %s: %s", (int)getpid(),
			    config->folder, status ? strerror(-status) : refusal.text);
	else if (request.steps && steps_current() == NO_STEP)
		log_once("dynolog: nputrace waits for a step, and there has been "
			 "none; " WHERE_STEPS_COME_FROM);
}

static void relay_piece(const char *piece)
{
	char after[PATH_MAX + WORD_SIZE], limit[WORD_SIZE];

	snprintf(after, sizeof(after), "--after=%s",
		 *monitor.last_piece ? monitor.last_piece : "-");
	snprintf(limit, sizeof(limit), "--limit=%" PRIu64, monitoring.piece_ns / NS_PER_SECOND);
	snprintf(monitor.last_piece, sizeof(monitor.last_piece), "%s", piece);
	if (errand_run((const char *[]){ "npuinject", "relay", "--remove", monitor.kinds,
					 monitor.filter, monitor.target, monitor.lines,
					 monitor.files, monitor.since, after, limit, piece, NULL }))
		return;
	unlink(piece);
	keeper_stop();
}

static bool is_monitoring(void)
{
	struct window_status status;

	return monitor.to_start ||
	       (keeper_status(&status) == &monitoring && status.state != WINDOW_CLOSING);
}

/* What a start settles, and an update leaves as it is. */
static bool settle_monitor(const struct dyno_config *config, const char *socket)
{
	char place[PATH_MAX];
	int status = *config->folder
			     ? run_folder_path(config->folder, place) ?: run_folder_make(place)
			     : 0;

	if (status || (*config->folder && access(place, W_OK) && (status = -errno))) {
		log_message("dynolog: process %d refused npu-monitor to %s: %s", (int)getpid(),
			    config->folder, strerror(-status));
		return false;
	}
	if (!*config->folder)
		dyno_data_socket(place, sizeof(place), socket);
	snprintf(monitor.target, sizeof(monitor.target), "--%s=%s",
		 *config->folder ? "output" : "socket", place);
	snprintf(monitor.lines, sizeof(monitor.lines), "--lines=%" PRId64, config->rotate_lines);
	snprintf(monitor.files, sizeof(monitor.files), "--files=%" PRId64,
		 MAX_OF(config->rotate_files, 0));
	snprintf(monitor.since, sizeof(monitor.since), "--since=%" PRIu64,
		 clock_ns(CLOCK_REALTIME) / NS_PER_MS);
	snprintf(monitor.kinds, sizeof(monitor.kinds), "--kinds=%s",
		 activity_names[ACTIVITY_MARKER]);
	*monitor.last_piece = '\0';
	monitor.ends_ns = config->duration_ns ? clock_ns(CLOCK_MONOTONIC) + config->duration_ns : 0;
	monitoring.piece_ns = seconds_to_ns(DEFAULT_INTERVAL_S);
	monitor.timed = false;
	return monitor.to_start = true;
}

static void stop_monitor(void)
{
	struct window_status status;

	monitor.to_start = false;
	if (keeper_status(&status) == &monitoring)
		keeper_stop();
}

static void update_monitor(const struct dyno_config *config)
{
	bool timed =
		activity_kinds(config->kinds) & 1U << ACTIVITY_KERNEL && !session.runtime_inherited;

	snprintf(monitor.filter, sizeof(monitor.filter), "--filter=%s",
		 *config->filter ? config->filter : "-");
	if (config->interval_s)
		monitoring.piece_ns = seconds_to_ns((uint64_t)config->interval_s);
	keeper_wake();
	if (!*config->kinds)
		return;
	snprintf(monitor.kinds, sizeof(monitor.kinds), "--kinds=%s", config->kinds);
	/* Kernels are timed only when they are asked for, and a window has one mode. */
	if (timed != monitor.timed) {
		stop_monitor();
		monitor.to_start = true;
	}
	monitor.timed = timed;
}

void dyno_resume(void)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct window_request request = { .first_step = NO_STEP, .timed = monitor.timed };
	struct window_status status;
	struct option_error refusal;

	if (!monitor.to_start || keeper_status(&status) == &monitoring)
		return;
	monitor.to_start = false;
	if (monitor.ends_ns)
		request.duration_ns = monitor.ends_ns > now_ns ? monitor.ends_ns - now_ns : 1;
	if (!keeper_start(&request, &monitoring, &refusal))
		log_message("dynolog: process %d refused npu-monitor: %s", (int)getpid(),
			    refusal.text);
}

void dyno_obey(char *text, const char *socket)
{
	struct dyno_config config = dyno_config_parse(text, complain);

	if (config.command == DYNO_TRACE)
		trace(&config);
	else if (config.command == DYNO_MONITOR && config.stop)
		stop_monitor();
	else if (config.command == DYNO_MONITOR &&
		 (is_monitoring() || (config.start && settle_monitor(&config, socket))))
		update_monitor(&config);
}

static int32_t as_step(int64_t step)
{
	return (int32_t)MIN_OF(step, INT32_MAX);
}

/* A window of `ctl` counts as a trace, so that the daemon refuses what we would have to. */
struct dyno_states dyno_states(void)
{
	struct window_status window;
	bool monitors = keeper_status(&window) == &monitoring || monitor.to_start;
	struct dyno_states states = {
		.trace = { DYNO_IDLE, as_step(window.step), NO_STEP, NO_STEP },
		.monitor = { monitors ? DYNO_RUNNING : DYNO_IDLE, NO_STEP, NO_STEP, NO_STEP },
	};

	if (!monitors && window.state != WINDOW_IDLE)
		states.trace = (struct dyno_status){
			window.state == WINDOW_ARMED ? DYNO_READY : DYNO_RUNNING,
			as_step(window.step), as_step(window.first_step), as_step(window.end_step)
		};
	return states;
}

void dyno_commands_prepare(struct duty *client)
{
	tracing.duty = monitoring.duty = client;
	monitor.to_start = false;
	errands_prepare();
}
