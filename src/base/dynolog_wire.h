/* The datagrams of the dynolog daemon, as msmonitor extends them. Numbers are in native order. */
#ifndef NPUINJECT_BASE_DYNOLOG_WIRE_H
#define NPUINJECT_BASE_DYNOLOG_WIRE_H

#include <stdint.h>

#include "base/datagram.h"

#define DYNO_CONTEXT "ctxt"
#define DYNO_POLL "req"
#define DYNO_TRACE_STATUS "npuTraceStatus"
#define DYNO_MONITOR_STATUS "npuMonitorStatus"
#define DYNO_DATA "data"

enum {
	DYNO_LARGEST_PAYLOAD = 4096, /* that the daemon takes */
	DYNO_LARGEST_CONFIG = 16384, /* that we do */
	DYNO_MOST_ANCESTORS = 6,
};

struct dyno_message {
	uint64_t payload_bytes;
	char type[32];
	char payload[DYNO_LARGEST_CONFIG + 1];
};

enum dyno_state {
	DYNO_UNINITIALIZED = -1,
	DYNO_IDLE,
	DYNO_RUNNING,
	DYNO_READY,
};

struct dyno_status {
	int32_t state;
	int32_t step;
	int32_t start_step;
	int32_t stop_step;
};

/* Each of these returns the datagram's length, or 0 when the payload is too large. */
size_t dyno_encode(struct dyno_message *message, const char *type, const void *payload,
		   size_t bytes);
size_t dyno_encode_context(struct dyno_message *message, int32_t npu, int32_t pid);
size_t dyno_encode_poll(struct dyno_message *message, const int32_t *ancestry, size_t count);
size_t dyno_encode_status(struct dyno_message *message, const char *type, struct dyno_status status,
			  int32_t pid);

/* The text of a well-formed answer to a poll, which may be empty; else NULL. */
char *dyno_decode_config(struct dyno_message *message, size_t length);

/* The daemon can answer only an abstract name. */
struct address dyno_client_address(uint64_t high, uint64_t low);

/* Where `data` goes, beside the socket for all else. Both are spelled as for address_parse(). */
void dyno_data_socket(char *data, size_t size, const char *control);

/* What npu-monitor can ask for, and we can give. */
enum activity_kind {
	ACTIVITY_KERNEL,
	ACTIVITY_MARKER,
	ACTIVITY_API,
	ACTIVITY_ACL_API,
	ACTIVITY_RUNTIME_API,
	/* From here on they have no names, so a filter lets them pass. */
	ACTIVITY_MEMORY,
	ACTIVITY_MEMSET,
	ACTIVITY_MEMCPY,
	ACTIVITY_KINDS
};

extern const char *const activity_names[ACTIVITY_KINDS];

/* A bit for each kind in a list with commas. Bit ACTIVITY_KINDS stands for any other word. */
uint32_t activity_kinds(const char *list);

/* By a filter such as "Kernel:Mul,Add;Marker:step", whose words are parts of names. */
bool activity_passes(const char *filter, enum activity_kind kind, const char *name);

#endif
