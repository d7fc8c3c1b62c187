/*
 * dynolog_codec       prints NAME<tab>HEX for each message of the captured conversation
 * dynolog_codec HEX   prints what it makes of that answer to a poll
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dynolog_wire.h"
#include "monitor/dynolog_config.h"

enum {
	PID = 4242
};

static struct dyno_message message;

static void show(const char *name, const void *bytes, size_t length)
{
	printf("%s\t", name);
	for (size_t at = 0; at < length; at++)
		printf("%02x", ((const uint8_t *)bytes)[at]);
	putchar('\n');
}

static void show_status(const char *name, const char *type, struct dyno_status status)
{
	show(name, &message, dyno_encode_status(&message, type, status, PID));
}

static void encode(void)
{
	static const char data[] = "{\"deviceId\":3,\"duration\":1500000,\"kind\":\"Kernel\","
				   "\"timestamp\":1767225600000000000}";
	struct address address = dyno_client_address(0x0123456789ab4cde, 0x8f0123456789abcd);

	show("client_bind_address", &address.un, address.length);
	show("ctxt", &message, dyno_encode_context(&message, 3, PID));
	show("req", &message, dyno_encode_poll(&message, (int32_t[]){ PID, 4200, 4100 }, 3));
	show_status("trace_status_idle", DYNO_TRACE_STATUS,
		    (struct dyno_status){ DYNO_IDLE, -1, -1, -1 });
	show_status("monitor_status_idle", DYNO_MONITOR_STATUS,
		    (struct dyno_status){ DYNO_IDLE, -1, -1, -1 });
	show_status("trace_status_ready", DYNO_TRACE_STATUS,
		    (struct dyno_status){ DYNO_READY, 7, 10, 12 });
	show_status("trace_status_running", DYNO_TRACE_STATUS,
		    (struct dyno_status){ DYNO_RUNNING, 10, 10, 12 });
	show_status("monitor_status_running", DYNO_MONITOR_STATUS,
		    (struct dyno_status){ DYNO_RUNNING, -1, -1, -1 });
	show("data_kernel", &message, dyno_encode(&message, DYNO_DATA, data, strlen(data)));
	show_status("trace_status_exit", DYNO_TRACE_STATUS,
		    (struct dyno_status){ DYNO_UNINITIALIZED, -1, -1, -1 });
}

static void complain(enum dyno_complaint complaint, const char *key, const char *value)
{
	printf("complaint %d about %s=%s\n", complaint, key, value);
}

static void decode(const char *hex)
{
	size_t length = strlen(hex) / 2;
	struct dyno_config config;
	char *text;

	for (size_t at = 0; at < length && at < sizeof(message); at++)
		((uint8_t *)&message)[at] =
			(uint8_t)strtoul((char[]){ hex[2 * at], hex[2 * at + 1], 0 }, NULL, 16);
	text = dyno_decode_config(&message, length);
	if (!text) {
		puts("no config");
		return;
	}
	config = dyno_config_parse(text, complain);
	if (config.command == DYNO_TRACE)
		printf("trace %s from %" PRId64 " for %" PRId64 " %s stacks %d rank %d\n",
		       config.folder, config.start_step, config.iterations, config.activities,
		       config.stacks, dyno_config_names_rank(&config, 5));
	else if (config.command == DYNO_MONITOR)
		printf("monitor start %d stop %d every %" PRId64 " for %" PRIu64 " %s [%s] [%s]\n",
		       config.start, config.stop, config.interval_s, config.duration_ns,
		       config.kinds, config.filter, config.folder);
	else
		puts("no command");
}

int main(int argc, char **argv)
{
	if (argc > 1)
		decode(argv[1]);
	else
		encode();
	return 0;
}
