/* npuinject ctl */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/peers.h"
#include "output/json.h"
#include "trace/folder.h"

static const char *const format_names[] = { "text", "json", NULL };
static const char *const state_names[] = { "idle", "armed", "open", "closing" };

struct settings {
	uint64_t duration_ns;
	uint64_t steps;
	uint64_t start_step;
	const char *output;
	unsigned format;
	bool stacks;
	bool wait;
};

static const struct option_spec flags[] = {
	FLAG(struct settings, duration_ns, "duration", SECONDS, .value_name = "SECONDS",
	     .minimum = 1, .help = "close the window after this long"),
	FLAG(struct settings, steps, "steps", NUMBER, .value_name = "N", .minimum = 1,
	     .help = "open it as the next step begins, and close it after N steps"),
	FLAG(struct settings, start_step, "start-step", NUMBER, .value_name = "N",
	     .help = "open it as step N begins"),
	FLAG(struct settings, output, "output", TEXT, .letter = 'o', .value_name = "DIR",
	     .help = "make it a run of its own (default: add it to the job's run)"),
	FLAG(struct settings, stacks, "stacks", FLAG, .help = "record host call stacks in it"),
	FLAG(struct settings, wait, "wait", FLAG,
	     .help = "return only when the window can be reported"),
	FLAG(struct settings, format, "format", CHOICE, .choices = format_names,
	     .help = "how to show the processes (default: text)"),
	{ 0 },
};

static struct value count_or_null(int64_t count)
{
	return count < 0 ? NO_VALUE : INTEGER_VALUE(count);
}

static void describe_peer(struct row *row, const void *item, const void *context)
{
	static char name[PATH_MAX + NUMBER_SIZE];
	const struct peer *peer = item;
	const struct window_status *window = &peer->reply.window;
	bool has_window = *window->folder || window->state != WINDOW_IDLE;

	(void)context;
	snprintf(name, sizeof(name), window->number ? "%s@%" PRIu32 : "%s", window->folder,
		 window->number);
	row_add(row, "pid", "PID", INTEGER_VALUE(peer->pid));
	row_add(row, "rank", "Rank", count_or_null(peer->reply.rank));
	row_add(row, "state", "State",
		TEXT_VALUE(peer->gone ? "exited"
				      : state_names[window->state % ARRAY_SIZE(state_names)]));
	row_add(row, "step", "Step", count_or_null(window->step));
	row_add(row, "mode", "Mode",
		TEXT_VALUE(has_window ? run_mode_names[window->timed ? MODE_TIME : MODE_RECORD]
				      : NULL));
	row_add(row, "start_step", "From step", count_or_null(window->first_step));
	row_add(row, "stop_step", "Until step", count_or_null(window->end_step));
	row_add_spare(row, "window", "Window", SPARE_BELOW, TEXT_VALUE(*name ? name : NULL));
}

static void show(const struct peers *peers, bool as_json)
{
	struct table table = TABLE_OF(peers->list.items, peers->list.count, describe_peer, NULL);
	struct json json;

	if (as_json) {
		json_open(&json, stdout);
		json_put_table(&json, "processes", &table);
		json_close(&json);
	} else {
		table_write_text(&table, stdout);
	}
	close_output(stdout, NULL);
}

static void check_usage(const struct arguments *arguments)
{
	const char *action = arguments->operands[1], *mode = arguments->operands[2];
	bool starts = !strcmp(action, "start");

	if (!starts && strcmp(action, "stop") != 0 && strcmp(action, "status") != 0)
		refuse("bad action '%s': expected start, stop or status", action);
	if (mode && !starts)
		refuse("unexpected argument '%s': only start takes a mode", mode);
	if (mode && strcmp(mode, "record") != 0 && strcmp(mode, "time") != 0)
		refuse("bad mode '%s' for a window: expected record or time", mode);
	for (size_t at = 0; !starts && flags[at].offset != offsetof(struct settings, wait); at++)
		if (arguments->given[at])
			refuse("--%s is only for start", flags[at].name);
}

/* All start or none does, unless one refuses for a reason of its own. */
static bool start(struct peers *peers, const struct settings *settings, const char *mode)
{
	struct control_request request = { .action = CONTROL_START };
	struct window_request *window = &request.window;
	int status = settings->output ? run_folder_path(settings->output, window->folder) : 0;

	if (status)
		refuse("cannot use %s: %s", settings->output, strerror(-status));
	run_make_id(window->run_id);
	window->duration_ns = settings->duration_ns;
	window->first_step = settings->start_step == UINT64_MAX
				     ? NO_STEP
				     : (int64_t)MIN_OF(settings->start_step, (uint64_t)INT64_MAX);
	window->steps = settings->steps;
	window->stacks = settings->stacks;
	window->timed = mode ? !strcmp(mode, "time") : peers->list.items->reply.mode == MODE_TIME;
	foreach(peer, &peers->list) {
		if (peer->reply.window.state != WINDOW_IDLE) {
			log_message("process %d has a window already; npuinject ctl can stop it",
				    (int)peer->pid);
			return false;
		}
		window->number = MAX_OF(window->number, peer->reply.window.last_number + 1);
	}
	return peers_ask(peers, &request);
}

static void say_if_steps_are_unknown(const struct peers *peers)
{
	foreach(peer, &peers->list)
		if (peer->reply.window.state == WINDOW_ARMED &&
		    peer->reply.window.step == NO_STEP) {
			log_message("process %d has shown no step so far; " WHERE_STEPS_COME_FROM,
				    (int)peer->pid);
			return;
		}
}

static bool any_has_window(const struct peers *peers)
{
	foreach(peer, &peers->list)
		if (!peer->gone && peer->reply.window.state != WINDOW_IDLE)
			return true;
	return false;
}

static bool await_windows(struct peers *peers)
{
	enum {
		LONGEST_NAP_US = 100000
	};

	for (useconds_t nap = 200; any_has_window(peers);
	     nap = MIN_OF(2 * nap, (useconds_t)LONGEST_NAP_US)) {
		usleep(nap);
		if (!peers_ask(peers, &(struct control_request){ .action = CONTROL_STATUS }))
			return false;
	}
	return true;
}

static int control(const struct command *command, int argc, char **argv)
{
	struct settings settings = { .start_step = UINT64_MAX };
	struct arguments arguments = parse_arguments(command, argc, argv, &settings);
	const char *action = arguments.operands[1];
	struct peers peers;
	bool obeyed;

	check_usage(&arguments);
	obeyed = peers_find(&peers, arguments.operands[0]);
	if (peers.list.count && !strcmp(action, "stop")) {
		obeyed &= peers_ask(&peers, &(struct control_request){ .action = CONTROL_STOP });
		settings.wait = true;
	} else if (obeyed && !strcmp(action, "start")) {
		obeyed = start(&peers, &settings, arguments.operands[2]);
		say_if_steps_are_unknown(&peers);
	}
	if (obeyed && settings.wait)
		obeyed = await_windows(&peers);
	if (peers.list.count)
		show(&peers, settings.format);
	peers_release(&peers);
	return obeyed ? STATUS_FINE : STATUS_NO_ANSWER;
}

const struct command ctl_command = {
	.name = "ctl",
	.operands = "PID|RUN start [record|time] | stop | status",
	.summary = "Open and close windows in a job that was started with --paused",
	.flags = flags,
	.least_operands = 2,
	.most_operands = 3,
	.run = control,
};
