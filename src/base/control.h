/* What `npuinject ctl` and a paused process say to each other: one datagram each way. */
#ifndef NPUINJECT_BASE_CONTROL_H
#define NPUINJECT_BASE_CONTROL_H

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/datagram.h"

enum {
	CONTROL_VERSION = 1,
	CONTROL_ID_SIZE = 64,
	/* Steps count from 0. */
	NO_STEP = -1,
	NEXT_STEP = -2,
};

#define WHERE_STEPS_COME_FROM \
	"steps come from --step-kernel, mstx ranges named 'step N' or npuinject_step()"

enum window_state {
	WINDOW_IDLE,
	WINDOW_ARMED, /* waits for its step or its time */
	WINDOW_OPEN,
	WINDOW_CLOSING, /* waits for its last calls and samples */
};

struct window_request {
	uint64_t delay_ns;
	uint64_t duration_ns; /* 0: no limit, as for the steps */
	int64_t first_step;   /* NO_STEP: it opens after the delay */
	uint64_t steps;
	uint32_t number; /* among the windows of the process's own run; 0 for the next */
	uint8_t timed;
	uint8_t stacks;
	/* Empty, unless the window is a run of its own. */
	char run_id[CONTROL_ID_SIZE];
	char folder[PATH_MAX];
};

/* Of the latest window. */
struct window_status {
	uint32_t state;
	uint32_t number; /* 0 when it is a run of its own */
	uint32_t last_number;
	uint32_t timed;
	int64_t step; /* that the process is in */
	int64_t first_step;
	int64_t end_step;
	char folder[PATH_MAX];
};

enum control_action {
	CONTROL_STATUS,
	CONTROL_START,
	CONTROL_STOP,
};

struct control_request {
	uint32_t version;
	uint32_t action;
	struct window_request window;
};

struct control_reply {
	uint32_t version;
	int32_t rank;
	uint32_t mode; /* that the process was started in */
	char run_id[CONTROL_ID_SIZE];
	char refusal[512]; /* empty when it obeyed */
	struct window_status window;
};

/* Containers that share the host's network have the same pids, but not the same pid namespace. */
static inline struct address control_address(pid_t pid)
{
	struct stat namespace = { 0 };
	struct address address;
	char name[64];

	stat("/proc/self/ns/pid", &namespace);
	snprintf(name, sizeof(name), "@npuinject/%ju/%d", (uintmax_t) namespace.st_ino, (int)pid);
	address_parse(&address, name);
	return address;
}

#endif
