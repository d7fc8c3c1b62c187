/* npuinject relay. A job runs it on each interval of npu-monitor, so that it never waits itself. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/rotation.h"
#include "output/msmonitor.h"

struct settings {
	const char *kinds;
	const char *filter;
	const char *socket;
	const char *after;
	uint64_t limit;
	struct rotation files;
	bool remove;
};

static const struct option_spec flags[] = {
	FLAG(struct settings, kinds, "kinds", TEXT, .value_name = "LIST",
	     .help = "msmonitor's kinds of activity (default: Marker)"),
	FLAG(struct settings, filter, "filter", TEXT, .value_name = "TEXT",
	     .help = "names to keep, such as 'Kernel:Mul,Add;Marker:step'; - keeps all"),
	FLAG(struct settings, socket, "socket", TEXT, .value_name = "SOCKET",
	     .help = "send sums and ranges to the daemon's data socket, a path or @NAME"),
	FLAG(struct settings, limit, "limit", NUMBER, .value_name = "SECONDS",
	     .help = "wait for a busy daemon for this long in all (default: 60)"),
	FLAG(struct settings, files.folder, "output", TEXT, .letter = 'o', .value_name = "DIR",
	     .help = "write each activity to JSON Lines files in DIR instead"),
	FLAG(struct settings, files.most_lines, "lines", NUMBER, .value_name = "N", .minimum = 1,
	     .help = "begin a new file after N lines (default: 10000)"),
	FLAG(struct settings, files.most_files, "files", NUMBER, .value_name = "N",
	     .help = "keep the process's newest N files (default: 0, for all)"),
	FLAG(struct settings, files.since_ms, "since", NUMBER, .value_name = "MS",
	     .help = "leave files alone that were begun before then, in ms since 1970"),
	FLAG(struct settings, after, "after", TEXT, .value_name = "TRACE",
	     .help = "write only once that trace has been removed"),
	FLAG(struct settings, remove, "remove", FLAG, .help = "remove the trace afterwards"),
	{ 0 },
};

struct delivery {
	struct endpoint endpoint;
	struct address daemon;
	uint64_t deadline_ns;
	int status; /* of the first message that was not taken */
};

static bool nap_before(uint64_t deadline_ns)
{
	return clock_ns(CLOCK_MONOTONIC) < deadline_ns && !usleep(2000);
}

static void send_row(const struct row *row, void *context)
{
	struct delivery *delivery = context;
	struct dyno_message message;
	struct json json;
	size_t length;
	char *line;
	FILE *text;

	if (delivery->status)
		return;
	text = allocated(open_memstream(&line, &length));
	json_open(&json, text);
	json_put_line(&json, row);
	json_close(&json);
	fclose(text);
	length = dyno_encode(&message, DYNO_DATA, line, strcspn(line, "\n"));
	free(line);
	do
		delivery->status = length ? endpoint_send(&delivery->endpoint, &delivery->daemon,
							  &message, length)
					  : 0;
	while (delivery->status == -EAGAIN && nap_before(delivery->deadline_ns));
}

/* A daemon that is away is no news for the job's standard error, so only the status says it. */
static int send_sums(struct trace_reader *reader, struct activity_query query,
		     const struct settings *settings)
{
	struct delivery delivery = { .deadline_ns = clock_ns(CLOCK_MONOTONIC) +
						    seconds_to_ns(settings->limit) };

	if (!address_parse(&delivery.daemon, settings->socket))
		refuse("%s is too long for a socket", settings->socket);
	delivery.status = endpoint_open(&delivery.endpoint, NULL);
	query.take = send_row;
	query.context = &delivery;
	activities_sum(reader, &query);
	endpoint_close(&delivery.endpoint);
	return delivery.status ? STATUS_NO_ANSWER : STATUS_FINE;
}

static void write_row(const struct row *row, void *rotation)
{
	rotation_write(rotation, row);
}

static int write_files(struct trace_reader *reader, struct activity_query query,
		       struct settings *settings)
{
	enum {
		LONGEST_WAIT_SECONDS = 600
	};
	uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + seconds_to_ns(LONGEST_WAIT_SECONDS);

	while (settings->after && !access(settings->after, F_OK) && nap_before(deadline_ns))
		;
	settings->files.pid = reader->file.header.pid;
	settings->files.rank = reader->file.header.rank;
	query.take = write_row;
	query.context = &settings->files;
	rotation_open(&settings->files);
	activities_list(reader, &query);
	rotation_close(&settings->files);
	return STATUS_FINE;
}

static const char *doomed;

/* Also after a refusal, or the job's next reports would wait for this one. */
static void remove_trace(void)
{
	unlink(doomed);
}

static int relay(const struct command *command, int argc, char **argv)
{
	struct settings settings = {
		.kinds = "Marker", .filter = "-", .limit = 60, .files.most_lines = 10000
	};
	const char *path = parse_arguments(command, argc, argv, &settings).operands[0];
	struct activity_query query = { .kinds = activity_kinds(settings.kinds),
					.filter = strcmp(settings.filter, "-") ? settings.filter
									       : "" };
	struct trace_reader reader;
	int status;

	if (!settings.socket == !settings.files.folder)
		refuse("relay needs one of --socket and --output");
	if (trace_reader_open(&reader, path))
		refuse("cannot read %s as a trace file", path);
	if (settings.remove) {
		doomed = path;
		atexit(remove_trace);
	}
	status = settings.socket ? send_sums(&reader, query, &settings)
				 : write_files(&reader, query, &settings);
	trace_reader_close(&reader);
	return status;
}

const struct command relay_command = {
	.name = "relay",
	.operands = "TRACE",
	.summary =
		"Report one trace file as npu-monitor does; a job with --dynolog runs this itself",
	.flags = flags,
	.least_operands = 1,
	.most_operands = 1,
	.run = relay,
};
